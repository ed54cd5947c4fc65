"""Meaning vectors of nouns, verb senses and frame names; see `scripts/embed_synsets.py`."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from framekg.lexicon import wordnet
from framekg.lexicon.packaged import table
from framekg.numerics import Floats, matrix, unit_rows


def _named(name: str, weights: pl.DataFrame, words: Sequence[str]) -> Floats:
    vectors = table(name)
    mixture = matrix(weights, words, vectors["name"])
    return unit_rows(mixture @ vectors["vector"].to_numpy().astype(np.float32))


def _plain(name: str, words: Sequence[str]) -> Floats:
    distinct = pl.Series(words, dtype=pl.String).unique()
    return _named(name, pl.DataFrame({"word": distinct, "name": distinct}), words)


def nouns(words: Sequence[str]) -> Floats:
    """(words, 64); a row is of unit length, or zero for an unknown word."""
    return _plain("noun_vectors", words)


def synsets_or_frames(names: Sequence[str]) -> Floats:
    return _plain("verb_vectors", names)


def verbs(words: Sequence[str]) -> Floats:
    """(words, 128): each verb's senses, mixed by how common they are."""
    senses = wordnet.senses("v").select("lemma", "synset", pl.col("share").sqrt())
    return _named("verb_vectors", senses, words)
