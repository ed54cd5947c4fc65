"""Fits the pair model: once to all of FrameNet, and once without each fifth of its verbs.

    python -m training.pair_model [--only all 0 1 2 3 4]

Each fit takes about two minutes on one core, and is written to src/framekg/data/aligner.
"""

import argparse
import json

import numpy as np
import polars as pl
import torch
from threadpoolctl import threadpool_limits
from torch import nn
from torch.nn import functional as F

from framekg.counting.totals import english
from framekg.labelling import pair_features, pair_model, pair_network
from framekg.labelling.pair_network import WIDTH, Network
from framekg.lexicon import framenet
from framekg.lexicon.packaged import table
from framekg.numerics import positions
from training.frame_prediction import predict_frames
from training.layers import NEVER, Shared, element_rows

BATCH, RATE, DROPOUT, TARGET_DROPOUT = 1024, 0.008, 0.25, 0.3
_LEAST_USES = {"noun": 15, "slot": 3, "verb": 3}
_LEVELS = 4  # to a standard deviation; weights on so coarse a grid pack small, and score the same


class Part(nn.Module):
    """Embeds one input, or the targets, by the features that enough examples have."""

    def __init__(self, described, examples, dropout=0.0):
        super().__init__()
        self.part, words, features, meanings = described
        uses = examples[self.part].rename("item").value_counts()
        totals = features.join(uses, on="item").group_by("feature").agg(pl.col("count").sum())
        common = totals.filter(pl.col("count") >= _LEAST_USES.get(self.part, 1))
        self.features = Shared(
            features.join(common, on="feature", how="semi"), words, WIDTH, dropout
        )
        self.meanings = torch.tensor(meanings)
        self.projection = nn.Parameter(0.02 * torch.randn(meanings.shape[1], WIDTH))
        self.of_example = torch.tensor(positions(examples[self.part], words))

    def forward(self, items):
        return self.features(items) + self.meanings[items] @ self.projection


def _fit(examples, mass, inputs, targets, scores_of, *, epochs, decay):
    """`inputs` are pairs of a described input and how often it is shown."""
    torch.manual_seed(0)
    parts = nn.ModuleList(Part(described, examples) for described, _ in inputs)
    target = Part(targets, examples, TARGET_DROPOUT)
    weights = [*parts.parameters(), *target.parameters()]
    optimiser = torch.optim.AdamW(weights, RATE, eps=1e-6, weight_decay=decay, fused=True)
    batches = -(-examples.height // BATCH)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, epochs * batches)
    for _ in range(epochs):
        for batch in torch.randperm(examples.height).tensor_split(batches):
            summed = sum(
                part(part.of_example[batch]) * (torch.rand(len(batch), 1) < often)
                for part, (_, often) in zip(parts, inputs, strict=True)
            )
            scores, truth = scores_of(batch, F.dropout(summed.relu(), DROPOUT), target)
            (F.cross_entropy(scores, truth, reduction="none") @ mass[batch]).backward()
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
    fitted = {"targets": target.eval()(torch.arange(len(targets.words)))}
    for part in parts:
        fitted |= {part.part: part.features.vectors, f"{part.part} vector": part.projection}
    return Network(
        {part.part: part.features.names for part in parts},
        {name: _coarse(values.detach().numpy()) for name, values in fitted.items()},
    )


def _coarse(values):
    step = values.std() / _LEVELS if values.size else 1
    return np.rint(values / step) * step + 0.0


def _words(rows, part):
    return rows[part].unique().sort().to_list()


def _fillers(rows):
    return [
        (pair_network.slots(_words(rows, "slot")), 1),
        (pair_network.nouns(_words(rows, "noun")), 1),
    ]


def _examples(fillers):
    # Pronouns of people stand for "person"; names and the rest still show what a slot is for.
    noun = (
        pl.when(kind="noun")
        .then("noun")
        .when(kind="person")
        .then("kind")
        .otherwise("<" + pl.col("kind"))
    )
    # A much-annotated verb should not speak for its whole frame.
    mass = (
        pl.col("count").sqrt()
        * (pl.col("count").sum().over("verb", "frame", "slot", "preposition") / 10).clip(
            lower_bound=0.3
        )
        ** -0.4
    )
    rows = fillers.with_columns(slot=pair_features.SLOT, noun=noun, mass=mass.cast(pl.Float32))
    # A tag has no slot, so some fillers are shown once more without theirs.
    rows = pl.concat([rows, rows.gather_every(10).with_columns(slot=pl.lit("none "))])
    return rows, torch.tensor(rows["mass"].to_numpy())


def fit_elements(fillers):
    rows, mass = _examples(fillers.with_columns(element=pair_features.ELEMENT))
    items = table("elements").select(pair_features.ELEMENT).to_series().to_list()
    options = element_rows()[torch.tensor(positions(rows["frame"], table("frames")["frame"]))]

    def scores_of(batch, hidden, target):
        distinct, at = options[batch].clamp(min=0).unique(return_inverse=True)
        scores = (F.embedding(at, target(distinct)) @ hidden[..., None])[..., 0]
        truth = target.of_example[batch] - options[batch, 0]
        return scores.masked_fill(options[batch] < 0, NEVER), truth

    verbs = _words(rows, "verb")
    inputs = [
        *_fillers(rows),
        (pair_network.verbs(verbs, pair_features.slot_usage(english(), verbs)), 0.8),
    ]
    return _fit(rows, mass, inputs, pair_network.elements(items), scores_of, epochs=14, decay=1)


def fit_frames(fillers):
    rows, mass = _examples(fillers)
    frames = table("frames")["frame"].to_list()
    seen = np.bincount(positions(rows["frame"], frames), mass, len(frames)) + 1
    prior = torch.tensor(np.log(seen / seen.sum()), dtype=torch.float32)

    def scores_of(batch, hidden, target):
        return hidden @ target(torch.arange(len(frames))).T + prior, target.of_example[batch]

    fitted = _fit(
        rows, mass, _fillers(rows), pair_network.frames(frames), scores_of, epochs=8, decay=0.1
    )
    return Network(fitted.names, fitted.weights | {"prior": prior.numpy()})


def fit(fold):
    """As if FrameNet had no entry and no annotation for the verbs of this fold, or of none."""
    held_out = framenet.verbs_in(fold)
    (folder := pair_model.PACKAGED if fold is None else pair_model.fold_folder(fold)).mkdir(
        exist_ok=True
    )
    fillers = framenet.fillers(held_out)
    networks = {
        "elements": fit_elements(fillers),
        "frames": fit_frames(fillers.filter(kind="noun")),
    }
    for name, network in networks.items():
        halved = {key: values.astype(np.float16) for key, values in network.weights.items()}
        np.savez_compressed(folder / f"{name}.npz", allow_pickle=False, **halved)
    names = {name: network.names for name, network in networks.items()}
    (folder / "features.json").write_text(json.dumps({**names, "held_out": held_out}), "utf-8")
    predicted = predict_frames(english().collect(), held_out)
    predicted = predicted.filter(pl.col("verb").is_in(held_out)) if held_out else predicted
    predicted.write_parquet(folder / "predicted.parquet", compression_level=19)


if __name__ == "__main__":
    folds = {"all": None, **{str(fold): fold for fold in range(framenet.FOLDS)}}
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--only", nargs="+", choices=folds, default=folds)
    torch.set_num_threads(1)
    with threadpool_limits(1):
        for name in options.parse_args().only:
            fit(folds[name])
            print("Fitted", name, flush=True)
