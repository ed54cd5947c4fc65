"""The default clustering: Ward's method, and a second cluster for a noun's second sense."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.cluster import hierarchy

from framekg.numerics import Floats, positions, unit_rows

Labels = NDArray[np.int64]
_SECOND_SENSE_FROM = 60  # pairs; fewer cannot tell a second sense from noise
_SECOND_SENSE_SHARE = 0.15


def ward(vectors: Floats, *, core: int, clusters: int) -> Labels:
    """Cluster the first `core` rows, and give each later row to the nearest centroid."""
    tree = hierarchy.linkage(vectors[:core], "ward")
    # Undo the last merges by hand: a cut by height gives too few clusters where heights tie.
    labels = np.arange(2 * core - 1)
    for step in range(core - clusters - 1, -1, -1):
        labels[tree[step, :2].astype(int)] = labels[core + step]
    labels = np.unique(labels[:core], return_inverse=True)[1]
    return np.concatenate(
        [labels, (vectors[core:] @ centroids(vectors[:core], labels).T).argmax(axis=1)]
    )


def centroids(vectors: Floats, labels: Labels) -> Floats:
    sums = np.zeros((labels.max() + 1, vectors.shape[1]), np.float32)
    np.add.at(sums, labels, vectors)
    return unit_rows(sums)


def second_senses(vectors: Floats, main: Labels, centres: Floats) -> tuple[Labels, Floats]:
    """For each noun, the unlike cluster that best explains what its main one leaves unexplained,
    and the odds of that sense against the main one: 0 where there is none to speak of."""
    first = np.einsum("nw,nw->n", vectors, centres[main])
    alike = (centres @ centres.T)[main]
    beyond = (vectors @ centres.T - first[:, None] * alike) * (alike < 0.3)
    second = beyond.argmax(axis=1)
    strength = beyond.max(axis=1)
    return second, np.where(
        strength > 0.25, strength / np.maximum(first, strength).clip(min=1e-9), 0
    )


def assign_senses(
    pairs: pl.DataFrame, nouns: pl.Series, vectors: Floats, main: Labels, centres: Floats
) -> Labels:
    """The cluster of each pair: that of the noun's two whose other nouns its verb's slot prefers.
    A pair whose noun is not among `nouns` gets -1."""
    second, odds = second_senses(vectors, main, centres)
    noun = positions(pairs["noun"], nouns)
    inside = noun >= 0
    context = (
        pairs.select(pl.struct("verb", "slot", "preposition").hash()).to_series().filter(inside)
    )
    noun, evidence = noun[inside], pairs["evidence"].to_numpy()[inside]
    of_noun = np.bincount(noun, evidence, len(nouns))
    of_cluster = np.bincount(main, of_noun, len(centres))
    rows = pl.DataFrame(
        {"context": context, "evidence": evidence, "cluster": main[noun], "noun": noun}
    )
    seen = rows.group_by("context", "cluster").agg(seen=pl.col("evidence").sum().round(4))
    unsure = np.flatnonzero((odds[noun] > 0) & (of_noun[noun] >= _SECOND_SENSE_FROM))
    rows, at = rows[unsure], noun[unsure]

    def rate(cluster: Labels, own: bool) -> NDArray[np.float64]:
        asked = rows.with_columns(cluster=pl.Series(cluster))
        found = asked.join(seen, on=["context", "cluster"], how="left", maintain_order="left")
        others = pl.col("seen").fill_null(0) - own * pl.col("evidence").sum().over(
            "context", "noun"
        )
        size = of_cluster[cluster] - own * of_noun[at]
        return np.asarray(
            (found.select(others.round(3)).to_series().to_numpy() + 0.5 * own) / (size + 500)
        )

    moved = unsure[odds[at] * rate(second[at], False) > rate(main[at], True)]
    share = np.bincount(noun[moved], evidence[moved], len(nouns)) / np.maximum(of_noun, 1e-9)
    moved = moved[share[noun[moved]] >= _SECOND_SENSE_SHARE]
    clusters = np.full(pairs.height, -1)
    clusters[inside] = main[noun]
    clusters[np.flatnonzero(inside)[moved]] = second[noun[moved]]
    return clusters
