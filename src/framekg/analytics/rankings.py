"""Rankings over the whole graph: roles, verbs, and what FrameNet might add."""

import polars as pl
from polars import col

from framekg.errors import require_choice
from framekg.store.graph import Graph

GAP_KINDS = ("verbs", "roles")


def central_roles(graph: Graph, *, modality: str | None = None) -> pl.DataFrame:
    """Each cluster's `centrality`, its share of all positive association weight, and its
    `specificity`: 1 − H / log(verbs), where H is the entropy of that weight over the verbs.
    The most central come first."""
    weights = (
        graph.scan("associations")
        .filter(col("weight") > 0, modality=graph.modality(modality))
        .collect()
    )
    # A rare verb's weights are large by chance, so a weight counts as far as it is attested.
    weights = weights.with_columns(strength=col("weight") * col("count") / (col("count") + 5))
    spread = weights["verb"].n_unique()
    rows = (
        weights.sort("strength", "verb", descending=[True, False])
        .group_by("cluster")
        .agg(
            verbs=pl.len(),
            centrality=col("strength").sum(),
            specificity=1 - col("strength").entropy(max(spread, 2)),
            typical_verbs=col("verb").head(5),
        )
    )
    rows = rows.with_columns((col("centrality") / col("centrality").sum()).round(9))
    return (
        graph.table("clusters")["cluster", "label"]
        .join(rows, on="cluster")
        .sort(-col("centrality"), "cluster")
    )


def selectivity(
    graph: Graph, *, modality: str | None = None, min_count: int | None = None
) -> pl.DataFrame:
    """Verbs by selectional preference strength, the most selective first.

    Few pairs overstate it, so by default only the better-attested half of the verbs is ranked.
    """
    chosen = graph.modality(modality)
    strength = "sps" if chosen == "combined" else f"{chosen}_sps"
    associations = (
        graph.scan("associations")
        .filter(modality=chosen)
        .select("verb", "cluster", "count")
        .collect()
    )
    rows = associations.group_by("verb").agg(col("count").sum(), col("cluster").first())
    rows = rows.filter(col("count") >= (col("count").median() if min_count is None else min_count))
    rows = rows.join(graph.table("verbs").select("verb", sps=strength), on="verb").join(
        graph.table("clusters"), on="cluster"
    )
    return rows.select("verb", "sps", "count", first_cluster="label").sort(-col("sps"), "verb")


def framenet_gaps(
    graph: Graph, kind: str = "verbs", *, modality: str | None = None
) -> pl.DataFrame:
    """For FrameNet's maintainers, the best-attested first.

    "verbs": verbs that FrameNet lacks, with their likely frames. "roles": strong associations of
    FrameNet's own verbs that no element of their frames explains, which may be senses it lacks.
    """
    require_choice("kind", kind, GAP_KINDS)
    alignments = graph.table("alignments")
    listed = alignments.filter(~col("predicted")).group_by("verb").agg(frames="frame")
    if kind == "verbs":
        likely = (
            alignments.filter("predicted")
            .group_by("verb")
            .agg(col("confidence").first(), frames="frame")
        )
        missing = (
            graph.table("verbs")
            .join(listed, on="verb", how="anti")
            .join(likely, on="verb", how="left")
        )
        return missing.select("verb", "count", "frames", "confidence").sort(-col("count"), "verb")
    roles = (
        graph.scan("roles").filter(modality=graph.modality(modality)).group_by("verb", "cluster")
    )
    unnamed = roles.agg(col("slot", "preposition").first(), named=col("element").count()).filter(
        named=0
    )
    strong = graph.scan("associations").filter(
        col("weight") >= 0.05, col("count") >= 5, modality=graph.modality(modality)
    )
    rows = (
        strong.join(unnamed, on=["verb", "cluster"])
        .collect()
        .join(listed, on="verb")
        .join(graph.table("clusters"), on="cluster")
    )
    columns = ["verb", "frames", "label", "slot", "preposition", "nouns", "weight", "count"]
    return rows.select(columns).sort(-col("weight") * col("count").log(), "verb", "label")
