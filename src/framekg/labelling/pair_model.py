"""The pair model: what is fitted to FrameNet's verb–noun pairs, with or without some verbs."""

import hashlib
import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from framekg.files import sha256
from framekg.labelling import pair_roles
from framekg.labelling.pair_network import Network
from framekg.lexicon import framenet
from framekg.resources import DATA

PACKAGED = DATA / "aligner"
_NETWORKS = ("elements", "frames")
LEAST_PROBABILITY = 0.03  # for a second or third predicted frame


@dataclass(frozen=True)
class Aligner:
    roles: pair_roles.RoleModel
    predicted: pl.DataFrame  # verb, frame, probability
    held_out: tuple[str, ...] = ()
    blind: Mapping[str, pair_roles.RoleModel] = field(default_factory=dict)  # by held-out verb

    def candidates(self) -> pl.DataFrame:
        """verb, frame, `probability` if the frame is predicted, and `prior`: its share of the
        verb's uses before any corpus is seen. What is left of 1 goes to "none of these"."""
        weight = 1 + pl.col("in_running_text") + pl.col("annotated").sqrt() / 3
        listed = framenet.verb_frames(self.held_out).select(
            "verb", "frame", prior=0.9 * weight / weight.sum().over("verb")
        )
        probability = pl.col("probability")
        likely = self.predicted.filter(
            (probability >= LEAST_PROBABILITY) | pl.col("verb").is_first_distinct()
        )
        prior = probability / (probability.sum().over("verb") / 0.9).clip(lower_bound=1)
        return pl.concat(
            [listed, likely.with_columns(prior=prior.clip(lower_bound=1e-3))], how="diagonal"
        )


def load(folder: Path) -> Aligner:
    described = json.loads((folder / "features.json").read_text("utf-8"))

    def network(name: str) -> Network:
        with np.load(folder / f"{name}.npz") as stored:
            return Network(
                described[name], {key: values.astype(np.float32) for key, values in stored.items()}
            )

    predicted = pl.read_parquet(folder / "predicted.parquet", glob=False)
    return Aligner(
        pair_roles.RoleModel(*map(network, _NETWORKS)), predicted, tuple(described["held_out"])
    )


@cache
def fingerprint() -> str:
    """Changes with the packaged models and with all that they are fitted to."""
    files = [*PACKAGED.rglob("*.*"), *(DATA / "lexicon").iterdir(), DATA / "english.parquet"]
    return hashlib.sha256("".join(map(sha256, sorted(files))).encode()).hexdigest()


def fold_folder(fold: int) -> Path:
    return PACKAGED / f"without-{fold}"


_packaged = cache(load)


def without(held_out: Collection[str] = ()) -> Aligner:
    """The packaged aligner. A held-out verb gets its frames and roles from the models that were
    fitted without its fifth of FrameNet's verbs."""
    listed = sorted(set(held_out).intersection(framenet.verb_frames()["verb"])) if held_out else []
    blind = {verb: _packaged(fold_folder(framenet.fold(verb))) for verb in listed}
    whole, folds = _packaged(PACKAGED), {id(one): one for one in blind.values()}.values()
    guessed = (one.predicted.filter(pl.col("verb").is_in(listed)) for one in folds)
    roles = {verb: one.roles for verb, one in blind.items()}
    return Aligner(whole.roles, pl.concat([whole.predicted, *guessed]), tuple(listed), roles)
