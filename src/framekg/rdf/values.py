"""The kinds of value that a property can have. Each turns a column into terms, and terms back."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from framekg.rdf import turtle
from framekg.rdf.iris import FKG, Pattern


@dataclass(frozen=True)
class Text:
    """`absent` is the value that stands for no triple."""

    column: str
    language: str = "en"
    absent: str | None = None

    def written(self, own: str) -> pl.Expr:
        return turtle.text(pl.col(self.column).replace(self.absent, None), self.language)

    def read(self, value: pl.Expr, kind: Any) -> pl.Expr:
        return pl.coalesce(value, pl.lit(self.absent, pl.String))


@dataclass(frozen=True)
class Plain:
    """An integer or a boolean; or a column that holds Turtle terms already."""

    column: str

    def written(self, own: str) -> pl.Expr:
        return pl.col(self.column).cast(pl.String)

    def read(self, value: pl.Expr, kind: Any) -> pl.Expr:
        return value.is_in(["true", "1"]) if kind is bool else value.cast(kind, strict=False)


@dataclass(frozen=True)
class Decimal(Plain):
    places: int = 4

    def written(self, own: str) -> pl.Expr:
        return turtle.decimal(pl.col(self.column), self.places)


@dataclass(frozen=True)
class Individual:
    """One of the ontology's: `fkg:Subject` for "subject"."""

    column: str
    absent: str | None = None

    def written(self, own: str) -> pl.Expr:
        name = pl.col(self.column).replace(self.absent, None).str.to_titlecase()
        return "fkg:" + name.str.replace("-", "")

    def read(self, value: pl.Expr, kind: Any) -> pl.Expr:
        name = value.str.strip_prefix(FKG).str.to_lowercase()
        return pl.coalesce(name, pl.lit(self.absent, pl.String))


@dataclass(frozen=True)
class Link:
    """Another node. `columns` holds the pattern's fields that are not named as their columns."""

    pattern: Pattern
    columns: dict[str, str] = field(default_factory=dict)
    where: str | None = None  # a column that says whether the link holds

    @property
    def column(self) -> str:
        last = self.pattern.fields[-1] if self.pattern.fields else ""
        return self.columns.get(last, last)

    def written(self, own: str) -> pl.Expr:
        term = turtle.iri(self.pattern, own, self.columns)
        return pl.when(self.where).then(term) if self.where else term


Value = Text | Plain | Individual | Link


@dataclass(frozen=True)
class Each:
    """A value for each row of another view that shares the node's keys."""

    view: str
    value: Value


@dataclass(frozen=True)
class Node:
    """A node for each row of a view. A column of lists gives a triple for each item, and a
    string in `properties` is Turtle. `owner` is the view and property that give its other keys."""

    keys: list[str]
    pattern: Pattern
    classes: str
    properties: dict[str, Value | Each | str]
    owner: tuple[str, str] | None = None
