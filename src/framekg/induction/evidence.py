"""What counts amount to: by word, by modality, and weighed as evidence."""

from typing import TypeVar

import numpy as np
import polars as pl

from framekg.induction import space

Pairs = TypeVar("Pairs", pl.DataFrame, pl.LazyFrame)
NOUNS_SHOWN = 6


def least_evidence(counts: pl.DataFrame) -> int:
    """The pairs that a verb or noun needs: 1 in a small corpus, rising to 20 at four million."""
    return int(np.clip(round(float(counts["count"].sum()) ** 0.5 / 100), 1, 20))


def by_frequency(counts: pl.DataFrame, word: str) -> pl.DataFrame:
    totals = counts.group_by(word).agg(pl.col("count").sum())
    return totals.sort("count", word, descending=[True, False])


def in_modality(pairs: Pairs, modality: str, method: str) -> Pairs:
    """One modality's pairs with their `evidence`. The paper adds text and visual
    counts as they are."""
    if modality != "combined":
        return pairs.filter(modality=modality).with_columns(
            evidence=pl.col("count").cast(pl.Float64)
        )
    evidence = pl.col("count").cast(pl.Float64) if method == "paper" else space.EVIDENCE
    return pairs.with_columns(evidence=evidence, modality=pl.lit(modality))


def modalities(pairs: pl.DataFrame) -> list[str]:
    present = sorted(pairs["modality"].filter(pairs["cluster"].is_not_null()).unique())
    return present + ["combined"] * (len(present) > 1)


def commonest_nouns(rows: pl.LazyFrame, keys: list[str]) -> pl.DataFrame:
    """For each group: its summed `count` and `evidence`, and its first `nouns`."""
    by_noun = rows.group_by(*keys, "noun").agg(
        pl.col("count").sum(), pl.col("evidence").sum().round(6)
    )
    ordered = by_noun.sort("evidence", "noun", descending=[True, False])
    return (
        ordered.group_by(keys)
        .agg(
            pl.col("count").sum(),
            pl.col("evidence").sum().round(5),
            nouns=pl.col("noun").head(NOUNS_SHOWN),
        )
        .collect()
    )
