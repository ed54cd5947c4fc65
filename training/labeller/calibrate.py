"""Writes what the lexicon says of each verb, and fits the labeller's weights and thresholds.

    python -m training.labeller.calibrate WORK

All is fitted on FrameNet's development documents, and on the examples of the units that training
never saw. Those serve twice: for units that FrameNet lists but has not annotated, and, with the
lexicon's word on them hidden too, for the senses that it lacks.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import polars as pl
import torch
from polars import col
from sklearn.linear_model import LogisticRegression
from torch.nn import functional as F

from framekg.labelling import frame_choice, labeller, pair_model, runtime
from framekg.labelling.inputs import FOLDER
from framekg.lexicon import wordnet
from framekg.lexicon.packaged import table
from framekg.lexicon.spelling import usual
from framekg.numerics import positions
from framekg.parsing import slots
from training.labeller import examples

SHARES, EXAMPLES_A_UNIT = (
    {"development": 0.7, "unannotated": 0.1, "lacking sense": 0.1, "lacking verb": 0.1},
    6,
)
CHOSEN = {
    # Under the last two, most words are no verbs in the UD treebanks.
    "verbs": {"participle": -2.0, "tagged": -1.0, "other": 0.0},
    # By reading the output: no gold data has uses without a frame.
    "frames": {"no frame": 0.5, "least": 0.25},
}
LEAST_ARGUMENT = 0.3  # F1 is level from here to 0.45, and this end misses the fewest


def verb_table(data, senses, hidden=()):
    """As `frame_choice.lexicon` describes it. Annotations are counted in the training data only."""
    seen = Counter(
        (usual(use.lemma), *use.frames, one.source)
        for one in data.examples
        for use in one.uses
        if use.is_verb and one.source in ("example", "text")
    )
    listed = set(table("units").filter(pos="v")["lemma", "frame"].iter_rows()) - set(hidden)
    rows = pl.DataFrame(
        [(*unit, True, seen[*unit, "example"], seen[*unit, "text"]) for unit in listed],
        ["name", "frame", "listed", "examples", "running"],
        orient="row",
    )
    shares = senses.join(wordnet.senses("v"), on=["lemma", "synset"]).rename({"lemma": "name"})
    shares = shares.group_by("name", "frame").agg(senses=(col("probability") * col("share")).sum())
    namesakes = (
        table("units").filter(col("pos") != "v").select(name="lemma", frame="frame", namesake=True)
    )
    lacking = {verb for verb, _ in hidden} - {verb for verb, _ in listed}
    guessed = pair_model.without(lacking).predicted.rename(
        {"verb": "name", "probability": "guessed"}
    )
    for more in (shares.filter(col("senses") >= 0.01), namesakes.unique(), guessed):
        rows = rows.join(more, on=["name", "frame"], how="full", coalesce=True)
    rows = rows.with_columns(col("listed", "namesake").fill_null(False)).fill_null(0)
    covered = (col("senses") * col("listed")).sum().over("name")
    rows = rows.with_columns(
        covered=pl.when(col("senses").sum().over("name") > 0).then(covered).otherwise(1)
    )
    return rows.with_columns(col("senses", "covered", "guessed").round(2)).sort("name", "frame")


def held_out(data):
    """Uses of verbs with their sentences: the development documents', and the hidden units'."""
    uses = defaultdict(list)
    for one in data.examples:
        for use in one.uses if one.source in ("dev", "hidden") else ():
            unit = use.lemma, *use.frames
            if use.is_verb and data.inputs.tokens.form[use.start].lower() not in labeller.MODALS:
                uses["dev" if one.source == "dev" else unit].append((one, use))
    dev = [(one, use) for one, use in uses["dev"] if "be" not in use.lemma.split()]
    rng = random.Random(0)
    pools = [uses[unit] for unit in sorted(data.hidden)]
    return dev, [one for pool in pools for one in rng.sample(pool, min(len(pool), EXAMPLES_A_UNIT))]


def encoded(data, uses):
    verbs = runtime.Verbs(*np.array([(use.start, one.start, one.end) for one, use in uses]).T)
    frames = pl.Series([next(iter(use.frames)) for _, use in uses])
    return verbs, runtime.encode(data.inputs, verbs), positions(frames, table("frames")["frame"])


def _frame_trials(data, uses, known):
    verbs, read, truth = encoded(data, uses)
    tokens, links = data.inputs.tokens, data.inputs.links
    verb = slots.verb_names(tokens, links, verbs.token)
    rows = frame_choice.signals(
        names := frame_choice.names_of(tokens, verbs.token, verbs.end, verb), known
    )
    cells = tuple(torch.tensor(rows[name].to_numpy().astype(int)) for name in ("use", "number"))
    signals = torch.tensor(rows.select(list(frame_choice.SIGNALS)).to_numpy())
    return (
        (torch.tensor(read.frames), torch.tensor(frame_choice.lacking(names, known, len(uses)))),
        cells,
        signals,
        torch.tensor(truth),
    )


def fit_frames(data, senses, dev, hidden):
    whole, part = verb_table(data, senses), verb_table(data, senses, data.hidden)
    listed = set(part.filter("listed")["name"])
    trials = {
        "development": _frame_trials(data, dev, whole),
        "unannotated": _frame_trials(data, hidden, whole),
        "lacking sense": _frame_trials(
            data, [one for one in hidden if one[1].lemma in listed], part
        ),
        "lacking verb": _frame_trials(
            data, [one for one in hidden if one[1].lemma not in listed], part
        ),
    }
    network, weights = (
        torch.tensor([0.4, 0.2, 0, 0], requires_grad=True),
        torch.zeros(len(frame_choice.SIGNALS), requires_grad=True),
    )
    optimiser = torch.optim.LBFGS([network, weights], max_iter=60, line_search_fn="strong_wolfe")

    def summed(name):
        scores, cells, signals, truth = trials[name]
        return frame_choice.mixed(*scores, network).index_put(
            cells, signals @ weights, accumulate=True
        ), truth

    def loss():
        optimiser.zero_grad()
        value = sum(share * F.cross_entropy(*summed(name)) for name, share in SHARES.items())
        (value := value + 0.001 * weights @ weights).backward()
        return value

    optimiser.step(loss)
    for name in trials:
        scores, truth = summed(name)
        print(f"Frames, {name} ({len(truth)}): {(scores.argmax(1) == truth).float().mean():.3f}")
    fitted = dict(zip(frame_choice.SIGNALS, weights.tolist(), strict=True))
    return {"network": [round(one, 3) for one in network.tolist()]} | {
        name: round(one, 3) for name, one in fitted.items()
    }


def fit_arguments(data, uses):
    """Platt's scaling."""
    uses = [(one, use) for one, use in uses if use.complete]
    verbs, read, frame = encoded(data, uses)
    *spans, probability = runtime.spans(data.inputs, verbs, frame, read.words, read.first_word)
    kept = labeller.without_overlaps(*spans[:2], probability, 0.05)
    gold = {(row, *one) for row, (_, use) in enumerate(uses) for one in use.arguments}
    right = np.array(
        [
            one in gold
            for one in zip(np.nonzero(kept)[0], *(part[kept] for part in spans), strict=True)
        ]
    )
    odds = labeller.log_odds(probability[kept])
    fitted = LogisticRegression(C=100).fit(odds[:, None], right)
    slope, shift = fitted.coef_.item(), fitted.intercept_.item()
    least = 1 / (1 + np.exp(-(labeller.log_odds(np.array(LEAST_ARGUMENT)) - shift) / slope))
    chosen = probability[kept] >= least
    print(f"Arguments, given the frame: {2 * right[chosen].sum() / (chosen.sum() + len(gold)):.3f}")
    return {
        name: round(float(value), 3)
        for name, value in (("slope", slope), ("shift", shift), ("least", least))
    }


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("work", type=Path)
    work = options.parse_args().work
    torch.set_num_threads(1)
    data, senses = examples.load(work), pl.read_parquet(work / "synset_frames.parquet")
    dev, hidden = held_out(data)
    frames, arguments = fit_frames(data, senses, dev, hidden), fit_arguments(data, dev + hidden)
    settings = CHOSEN | {"frames": frames | CHOSEN["frames"], "arguments": arguments}
    (FOLDER / "settings.json").write_text(json.dumps(settings, indent=2) + "\n", "utf-8")
    verb_table(data, senses).write_parquet(FOLDER / "verbs.parquet", compression_level=19)


if __name__ == "__main__":
    main()
