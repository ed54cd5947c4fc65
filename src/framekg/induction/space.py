"""Words as vectors of the contexts that they occur in, from counts alone."""

from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from framekg.numerics import Floats, unit_rows

Sparse = sparse.csr_array[np.float32]
VISUAL_WEIGHT = 0.4
# The captions of one scene repeat each other, and tags copy each other, so a visual count says
# less than a text count of the same size.
EVIDENCE = (
    pl.when(pl.col("modality") == "visual")
    .then(
        pl.col("count").sqrt()
        * pl.when(slot="none").then(VISUAL_WEIGHT / 2).otherwise(VISUAL_WEIGHT)
    )
    .otherwise(pl.col("count"))
)


def contexts(
    rows: pl.DataFrame, word: str, words: pl.Series, by: list[str], slot: str | None = None
) -> Sparse:
    """(words, contexts): the summed `evidence` of each word with each combination of `by`."""
    places = words.to_frame(word).lazy().with_row_index("row")
    chosen = (
        rows.lazy()
        .filter(pl.col("slot") == slot if slot else True)
        .join(places, on=word, maintain_order="left")
    )
    kinds = chosen.select(by).unique().sort(by).with_row_index("column").collect()
    cells = (
        chosen.join(kinds.lazy(), on=by, maintain_order="left")
        .select("row", "column", "evidence")
        .collect()
    )
    entries = (
        cells["evidence"].cast(pl.Float64).to_numpy(),
        (cells["row"].to_numpy(), cells["column"].to_numpy()),
    )
    summed: Sparse = sparse.csr_array(entries, shape=(len(words), kinds.height)).astype(np.float32)
    return summed


def informative(counts: Sparse) -> Sparse:
    """log(1 + observed / expected) for each cell, a smooth PPMI, in rows of length 1.

    Context totals are raised to 0.75, which keeps rare contexts from dominating (Levy, Goldberg
    and Dagan 2015). A context that only one word has compares no words, and is dropped.
    """
    cells = counts[
        :, np.flatnonzero(np.bincount(counts.indices, minlength=counts.shape[1]) > 1)
    ].tocoo()
    amounts = cells.data**0.75
    totals = np.bincount(cells.col, amounts) ** 0.75
    expected = np.bincount(cells.row, amounts)[cells.row] * totals[cells.col] / totals.sum()
    values = np.log1p(amounts / expected)
    values /= np.sqrt(np.bincount(cells.row, values**2))[cells.row]
    return sparse.csr_array((values.astype(np.float32), (cells.row, cells.col)), shape=cells.shape)


def reduce(features: "sparse.csr_array[Any]", *, width: int, leading: int, seed: int) -> Floats:
    """Centred unit vectors on the main axes of the first `leading` rows; zero for an empty row."""
    from sklearn.utils.extmath import randomized_svd

    width = min(width, *features[:leading].shape)
    if not width or not features[:leading].nnz:
        return np.zeros((features.shape[0], 1), np.float32)
    _, strengths, axes = randomized_svd(features[:leading], width, n_iter=3, random_state=seed)
    real = strengths > 1e-4
    vectors = unit_rows(features @ axes[real].T * strengths[real] ** -0.2)
    filled = vectors.any(axis=1, keepdims=True)
    # Taking away a little less than the mean leaves a direction to words that are all alike.
    return unit_rows(vectors - 0.95 * vectors[:leading].mean(axis=0)) * filled


def noun_vectors(rows: pl.DataFrame, nouns: pl.Series, *, seed: int) -> Floats:
    """A vector for each noun; put the best-attested nouns first.

    Each slot is scaled apart, or a noun's most frequent slot would drown the others.
    """
    views = [
        ("subject", ["verb"], 0.7),
        ("object", ["verb"], 1.1),
        ("indirect", ["verb", "preposition"], 1.0),
        ("none", ["verb"], 0.2),
        (None, ["slot", "preposition"], 0.2),
    ]
    blocks = []
    for slot, by, weight in views:
        counts = contexts(rows, "noun", nouns, by, slot)
        seen = np.diff(counts.indptr)
        blocks.append(sparse.diags_array(weight * np.sqrt(seen / (seen + 5))) @ informative(counts))
    features = sparse.hstack(blocks, format="csr", dtype=np.float32)
    return reduce(sparse.csr_array(features), width=128, leading=6_000, seed=seed)


def verb_vectors(rows: pl.DataFrame, verbs: pl.Series, *, seed: int) -> Floats:
    """A vector for each verb, from its nouns and its slots; put the best-attested verbs first."""
    rows = rows.filter(pl.col("slot") != "none")
    blocks = [
        informative(contexts(rows, "verb", verbs, ["slot", "noun"])),
        0.5 * informative(contexts(rows, "verb", verbs, ["slot", "preposition"])),
    ]
    features = sparse.hstack(blocks, format="csr", dtype=np.float32)
    return reduce(sparse.csr_array(features), width=100, leading=4_000, seed=seed)
