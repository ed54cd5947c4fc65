"""The two models that are fitted to FrameNet, kept together: packaged, or refitted with verbs held out."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from framekg.alignment import roles
from framekg.lexicon import framenet
from framekg.resources import DATA

PACKAGED = DATA / "aligner"
LEAST_PROBABILITY = 0.03  # for a second or third predicted frame


@dataclass(frozen=True)
class Aligner:
    roles: roles.RoleModel
    predicted: pl.DataFrame  # verb, frame, probability
    held_out: tuple[str, ...] = ()

    def candidates(self) -> pl.DataFrame:
        """verb, frame, `probability` if the frame is predicted, and `prior`: its share of the
        verb's uses before any corpus is seen. What is left of 1 goes to "none of these"."""
        weight = 1 + pl.col("in_running_text") + pl.col("annotated").sqrt() / 3
        listed = framenet.verb_frames(self.held_out).select(
            "verb", "frame", prior=0.9 * weight / weight.sum().over("verb")
        )
        probability = pl.col("probability")
        likely = self.predicted.filter((probability >= LEAST_PROBABILITY) | pl.col("verb").is_first_distinct())
        prior = probability / (probability.sum().over("verb") / 0.9).clip(lower_bound=1)
        return pl.concat([listed, likely.with_columns(prior=prior.clip(lower_bound=1e-3))], how="diagonal")

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        halved = {name: values.astype(np.float16) for name, values in self.roles.weights.items()}
        np.savez_compressed(folder / "roles.npz", allow_pickle=False, **halved)
        described = {"features": self.roles.names, "held_out": self.held_out}
        (folder / "features.json").write_text(json.dumps(described), "utf-8")
        self.predicted.write_parquet(folder / "predicted.parquet", compression_level=19)


def load(folder: Path) -> Aligner:
    described = json.loads((folder / "features.json").read_text("utf-8"))
    with np.load(folder / "roles.npz") as stored:
        weights = {name: values.astype(np.float32) for name, values in stored.items()}
    predicted = pl.read_parquet(folder / "predicted.parquet", glob=False)
    return Aligner(roles.RoleModel(described["features"], weights), predicted, tuple(described["held_out"]))


def fit(held_out: Collection[str] = ()) -> Aligner:
    """Fit both models as if FrameNet had no entry and no annotation for these verbs."""
    from framekg.alignment.prediction import predict_frames

    model = roles.fit(framenet.fillers(held_out))
    # Rounded as they are when saved, so that a model gives the same before and after.
    weights = {name: w.astype(np.float16).astype(np.float32) for name, w in model.weights.items()}
    return Aligner(roles.RoleModel(model.names, weights), predict_frames(held_out), tuple(sorted(held_out)))


@cache
def _fitted(held_out: frozenset[str]) -> Aligner:
    return fit(held_out) if held_out else load(PACKAGED)


def without(held_out: Collection[str]) -> Aligner:
    """The packaged aligner, unless FrameNet has any of these verbs."""
    return _fitted(frozenset(held_out).intersection(framenet.verb_frames()["verb"]))
