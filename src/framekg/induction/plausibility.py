"""How plausible a noun is in a verb's slot: a weighted sum of signals from the build's counts."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from framekg.induction import space
from framekg.induction.evidence import by_frequency
from framekg.lexicon import vectors as meanings
from framekg.numerics import Floats, matrix, positions, unit_rows

# Fitted by training/plausibility.py, in the order of `_Scorer.signals`.
BLEND = np.array([0.02, 0.23, 0.09, 0.15, 0.19, 0.51, 0.22, -0.01, 0.12, 0.49, 0.09])
_SHARPNESS, _SIMILAR_VERBS = 8, 50


class _Scorer:
    def __init__(self, pairs: pl.DataFrame, vectors: pl.DataFrame) -> None:
        self.nouns = vectors["noun"]
        self.pairs = pairs.filter(pl.col("noun").is_in(self.nouns.implode()))
        self.verbs = by_frequency(self.pairs, "verb")["verb"]
        self.usage = unit_rows(vectors["vector"].to_numpy().astype(np.float32))
        self.mixed = unit_rows(np.hstack([self.usage, 0.8 * meanings.nouns(self.nouns.to_list())]))
        self.verb_meanings = meanings.verbs(self.verbs.to_list())
        self.any_slot = self.counts(self.pairs)
        totals = self.any_slot.sum(axis=0) + 0.5
        self.share = totals / totals.sum()
        # How near each noun is to nouns at large, so that a hub does not suit every verb.
        common = np.argsort(-totals, kind="stable")[:4000]
        spread = np.sqrt(totals[common]) / np.sqrt(totals[common]).sum()
        self.background = self.usage[common], spread
        self.density = np.zeros(len(self.nouns))

    def counts(self, rows: pl.DataFrame) -> space.Sparse:
        return matrix(rows["verb", "noun", "evidence"], self.verbs, self.nouns)

    def nearness(self, nouns: NDArray[Any], others: Floats, weights: NDArray[Any]) -> NDArray[Any]:
        parts = np.array_split(nouns, len(nouns) // 2000 + 1)
        return np.concatenate(
            [np.exp(_SHARPNESS * (self.usage[part] @ others.T - 1)) @ weights for part in parts]
        )

    def with_verb(
        self, counts: space.Sparse, verb: int, share: NDArray[Any], nouns: NDArray[Any]
    ) -> NDArray[Any]:
        """Was the noun seen there, how often, and how like the nouns seen there is it?"""
        cells = slice(*counts.indptr[verb : verb + 2])
        seen, amounts = counts.indices[cells], counts.data[cells]
        row = np.zeros(len(self.nouns))
        row[seen] = amounts
        expected = amounts.sum() * share[seen]
        centre = np.log1p(amounts / expected).astype(np.float32) @ self.mixed[seen]
        near = self.nearness(nouns, self.usage[seen], np.sqrt(amounts)) - np.sqrt(row[nouns])
        return np.column_stack(
            [
                np.log1p(row[nouns]),
                np.minimum(row[nouns], 1),
                self.mixed[nouns] @ centre / (np.linalg.norm(centre) + 3),
                np.log((near.clip(min=0) / self.density[nouns] + 3) / (np.sqrt(amounts).sum() + 3)),
            ]
        )

    def signals(self, asked: pl.DataFrame) -> NDArray[np.float64]:
        """(rows, signals); NaN for an unknown verb or noun."""
        rows = asked.select("slot", "preposition").with_columns(
            verb=positions(asked["verb"], self.verbs), noun=positions(asked["noun"], self.nouns)
        )
        rows = rows.with_row_index("row").filter(pl.col("verb") >= 0, pl.col("noun") >= 0)
        found = np.full((asked.height, len(BLEND)), np.nan)
        needed = rows["noun"].unique().to_numpy()
        self.density[needed] = self.nearness(needed, *self.background)
        similar, overall = {}, _smoothed(self.share)
        for (verb,), group in rows.group_by("verb"):
            at, nouns = group["row"].to_numpy(), group["noun"].to_numpy()
            found[at, 7:] = self.with_verb(self.any_slot, verb, overall, nouns)
            similar[verb] = self.similar(verb)
        by_slot = self.pairs.partition_by("slot", "preposition", as_dict=True)
        for (slot, preposition), of_slot in rows.group_by("slot", "preposition"):
            if slot == "none":
                counts = self.any_slot
            elif slot == "indirect" and not preposition:
                counts = self.counts(self.pairs.filter(slot=slot))
            else:
                counts = self.counts(by_slot.get((slot, preposition), self.pairs.clear()))
            share = (counts.sum(axis=0) + 2000 * self.share) / (counts.sum() + 2000)
            smoothed = _smoothed(share)
            totals: NDArray[Any] = counts.sum(axis=1)
            for (verb,), group in of_slot.group_by("verb"):
                at, nouns = group["row"].to_numpy(), group["noun"].to_numpy()
                others, alike = similar[verb]
                votes = alike / (totals[others] + 30)
                theirs = (votes @ counts[others])[nouns] / (votes @ totals[others] + 1e-9)
                found[at, 0] = np.log(self.share[nouns])
                found[at, 1] = np.log(share[nouns] / self.share[nouns])
                found[at, 2] = np.log(theirs / share[nouns] + 0.3)
                found[at, 3:7] = self.with_verb(counts, verb, smoothed, nouns)
        return found

    def similar(self, verb: int) -> tuple[NDArray[np.intp], Floats]:
        """The verbs nearest in meaning, and how near they are."""
        cosines = self.verb_meanings @ self.verb_meanings[verb]
        cosines[verb] = -np.inf
        nearest = np.argpartition(-cosines, min(_SIMILAR_VERBS, len(cosines) - 1))[:_SIMILAR_VERBS]
        return nearest, np.exp(10 * (cosines[nearest] - 1))


def _smoothed(share: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(share**0.75 / np.sum(share**0.75))


def signals(asked: pl.DataFrame, pairs: pl.DataFrame, vectors: pl.DataFrame) -> NDArray[np.float64]:
    return _Scorer(pairs, vectors).signals(asked)


def plausibility(asked: pl.DataFrame, pairs: pl.DataFrame, vectors: pl.DataFrame) -> pl.Series:
    """A score for each verb, slot, preposition and noun; null for a word that the build lacks."""
    return pl.Series("score", signals(asked, pairs, vectors) @ BLEND, nan_to_null=True)


def selectional_association(
    asked: pl.DataFrame, associations: pl.DataFrame, memberships: pl.DataFrame
) -> pl.Series:
    """The paper's score: the verb's association with the noun's cluster, whatever the slot."""
    rows = asked.select("verb", "noun").join(
        memberships["noun", "cluster"], on="noun", how="left", maintain_order="left"
    )
    rows = rows.join(
        associations["verb", "cluster", "weight"],
        on=["verb", "cluster"],
        how="left",
        maintain_order="left",
    )
    known = pl.col("cluster").is_not_null() & pl.col("verb").is_in(
        associations["verb"].unique().implode()
    )
    return rows.select(score=pl.when(known).then(pl.col("weight").fill_null(0))).to_series()
