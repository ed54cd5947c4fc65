"""A network with one hidden layer that scores targets: relu(Σ embedded inputs) · embedded target.

An input is embedded as the sum of its features' vectors, plus a projection of its meaning vector
where it has one. `training/pair_model.py` fits the weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from framekg.labelling import pair_features
from framekg.lexicon import vectors
from framekg.numerics import Floats, Weights, matrix

WIDTH = 128


class Described(NamedTuple):
    """Distinct slots, nouns, verbs, frames or elements, as a network is shown them."""

    part: str
    words: Sequence[str]
    features: pl.DataFrame
    meanings: Floats


def _plain(words: Sequence[str]) -> Floats:
    return np.zeros((len(words), 0), np.float32)


def slots(words: Sequence[str]) -> Described:
    return Described("slot", words, pair_features.of_slots(words), _plain(words))


def nouns(words: Sequence[str]) -> Described:
    return Described("noun", words, pair_features.of_nouns(words), vectors.nouns(words))


def verbs(words: Sequence[str], usage: pl.DataFrame) -> Described:
    return Described("verb", words, pair_features.of_verbs(words, usage), vectors.verbs(words))


def frames(words: Sequence[str]) -> Described:
    return Described(
        "frame", words, pair_features.of_frames(words), vectors.synsets_or_frames(words)
    )


def elements(words: Sequence[str]) -> Described:
    return Described("element", words, pair_features.of_elements(words), _plain(words))


@dataclass(frozen=True)
class Network:
    names: dict[str, list[str]]  # the features of each input
    weights: Weights  # for each input and its meaning vector, and the embedded "targets"

    def embed(self, described: Described) -> Floats:
        """(words, WIDTH); zero for a word that it knows nothing of."""
        part, words, features, meanings = described
        summed = matrix(features, words, self.names[part]) @ self.weights[part]
        return np.asarray(summed + meanings @ self.weights[f"{part} vector"])
