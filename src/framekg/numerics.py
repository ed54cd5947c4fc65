"""Numerical pieces that the fitted models share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats = NDArray[np.float32]
Weights = dict[str, Floats]


def positions(words: pl.Series, among: Sequence[str] | pl.Series) -> NDArray[np.int64]:
    """Each word's place in `among`, which has no repeats; -1 if it is not there."""
    index = pl.LazyFrame({"word": pl.Series(among, dtype=pl.String)}).with_row_index("at")
    found = (
        words.cast(pl.String)
        .to_frame("word")
        .lazy()
        .join(index, on="word", how="left", maintain_order="left")
    )
    return found.select(pl.col("at").cast(pl.Int64).fill_null(-1)).collect().to_series().to_numpy()


def matrix(
    cells: pl.DataFrame, rows: Sequence[str] | pl.Series, columns: Sequence[str] | pl.Series
) -> "csr_array[np.float32]":
    """A sparse matrix from a table of row name, column name and, if present, value.

    Cells outside `rows` and `columns` are left out, and repeated cells add up.
    """
    from scipy.sparse import csr_array

    row, column = positions(cells.to_series(0), rows), positions(cells.to_series(1), columns)
    values = cells.to_series(2).to_numpy() if cells.width > 2 else np.ones(cells.height)
    inside = (row >= 0) & (column >= 0)
    # Adding in double precision keeps the result from depending on the order of the cells.
    entries = (values[inside].astype(np.float64), (row[inside], column[inside]))
    return csr_array(entries, shape=(len(rows), len(columns))).astype(np.float32)


def unit_rows(vectors: NDArray[Any]) -> Floats:
    """Rows scaled to length 1; a zero row stays zero."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Floats = odds / odds.sum(axis=-1, keepdims=True)
    return shares
