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


class Adam:
    """Adam with weight decay (Loshchilov and Hutter 2019); the rate falls linearly to zero."""

    def __init__(self, weights: Weights, *, rate: float, steps: int, decay: float = 0.0) -> None:
        self._weights, self._rate, self._steps, self._decay = weights, rate, steps, decay
        self._mean = {name: np.zeros_like(values) for name, values in weights.items()}
        self._square = {name: np.zeros_like(values) for name, values in weights.items()}
        self._step = 0

    def update(self, gradients: Weights) -> None:
        rate = self._rate * (1 - self._step / self._steps)
        self._step += 1
        unbiased = rate * (1 - 0.999**self._step) ** 0.5 / (1 - 0.9**self._step)
        for name, gradient in gradients.items():
            mean, square, values = self._mean[name], self._square[name], self._weights[name]
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient * gradient - square)
            values *= 1 - rate * self._decay
            values -= unbiased * mean / (np.sqrt(square) + 1e-6)
