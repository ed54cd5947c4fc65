"""What counts amount to: by word, by modality, and weighed as evidence."""

from typing import TypeVar

import numpy as np
import polars as pl

from framekg.induction import space
from framekg.lexicon.morphology import PREFIXES
from framekg.lexicon.packaged import scan
from framekg.lexicon.spelling import slips

Pairs = TypeVar("Pairs", pl.DataFrame, pl.LazyFrame)
NOUNS_SHOWN = 6
_SHORTEST, _FAR_COMMONER = 5, 20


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


def misspelt(verbs: pl.DataFrame) -> list[str]:
    """Of verbs with their `count`, those that no dictionary has and that are one slip away from a
    far commoner verb. A technical verb has no such neighbour, or is short and near many."""
    counts = dict(verbs.iter_rows())
    listed = scan("forms").filter(pl.col("form").is_in(verbs["verb"].implode())).collect()["form"]
    formed = verbs.filter(pl.col("verb").str.replace(f"^{PREFIXES}", "").is_in(listed.implode()))[
        "verb"
    ]
    return [
        verb
        for verb in counts.keys() - {*listed, *formed}
        if " " not in verb
        if _SHORTEST <= len(verb) <= 20
        and any(counts.get(other, 0) >= _FAR_COMMONER * counts[verb] for other in slips(verb))
    ]
