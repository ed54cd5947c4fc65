"""FrameNet 1.7: frames, their elements, lexical units and annotated fillers."""

import zlib
from collections.abc import Collection
from functools import cache

import polars as pl

from framekg.lexicon.packaged import table

FOLDS = 5
TEST, TUNING = 0, 1  # the other three fifths of the verbs are for training


@cache
def _spelt() -> dict[str, str]:
    verbs = table("units").filter(pos="v").sort(pl.col("lemma") == pl.col("spelt"))
    return dict(verbs["lemma", "spelt"].iter_rows())


def fold(verb: str) -> int:
    """By FrameNet's own spelling of the verb."""
    return zlib.crc32(_spelt().get(verb, verb).encode()) % FOLDS


def verbs_in(*folds: int) -> list[str]:
    """FrameNet's verbs in these folds."""
    return [verb for verb in verb_frames()["verb"].unique().sort() if fold(verb) in folds]


def units(held_out: Collection[str] = ()) -> pl.DataFrame:
    """Lexical units of verbs, nouns and adjectives, less those of the held-out verbs."""
    hidden = (pl.col("pos") == "v") & pl.col("lemma").is_in(list(held_out))
    return table("units").filter(~hidden)


def verb_frames(held_out: Collection[str] = ()) -> pl.DataFrame:
    """verb, frame, and its `annotated` sentences, of which `in_running_text` were not
    hand-picked."""
    verbs = units(held_out).filter(pos="v").rename({"lemma": "verb"})
    counts = pl.col("annotated", "in_running_text").sum()
    return verbs.group_by("verb", "frame").agg(counts).sort("verb", "frame")


def fillers(held_out: Collection[str] = ()) -> pl.DataFrame:
    """`kind` is `noun` for a common noun, else `person` (a pronoun), `name` or `other`."""
    return table("fillers").filter(~pl.col("verb").is_in(list(held_out)))


@cache
def element_ranges() -> dict[str, range]:
    """For each frame, in the order of the `frames` table, its rows in the `elements` table."""
    rows = table("elements").with_row_index().group_by("frame", maintain_order=True)
    spans = rows.agg(pl.col("index").first(), pl.len())
    return {frame: range(start, start + size) for frame, start, size in spans.iter_rows()}


def closure(edges: pl.DataFrame) -> pl.DataFrame:
    """Every (child, parent) pair that a chain of these pairs joins."""
    found = edges.select("child", "parent").unique()
    while True:
        longer = found.join(found, left_on="parent", right_on="child")
        grown = pl.concat([found, longer.select("child", parent="parent_right")]).unique()
        if grown.height == found.height:
            return grown.sort("child", "parent")
        found = grown
