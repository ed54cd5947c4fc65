"""The models that are fitted to FrameNet: packaged, or refitted with verbs held out."""

import hashlib
import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from framekg.files import remove, sha256, staging
from framekg.labelling import pair_roles
from framekg.labelling.pair_network import Network
from framekg.lexicon import framenet
from framekg.resources import DATA, cache_folder

PACKAGED = DATA / "aligner"
_NETWORKS = ("elements", "frames")
LEAST_PROBABILITY = 0.03  # for a second or third predicted frame


@dataclass(frozen=True)
class Aligner:
    roles: pair_roles.RoleModel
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
        likely = self.predicted.filter(
            (probability >= LEAST_PROBABILITY) | pl.col("verb").is_first_distinct()
        )
        prior = probability / (probability.sum().over("verb") / 0.9).clip(lower_bound=1)
        return pl.concat(
            [listed, likely.with_columns(prior=prior.clip(lower_bound=1e-3))], how="diagonal"
        )

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        networks = dict(zip(_NETWORKS, (self.roles.of_elements, self.roles.of_frames), strict=True))
        for name, network in networks.items():
            halved = {key: values.astype(np.float16) for key, values in network.weights.items()}
            np.savez_compressed(folder / f"{name}.npz", allow_pickle=False, **halved)
        described = {name: network.names for name, network in networks.items()}
        (folder / "features.json").write_text(
            json.dumps({**described, "held_out": self.held_out}), "utf-8"
        )
        self.predicted.write_parquet(folder / "predicted.parquet", compression_level=19)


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


def fit(held_out: Collection[str] = ()) -> Aligner:
    """Fit the models as if FrameNet had no entry and no annotation for these verbs."""
    from framekg.senses.prediction import predict_frames

    with threadpool_limits(1):
        return Aligner(pair_roles.fit(held_out), predict_frames(held_out), tuple(sorted(held_out)))


@cache
def fingerprint() -> str:
    """Changes with the packaged models and with all that they are fitted to."""
    files = [*PACKAGED.iterdir(), *(DATA / "lexicon").iterdir(), DATA / "english.parquet"]
    return hashlib.sha256("".join(map(sha256, sorted(files))).encode()).hexdigest()


@cache
def _refitted(held_out: tuple[str, ...]) -> Aligner:
    """Fitting takes a minute, so the result is kept in the user's cache."""
    key = hashlib.sha256(json.dumps([fingerprint(), held_out]).encode()).hexdigest()[:24]
    home = cache_folder("aligners") / key
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile, pl.exceptions.PolarsError):
        return load(home)
    with staging(home) as stage:
        fit(held_out).save(stage / key)
        fitted = load(stage / key)  # with its weights rounded, as every later run will have them
        remove(home)
        with suppress(OSError):  # another process was quicker
            (stage / key).rename(home)
    return fitted


@cache
def packaged() -> Aligner:
    return load(PACKAGED)


def without(held_out: Collection[str]) -> Aligner:
    """The packaged aligner, unless FrameNet has any of these verbs."""
    listed = tuple(sorted(set(held_out).intersection(framenet.verb_frames()["verb"])))
    return _refitted(listed) if listed else packaged()
