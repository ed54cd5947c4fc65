"""The graph as networkx graphs. Nodes are named like `verb:kill`, and have `type` and `label`."""

from typing import TYPE_CHECKING, Any

import polars as pl
from polars import col

if TYPE_CHECKING:
    import networkx as nx

from framekg.analytics.role_matrix import RoleMatrix, all_pairs
from framekg.errors import require_at_least, require_choice
from framekg.schema import GRAPH_TABLES, Tables
from framekg.store.graph import Graph

KINDS = ("typed", "verb-cluster", "verb-verb")


def _name(kind: str, column: str | None = None) -> pl.Expr:
    return pl.format(kind + ":{}", column or kind)


def _attributes(rows: pl.DataFrame, ends: int) -> list[Any]:
    names = rows.columns[ends:]
    return [
        (
            *row[:ends],
            {
                name: value
                for name, value in zip(names, row[ends:], strict=True)
                if value is not None
            },
        )
        for row in rows.iter_rows()
    ]


def _add_nodes(
    network: "nx.Graph[str]",
    rows: pl.DataFrame,
    kind: str,
    label: str,
    *more: str,
    **named: pl.Expr,
) -> None:
    described = rows.select(
        _name(kind).alias("node"), *more, type=pl.lit(kind), label=label, **named
    )
    network.add_nodes_from(_attributes(described, 1))


def _add_edges(
    network: "nx.Graph[str]",
    rows: pl.DataFrame,
    start: pl.Expr,
    end: pl.Expr,
    kind: str,
    *more: str | pl.Expr,
) -> None:
    network.add_edges_from(
        _attributes(
            rows.select(start.alias("start"), end.alias("end"), *more, type=pl.lit(kind)), 2
        )
    )


def typed(tables: Tables) -> "nx.MultiDiGraph[str]":
    import networkx as nx

    network: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    element = pl.format("{}.{}", "frame", "element")
    roles = (
        tables["roles"]
        .filter("published")
        .drop_nulls("element")
        .with_columns(name="element", element=element)
    )
    _add_nodes(network, tables["verbs"], "verb", "verb", "count", "sps", "community")
    _add_nodes(network, tables["nouns"], "noun", "noun", "count")
    _add_nodes(network, tables["clusters"], "cluster", "label")
    _add_nodes(network, tables["alignments"], "frame", "frame")
    elements = roles["frame", "element", "name"].unique(maintain_order=True)
    _add_nodes(network, elements, "element", "name")
    verb, cluster = _name("verb"), _name("cluster")
    _add_edges(
        network,
        tables["associations"].filter("published"),
        verb,
        cluster,
        "association",
        "modality",
        "weight",
        "rank",
        "count",
    )
    _add_edges(network, tables["memberships"], cluster, _name("noun"), "member", "weight")
    _add_edges(
        network,
        tables["alignments"],
        verb,
        _name("frame"),
        "alignment",
        "predicted",
        col("confidence").alias("weight"),
    )
    _add_edges(network, elements, _name("element"), _name("frame"), "elementOf")
    _add_edges(
        network,
        roles,
        cluster,
        _name("element"),
        "role",
        "verb",
        "modality",
        "slot",
        "preposition",
        col("confidence").alias("weight"),
    )
    return network


def _verbs(tables: Tables, modality: str, **named: pl.Expr) -> tuple["nx.Graph[str]", pl.DataFrame]:
    """A graph of the verbs that have positive published associations, and those associations."""
    import networkx as nx

    network: nx.Graph[str] = nx.Graph()
    edges = tables["associations"].filter("published", col("weight") > 0, modality=modality)
    verbs = tables["verbs"].join(edges, on="verb", how="semi")
    _add_nodes(network, verbs, "verb", "verb", "count", "community", **named)
    return network, edges


def verb_cluster(tables: Tables, modality: str) -> "nx.Graph[str]":
    network, edges = _verbs(tables, modality, bipartite=pl.lit(0))
    _add_nodes(
        network,
        tables["clusters"].join(edges, on="cluster", how="semi"),
        "cluster",
        "label",
        bipartite=pl.lit(1),
    )
    _add_edges(
        network, edges, _name("verb"), _name("cluster"), "association", "weight", "rank", "count"
    )
    return network


def verb_verb(tables: Tables, modality: str, least: float) -> "nx.Graph[str]":
    network, edges = _verbs(tables, modality)
    pairs = all_pairs(
        RoleMatrix.of(edges.select("verb", "weight", role="cluster")), "jaccard", least
    )
    _add_edges(
        network,
        pairs,
        _name("verb"),
        _name("verb", "other"),
        "overlap",
        col("jaccard").alias("weight"),
    )
    return network


def network_of(tables: Tables, kind: str, modality: str, least: float) -> "nx.Graph[str]":
    require_choice("kind", kind, KINDS)
    require_at_least("least", least, 0)
    if kind == "typed":
        return typed(tables)
    return (
        verb_cluster(tables, modality)
        if kind == "verb-cluster"
        else verb_verb(tables, modality, least)
    )


def to_networkx(
    graph: Graph, kind: str = "typed", *, modality: str | None = None, least: float = 0.3
) -> "nx.Graph[str]":
    """The published graph in one of three shapes.

    "typed" is a MultiDiGraph of verbs, nouns, clusters, frames and elements, in all modalities.
    "verb-cluster" is bipartite, weighted by association. "verb-verb" joins verbs whose clusters
    have a Jaccard overlap of at least `least`.
    """
    return network_of(
        {name: graph.table(name) for name in GRAPH_TABLES}, kind, graph.modality(modality), least
    )
