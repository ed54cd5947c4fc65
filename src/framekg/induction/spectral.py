"""The paper's clustering: Jensen-Shannon similarity, then MNCut (Meila and Shi 2001)."""

import os
import warnings
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.sparse.linalg import eigsh

Doubles = NDArray[np.float64]
RESTARTS = 8
_IN_CACHE = 120_000  # pairs of cells handled at once
_DENSE_SOLVER_UP_TO = 4_000


def jensen_shannon(counts: "sparse.csr_array[Any]") -> Doubles:
    """The divergence in nats between every two rows, each divided by its sum.

    Only the features that two rows share need a visit:
    JS(p, q) = ln 2 − ½ Σ [(p + q) ln(p + q) − p ln p − q ln q].

    >>> jensen_shannon(sparse.csr_array([[1, 1], [2, 0]])).round(4).tolist()
    [[0.0, 0.2158], [0.2158, 0.0]]
    """
    size = counts.shape[0]
    columns = sparse.csc_array(counts, dtype=np.float64)
    columns.eliminate_zeros()
    columns.sort_indices()
    noun = columns.indices.astype(np.intp)
    share = columns.data / columns.sum(axis=1)[noun]
    cells = share + 1j * share * np.log(share)  # p and p ln p side by side, fetched at once
    # The entries that follow one in its column belong to the later nouns that share its feature.
    followers = np.repeat(columns.indptr[1:], np.diff(columns.indptr)) - np.arange(len(noun)) - 1
    entries = np.split(
        np.argsort(noun, kind="stable"), np.cumsum(np.bincount(noun, minlength=size))
    )
    divergence = np.zeros((size, size))

    def shared_sum(own: NDArray[np.intp]) -> Doubles:
        lengths = followers[own]
        others = np.repeat(own + 1 - (np.cumsum(lengths) - lengths), lengths)
        others += np.arange(len(others))
        both = np.repeat(cells[own], lengths)
        both += cells.take(others)
        total = both.real.copy()
        terms = np.log(total)
        terms *= total
        terms -= both.imag
        return np.asarray(np.bincount(noun.take(others), terms, size))

    def fill(row: int) -> None:
        parts = np.array_split(entries[row], followers[entries[row]].sum() // _IN_CACHE + 1)
        later = np.log(2) - 0.5 * np.sum([*map(shared_sum, parts)], axis=0)[row + 1 :]
        divergence[row, row + 1 :] = divergence[row + 1 :, row] = np.maximum(later, 0)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(fill, range(size)))
    return divergence


def leading_eigenvectors(similarity: Doubles, count: int) -> Doubles:
    """(nouns, count): the leading right eigenvectors of P = D⁻¹S. Overwrites `similarity`."""
    size = len(similarity)
    # P has the eigenvalues of the symmetric D^-½ S D^-½, whose solvers are fast and stable.
    scale = similarity.sum(axis=1) ** -0.5
    similarity *= scale
    similarity *= scale[:, None]
    if size <= _DENSE_SOLVER_UP_TO or count > size // 4:
        _, vectors = linalg.eigh(
            similarity, subset_by_index=(size - count, size - 1), overwrite_a=True
        )
    else:
        _, vectors = eigsh(similarity, count, which="LA", v0=np.random.default_rng(0).random(size))
    vectors = vectors[:, ::-1] * scale[:, None]
    return np.asarray(vectors / np.linalg.norm(vectors, axis=0))


def mncut(counts: "sparse.csr_array[Any]", *, clusters: int, seed: int) -> NDArray[np.int64]:
    """A cluster number for each row of a (nouns, features) matrix of counts."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

    similarity = jensen_shannon(counts)
    np.exp(np.negative(similarity, out=similarity), out=similarity)
    points = leading_eigenvectors(similarity, clusters).astype(np.float32)

    def run(start: int) -> Any:
        with threadpool_limits(1, "openmp"):  # several threads add up in no fixed order
            return KMeans(clusters, n_init=1, random_state=start).fit(points)

    starts = np.random.default_rng(seed).integers(2**31, size=RESTARTS).tolist()
    with (
        warnings.catch_warnings(),
        threadpool_limits(1),
        ThreadPoolExecutor(os.cpu_count()) as pool,
    ):
        warnings.simplefilter("ignore", ConvergenceWarning)  # identical nouns leave clusters empty
        best = min(pool.map(run, starts), key=lambda fitted: fitted.inertia_)
    return np.asarray(best.labels_, np.int64)
