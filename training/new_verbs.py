"""Fits `BLEND` in framekg/senses/new_verbs.py, and prints it with what it achieves.

    python -m training.new_verbs

The tuning verbs stand in for new ones: FrameNet's word on them is hidden, and each keeps only a
few of its English pairs. The test verbs give the figures.
"""

import polars as pl
import torch

from framekg import schema
from framekg.counting.totals import english
from framekg.labelling import pair_model
from framekg.lexicon import framenet
from framekg.numerics import matrix
from framekg.senses import naming, new_verbs


def trials(fold):
    held_out = framenet.verbs_in(fold)
    pairs = english().filter(pl.col("verb").is_in(held_out), modality="text").collect()
    kept = 2 ** (pl.col("verb").rank("dense") % 6 + 1)  # from 2 to 64
    pairs = pairs.filter(pl.int_range(pl.len()).shuffle(0).over("verb") < kept).with_columns(
        evidence=1
    )
    aligner, verbs = pair_model.without(held_out), pairs["verb"].unique().sort().to_list()
    namers = naming.namers_of(
        aligner, pairs, schema.empty(schema.GRAPH_TABLES["memberships"]), [pairs.lazy()]
    )
    signals, frames = new_verbs.signals(aligner, namers, pairs, verbs)
    right = matrix(framenet.verb_frames()["verb", "frame"], verbs, frames).toarray() > 0
    return torch.tensor(signals), torch.tensor(right)


if __name__ == "__main__":
    signals, right = trials(framenet.TUNING)
    blend = torch.ones(signals.shape[-1], requires_grad=True)
    optimiser = torch.optim.LBFGS([blend], max_iter=50, line_search_fn="strong_wolfe")

    def loss():
        optimiser.zero_grad()
        value = -(((signals @ blend).softmax(1) * right).sum(1) + 1e-4).log().mean()
        value.backward()
        return value

    optimiser.step(loss)
    signals, right = trials(framenet.TEST)
    best = (signals @ blend.detach()).softmax(1).topk(3)
    hits = right.gather(1, best.indices)
    print([round(weight, 2) for weight in blend.tolist()])
    print(f"{len(hits)} verbs: right first {hits[:, 0].float().mean():.3f}, among three")
    print(f"{hits.any(1).float().mean():.3f}; mean probability {best.values[:, 0].mean():.3f}")
