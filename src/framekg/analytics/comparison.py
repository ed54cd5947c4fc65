"""One verb in two modalities or two builds. Clusters differ between builds, so the two sides are
matched by frame elements and nouns."""

import polars as pl
from polars import col

from framekg.errors import InputError, UnknownWordError, require_at_least
from framekg.store.graph import Graph


def _profile(graph: Graph, word: str, modality: str) -> pl.DataFrame:
    verb = graph.lemma(word)
    pairs = (
        graph.pairs()
        .filter(col("modality") == modality if modality != "combined" else True, verb=verb)
        .collect()
    )
    if pairs.is_empty():
        raise UnknownWordError(f"{verb!r} was not seen in the {modality} modality of {graph.path}.")
    roles = graph.scan("roles").filter(verb=verb, modality=modality).drop_nulls("element").collect()
    parts = [
        roles.select("count", kind=pl.lit("element"), name=pl.format("{}.{}", "frame", "element")),
        pairs.select("count", kind=pl.lit("noun"), name="noun"),
    ]
    totals = pl.concat(parts).group_by("kind", "name").agg(col("count").sum())
    return totals.select("kind", "name", share=col("count") / col("count").sum().over("kind"))


def compare(
    graph: Graph,
    verb: str,
    other: Graph | None = None,
    *,
    modality: str | None = None,
    limit: int = 15,
) -> pl.DataFrame:
    """Each frame element's and noun's share of the verb's pairs on two sides, and the difference.

    The sides are the columns `text` and `visual`; with `other`, they are `first` and `second`.
    `limit` is the number of rows of each kind, taken from the top of both sides.
    """
    require_at_least("limit", limit, 1)
    if other is not None:
        sides = {
            name: _profile(one, verb, one.modality(modality))
            for name, one in (("first", graph), ("second", other))
        }
    elif "combined" in graph.modalities:
        sides = {name: _profile(graph, verb, name) for name in ("text", "visual")}
    else:
        raise InputError(
            f"{graph.path} has one modality only. Give a second build to compare it with."
        )
    first, second = sides
    left, right = (profile.rename({"share": name}) for name, profile in sides.items())
    rows = left.join(right, on=["kind", "name"], how="full", coalesce=True).fill_null(0)
    rows = rows.sort("kind", -pl.max_horizontal(first, second), "name")
    return rows.filter(pl.int_range(pl.len()).over("kind") < limit).with_columns(
        difference=col(first) - col(second)
    )
