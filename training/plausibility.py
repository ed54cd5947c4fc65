"""Fit `BLEND` in framekg/induction/plausibility.py, and print it.

    python -m training.plausibility GRAPH RATINGS

The weights are fitted to the tuning verbs' fillers and to plausibility ratings together. The
cross-validated correlations say what to expect on verbs that the ratings lack.
"""

import argparse

import numpy as np
import polars as pl
from scipy.optimize import minimize

import framekg
from framekg.evaluation import norms, statistics, trials
from framekg.induction import evidence, plausibility
from framekg.lexicon import framenet


def fit(margins, signals, ratings):
    known = ~np.isnan(signals).any(axis=1)
    signals, ratings = signals[known] - signals[known].mean(axis=0), ratings[known]
    ratings = (ratings - ratings.mean()) / ratings.std()

    def loss(blend):
        contests = np.logaddexp(0, -2 * margins @ blend).mean()
        return contests + 2 * np.mean((signals @ blend - ratings) ** 2) + 0.002 * blend @ blend

    return minimize(loss, np.zeros(signals.shape[1])).x


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("graph", type=framekg.Graph)
    options.add_argument("ratings", type=norms.ratings)
    args = options.parse_args()
    pairs = evidence.in_modality(args.graph.pairs().collect(), args.graph.modality(), "default")
    contests = trials.rivals(trials.fillers(framenet.verbs_in(framenet.TUNING)), pairs)
    own, rival, rated = (
        plausibility.signals(rows, pairs, args.graph.table("vectors"))
        for rows in (contests, contests.with_columns(noun="rival"), args.ratings)
    )
    margins, ratings = (
        (own - rival)[~np.isnan(own - rival).any(axis=1)],
        args.ratings["rating"].to_numpy(),
    )
    print(fit(margins, rated, ratings).round(2).tolist())
    folds, scores = (
        np.array([framenet.fold(verb) for verb in args.ratings["verb"]]),
        np.zeros(len(ratings)),
    )
    for fold in range(5):
        scores[folds == fold] = rated[folds == fold] @ fit(
            margins, rated[folds != fold], ratings[folds != fold]
        )
    scored = args.ratings.with_columns(score=pl.Series(scores, nan_to_null=True))
    for slot in ("object", "subject"):
        print(
            f"{slot}, cross-validated by verb: {statistics.spearman(scored.filter(slot=slot)):.3f}"
        )
