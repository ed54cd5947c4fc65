"""Groups of verbs that share roles: induced frames."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from framekg.numerics import matrix
from framekg.schema import GRAPH_TABLES, empty
from framekg.store.graph import Graph

if TYPE_CHECKING:
    from scipy import sparse

NEIGHBOURS, VERBS_A_COMMUNITY = 5, 7


def _neighbour_graph(profiles: "sparse.csr_array[np.float32]") -> "sparse.csr_array[np.float32]":
    from scipy import sparse

    size = profiles.shape[0]
    nearest, cosines = [], []
    for start in range(0, size, 1000):
        block = (profiles[start : start + 1000] @ profiles.T).toarray().round(5)
        np.fill_diagonal(block[:, start:], 0)
        nearest.append(
            np.argpartition(-block, min(NEIGHBOURS, size - 1), axis=1)[:, :NEIGHBOURS].copy()
        )
        cosines.append(np.take_along_axis(block, nearest[-1], axis=1))
    columns, weights = np.vstack(nearest), np.vstack(cosines)
    rows = np.repeat(np.arange(size), columns.shape[1])
    edges = sparse.csr_array(
        (np.where(weights > 0.1, weights**2, 0).ravel(), (rows, columns.ravel())), (size, size)
    )
    return sparse.csr_array(edges + edges.T)


def find(tables: dict[str, pl.DataFrame], modality: str, seed: int = 0) -> pl.DataFrame:
    """Louvain communities of the graph that joins each verb to the verbs most like it.

    Verbs are compared by their roles as cluster and slot. No frame is used, so that agreement
    with FrameNet means something.
    """
    import networkx as nx

    weights = tables["associations"].filter(pl.col("weight") > 0, modality=modality)
    roles = (
        tables["roles"]
        .filter(modality=modality)
        .join(weights.select("verb", "cluster", "weight", total="count"), on=["verb", "cluster"])
    )
    place = pl.when(pl.col("preposition") == "").then("slot").otherwise("preposition")
    roles = (
        roles.join(tables["clusters"]["cluster", "name"], on="cluster")
        .select(
            "verb",
            "cluster",
            role=pl.format("{} {}", "cluster", place),
            wording=pl.format("{} ({})", "name", place.replace("none", "tag")),
            strength=(pl.col("weight") * pl.col("count") / pl.col("total")).sqrt(),
        )
        .sort("verb", "role", "strength")
    )
    if roles.is_empty():
        return empty(GRAPH_TABLES["communities"])
    verbs = roles["verb"].unique().sort()
    profiles = matrix(roles["verb", "role", "strength"], verbs, roles["role"].unique().sort())
    profiles.data /= np.repeat(np.sqrt(profiles.power(2).sum(axis=1)), np.diff(profiles.indptr))
    edges = _neighbour_graph(profiles)
    edges.eliminate_zeros()
    resolution = max(1, len(verbs) / VERBS_A_COMMUNITY**2)
    groups = nx.community.louvain_communities(
        nx.from_scipy_sparse_array(edges), resolution=resolution, seed=seed
    )
    members = pl.DataFrame(
        [
            (number, verbs[int(verb)])
            for number, group in enumerate(groups)
            for verb in group
            if len(group) > 1
        ],
        {"group": pl.Int64, "verb": pl.String},
        orient="row",
    ).join(tables["verbs"]["verb", "count"], on="verb")

    def best(rows: pl.DataFrame, keys: list[str], value: str) -> pl.DataFrame:
        totals = (
            rows.join(members, on="verb").group_by("group", *keys).agg(pl.col(value).sum().round(5))
        )
        return totals.sort(-pl.col(value), *keys).group_by("group").agg(pl.col(keys).head(4))

    typical = best(roles, ["role", "wording", "cluster"], "strength")
    frames = best(tables["alignments"].filter(~pl.col("predicted")), ["frame"], "confidence")
    found = (
        members.sort("count", "verb", descending=[True, False])
        .group_by("group", maintain_order=True)
        .agg(verbs="verb")
    )
    found = found.join(typical, on="group", maintain_order="left").join(
        frames, on="group", how="left", maintain_order="left"
    )
    return found.select(
        community=pl.int_range(1, pl.len() + 1),
        label=pl.col("verbs").list.head(4).list.join(", "),
        verbs="verbs",
        clusters=pl.col("cluster").list.unique(maintain_order=True),
        roles=pl.col("wording").list.unique(maintain_order=True),
        frame=pl.col("frame").list.first(),
    )


def communities(
    graph: Graph, *, verb: str | None = None, modality: str | None = None
) -> pl.DataFrame:
    """Each community's verbs, typical roles and nearest FrameNet frame; with `verb`, only its own.

    Those of the graph's main modality are stored in it, and others are found on request.
    """
    if graph.modality(modality) == graph.modality():
        found = graph.table("communities")
    else:
        found = find({name: graph.table(name) for name in GRAPH_TABLES}, graph.modality(modality))
    return found.filter(pl.col("verbs").list.contains(graph.lemma(verb))) if verb else found
