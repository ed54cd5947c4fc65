"""Each tag's part of speech, chosen together with the other tags of its picture.

A tag has up to three readings: its WordNet senses as a noun, as a verb, and as anything else
(adjective, adverb or name). A reading scores its log prior plus its relatedness to the readings
of the other tags, each weighted by how likely that reading is so far (mean-field inference).
`training/tagger.py` fits the priors and the vectors whose products are the relatedness.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from framekg.lexicon.spelling import respelt
from framekg.numerics import Floats, softmax
from framekg.parsing.parsed import Parsed
from framekg.parsing.words import keep_words
from framekg.readers.shards import Shard
from framekg.resources import DATA

NOUN, VERB, OTHER = range(3)
ROUNDS = 2
_TELLING_TAGS = 6
_SURE = 1.5  # log odds


class Tagger(NamedTuple):
    """`words` has `tag`, the `noun` and `verb` lemmas, and each reading's `prior` and `row`."""

    words: pl.DataFrame
    expects: Floats  # (rows, width): what a reading expects of the other tags
    offers: Floats  # (rows, width): what it offers to them


@cache
def packaged() -> Tagger:
    with np.load(DATA / "tagger" / "vectors.npz") as vectors:
        expects, offers = (vectors[name].astype(np.float32) for name in ("expects", "offers"))
    return Tagger(pl.read_parquet(DATA / "tagger" / "words.parquet", glob=False), expects, offers)


def scale_of_others(sizes: NDArray[np.int64]) -> Floats:
    """More tags are more evidence, but a long list is seldom about one event."""
    number = np.maximum(sizes - 1, 1).astype(np.float32)
    return np.asarray(np.sqrt(number.clip(max=_TELLING_TAGS)) / number)


def from_others(values: Floats, picture: NDArray[np.int64]) -> Floats:
    """For each tag, the scaled sum of `values` over the other tags of its picture."""
    starts = np.flatnonzero(np.diff(picture, prepend=-1))
    sizes = np.diff(starts, append=len(picture))
    others = np.repeat(np.add.reduceat(values, starts), sizes, axis=0) - values
    return np.asarray(others * np.repeat(scale_of_others(sizes), sizes)[:, None])


def choose(tags: pl.DataFrame, tagger: Tagger) -> pl.DataFrame:
    """The known ones of `tags` (`picture`, in order, and `tag`), each with its `reading`."""
    known = tags.join(tagger.words, on="tag", maintain_order="left")
    if known.is_empty():
        return known.with_columns(reading=pl.lit(OTHER))
    prior, rows = known["prior"].to_numpy(), known["row"].to_numpy()
    expects, offers, scores = tagger.expects[rows], tagger.offers[rows], prior
    for _ in range(ROUNDS):
        offered = np.einsum("tr,trw->tw", softmax(scores), offers)
        context = from_others(offered, known["picture"].to_numpy())
        scores = prior + np.einsum("trw,tw->tr", expects, context)
    # "Eating" names an action whatever stands beside it, though no caption has it with "spoon".
    action = (prior[:, VERB] == 0) & (prior[:, NOUN] <= -_SURE)
    action &= known["tag"].str.ends_with("ing").to_numpy()
    return known.with_columns(reading=pl.Series(np.where(action, VERB, scores.argmax(axis=1))))


def parse(shard: Shard, placed: bool) -> Parsed:
    sets = pl.Series(shard.records, dtype=pl.String)
    tags = pl.select(picture=pl.int_range(len(sets)), tag=sets.str.split(",")).explode("tag")
    chosen = choose(tags.with_columns(respelt(tags["tag"])), packaged())
    chosen = chosen.with_columns(respelt(chosen["verb"]), respelt(chosen["noun"]))
    verbs = chosen.filter(reading=VERB).select("picture", "verb").unique()
    nouns = chosen.filter(reading=NOUN).select("picture", "noun").unique()
    # "run" and "running" on one picture are one tag twice, not a verb with its noun.
    pairs = verbs.join(nouns, on="picture").filter(pl.col("verb") != pl.col("noun"))
    if placed:
        pairs = pairs.with_columns(
            sentence=sets.str.replace_all(",", ", ").gather(pairs["picture"]),
            line=pl.Series(shard.lines).gather(pairs["picture"]),
        )
    else:
        pairs = pairs.group_by("verb", "noun").len("count")
    pairs = keep_words(pairs.with_columns(slot=pl.lit("none"), preposition=pl.lit("")))
    result = Parsed(len(sets), pairs)
    result.skipped["tags that WordNet lacks"] = tags.height - chosen.height
    return result
