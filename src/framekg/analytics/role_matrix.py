"""Verbs' roles as a sparse matrix, and three measures of overlap between its rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from framekg.errors import require_choice

MEASURES = ("jaccard", "weighted_jaccard", "cosine")
Doubles = NDArray[np.float64]
_CELLS_A_BLOCK = 500_000


@dataclass(frozen=True)
class RoleMatrix:
    """(verbs, roles), stored by column. Plain numpy, as importing scipy takes longer
    than a command may."""

    verbs: pl.Series
    roles: pl.Series
    row: NDArray[np.intp]
    column: NDArray[np.intp]
    weight: Doubles

    @classmethod
    def of(cls, cells: pl.DataFrame) -> "RoleMatrix":
        """From distinct rows of `verb`, `role` and a positive `weight`."""
        verbs, roles = cells["verb"].unique().sort(), cells["role"].unique().sort()
        row, column = (
            cells[name.name].cast(pl.Enum(name)).to_physical().to_numpy().astype(np.intp)
            for name in (verbs, roles)
        )
        order = np.argsort(column * len(verbs) + row)
        return cls(verbs, roles, row[order], column[order], cells["weight"].to_numpy()[order])

    def values(self, measure: str) -> Doubles:
        require_choice("measure", measure, MEASURES)
        return np.ones_like(self.weight) if measure == "jaccard" else self.weight

    def sizes(self, measure: str) -> Doubles:
        """For each verb: how many roles it has, their summed weight, or their vector's length."""
        values = self.values(measure)
        sums = np.bincount(self.row, values**2 if measure == "cosine" else values, len(self.verbs))
        return np.asarray(np.sqrt(sums) if measure == "cosine" else sums, np.float64)

    def dense(self, rows: NDArray[np.intp], measure: str = "cosine") -> Doubles:
        place = np.full(len(self.verbs), -1)
        place[rows] = np.arange(len(rows))
        inside = place[self.row] >= 0
        block = np.zeros((len(rows), len(self.roles)))
        block[place[self.row[inside]], self.column[inside]] = self.values(measure)[inside]
        return block


def _from_shared(
    shared: NDArray[Any], own: NDArray[Any], others: NDArray[Any], measure: str
) -> Doubles:
    """Jaccard is |A ∩ B| / |A ∪ B|, weighted Jaccard Σ min(a, b) / Σ max(a, b), and cosine
    a · b / (‖a‖ ‖b‖). `shared` is the numerator."""
    return np.asarray(shared / (own * others if measure == "cosine" else own + others - shared))


def against_all(matrix: RoleMatrix, verb: int, measure: str) -> Doubles:
    """One verb's overlap with every verb."""
    values, sizes = matrix.values(measure), matrix.sizes(measure)
    own = matrix.dense(np.array([verb]), measure)[0][matrix.column]
    shared = np.bincount(
        matrix.row, own * values if measure == "cosine" else np.minimum(own, values)
    )
    return _from_shared(shared, sizes[verb], sizes, measure)


def all_pairs(matrix: RoleMatrix, measure: str, least: float = 0) -> pl.DataFrame:
    """verb, other and the measure, for each pair that shares a role and reaches `least`."""
    size, sizes = len(matrix.verbs), matrix.sizes(measure)
    # Roles are few, so a block of the product is dense; counts are exact in single precision.
    weights: NDArray[Any] = matrix.dense(np.arange(size), measure).astype(
        np.float32 if measure == "jaccard" else np.float64
    )
    bounds = np.searchsorted(matrix.column, np.arange(len(matrix.roles) + 1))
    step = max(1, _CELLS_A_BLOCK // max(size, 1))
    found: list[tuple[NDArray[Any], ...]] = [
        (np.zeros(0, np.uint32), np.zeros(0, np.uint32), np.zeros(0))
    ]
    for start in range(0, size, step):
        block = weights[start : start + step]
        if measure == "weighted_jaccard":
            shared = np.zeros((len(block), size - start))
            for role in range(len(matrix.roles)):
                if (own := np.flatnonzero(block[:, role])).size:
                    column = np.zeros(size)
                    cells = slice(bounds[role], bounds[role + 1])
                    column[matrix.row[cells]] = matrix.weight[cells]
                    shared[own] += np.minimum(block[own, role, None], column[start:])
        else:
            shared = block @ weights[start:].T
        shared[:, : len(block)] = np.triu(shared[:, : len(block)], 1)
        overlap = _from_shared(shared, sizes[start : start + step, None], sizes[start:], measure)
        kept = overlap >= max(least, 1e-300)
        verb, other = np.divmod(np.flatnonzero(kept).astype(np.uint32), np.uint32(size - start))
        found.append((verb + start, other + start, overlap[kept]))
    verb, other, value = map(np.concatenate, zip(*found, strict=True))
    names = matrix.verbs.cast(pl.Enum(matrix.verbs))
    return pl.DataFrame({"verb": names.gather(verb), "other": names.gather(other), measure: value})
