"""A build's tables as Turtle, by the mapping."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from framekg.rdf import turtle
from framekg.rdf.mapping import NODES
from framekg.rdf.values import Each, Link, Node, Value
from framekg.rdf.views import views
from framekg.schema import Tables

_A_LINE = 6  # objects


def _gathered(
    rows: pl.DataFrame, others: pl.DataFrame, keys: list[str], term: pl.Expr
) -> pl.Series:
    """For each of `rows`, the terms of those `others` that share its keys, joined by commas."""
    terms = others.select(*keys, term=term).drop_nulls("term").unique(maintain_order=True)
    place = pl.int_range(pl.len()).over(keys)
    gap = (
        pl.when(place == 0).then(pl.lit("")).when(place % _A_LINE == 0).then(pl.lit(",\n        "))
    )
    terms = terms.with_columns(term=gap.otherwise(pl.lit(", ")) + pl.col("term"))
    joined = terms.group_by(keys).agg(pl.col("term").str.join(""))
    return rows.select(keys).join(joined, on=keys, how="left", maintain_order="left")["term"]


def _objects(rows: pl.DataFrame, node: Node, value: Value | Each, seen: Tables, own: str) -> Any:
    if isinstance(value, Each):
        return _gathered(rows, seen[value.view], node.keys, value.value.written(own))
    if isinstance(rows.schema.get(value.column), pl.List):
        lists = rows.select(value.column).with_row_index("row")
        return _gathered(lists, lists.explode(value.column), ["row"], value.written(own))
    return value.written(own)


def _described(name: str, node: Node, seen: Tables, own: str) -> Iterator[str]:
    rows = seen[name]
    terms = {
        predicate: pl.lit(value)
        if isinstance(value, str)
        else _objects(rows, node, value, seen, own)
        for predicate, value in node.properties.items()
    }
    subject = Link(node.pattern).written(own)
    yield from turtle.describe(rows.with_columns(subject=subject, **terms), node.classes, terms)


def write(
    tables: Tables, manifest: Mapping[str, Any], path: Path, *, examples: bool = False
) -> None:
    """The user's sentences are written only with `examples`."""
    seen, own = views(tables, manifest, examples=examples), manifest["namespace"]
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(turtle.header(own))
        for name, node in NODES.items():
            file.writelines(_described(name, node, seen, own))
