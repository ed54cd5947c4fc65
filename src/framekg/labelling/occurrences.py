"""A shard's labels as the rows of `framekg label`, and as rows of counts."""

import numpy as np
import polars as pl
from polars import col

from framekg import schema
from framekg.labelling.labeller import Labels
from framekg.parsing.sentences import Sentences


def occurrences(labels: Labels, sentences: Sentences) -> pl.DataFrame:
    """A row for each argument, or for a use that has none; `file` is left empty."""
    verbs, first, last = (
        rows[name].to_numpy()
        for rows, name in (
            (labels.uses, "token"),
            (labels.arguments, "first"),
            (labels.arguments, "last"),
        )
    )
    uses = labels.uses.with_columns(
        number=sentences.sentence[verbs],
        sentence=sentences.text.gather(sentences.sentence[verbs]),
        verb_start=sentences.offset[verbs],
        verb_end=sentences.ends(verbs),
    )
    spans = labels.arguments.with_columns(
        col("preposition").replace("", None),
        start=sentences.offset[first],
        end=sentences.ends(last),
    )
    rows = uses.join(spans, on="token", how="left", maintain_order="left_right")
    placed = sentences.places.join(rows, on="number", maintain_order="left_right")
    return schema.conformed(placed.with_columns(file=None), schema.OCCURRENCES)


def counted(labels: Labels, sentences: Sentences, pairs: pl.DataFrame) -> pl.DataFrame:
    """Every pair, with its label if it has one; every other argument; and every use."""
    times = np.bincount(sentences.places["number"], minlength=len(sentences.text))
    uses = labels.uses.with_columns(
        count=times[sentences.sentence[labels.uses["token"].to_numpy()]]
    )
    arguments = (
        labels.arguments.filter(~col("relative")).join(uses, on="token").with_row_index("argument")
    )
    # Of other words a name or a number may be made, and no one's name is stored.
    arguments = arguments.with_columns(
        pl.when(col("kind").is_in(["noun", "pronoun"])).then("filler")
    )

    pairs = pairs.with_row_index("pair").join(
        uses["token", "verb", "frame"], on=["token", "verb"], how="left"
    )
    inside = pairs["pair", "token", "verb", "head", "noun"].join(
        arguments, on=["token", "verb"], suffix="_of_span"
    )
    is_head = col("head") == col("head_of_span")
    is_conjunct = col("head").is_between("first", "last") & col("head").is_in(
        labels.conjuncts.implode()
    )
    matched = inside.filter(is_head | (is_conjunct & (col("kind") != "clause"))).select(
        "pair",
        "argument",
        "element",
        "confidence",
        is_head=is_head,
        kind=pl.lit("noun"),
        filler=pl.when(is_head, kind="noun").then("filler").otherwise("noun"),
    )
    others = arguments.join(matched.filter("is_head"), on="argument", how="anti")

    place = pl.coalesce(col("preposition").replace("", None), "slot", "kind")
    parts = arguments.select("token", part=pl.format("{}:{}", "element", place)).unique()
    patterns = parts.group_by("token").agg(pattern=col("part").sort().str.join(", "))
    used = uses.join(patterns, on="token", how="left")
    rows = pl.concat(
        [
            pairs.join(matched, on="pair", how="left"),
            others,
            used.with_columns(kind=pl.lit(schema.USE), confidence="frame_confidence"),
        ],
        how="diagonal_relaxed",
    )
    return rows.with_columns(
        col(pl.String).fill_null(""),
        expected=col("confidence").fill_null(0).round(2) * col("count"),
    )
