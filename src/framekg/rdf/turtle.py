"""Turtle from columns: each function gives an expression whose values are Turtle terms."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial

import polars as pl

from framekg.rdf.iris import PLAIN_NAME, PREFIXES, SPELLINGS, Pattern

_ESCAPES = {chr(code): f"\\u{code:04X}" for code in [*range(32), 127]} | {"\\": "\\\\", '"': '\\"'}
_ROWS_A_PIECE = 50_000


def header(base: str) -> str:
    prefixes = {"": base, **PREFIXES}
    return "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in prefixes.items())


def _spelt(values: pl.Series, spelling: str) -> pl.Series:
    distinct = values.drop_nulls().unique()
    spelt = pl.Series(map(SPELLINGS[spelling], distinct), dtype=pl.String)
    return values.replace_strict(distinct, spelt, default=None, return_dtype=pl.String)


def iri(pattern: Pattern, own: str, columns: Mapping[str, str]) -> pl.Expr:
    """Null where a field is. `columns` holds the fields that are not named as their columns."""
    pieces = []
    for fixed, field, spelling in pattern.parts:
        value = pl.col(columns.get(field, field)).cast(pl.String)
        if spelling:
            value = value.map_batches(partial(_spelt, spelling=spelling), pl.String)
        pieces += [pl.lit(fixed), *[value] * bool(field)]
    name = pl.concat_str(pieces)
    whole = "<" + pl.lit(pattern.namespace(own)) + name + ">"
    if pattern.space not in ("", *PREFIXES):
        return whole
    return pl.when(name.str.contains(PLAIN_NAME)).then(pattern.space + ":" + name).otherwise(whole)


def text(value: pl.Expr, language: str = "") -> pl.Expr:
    return '"' + value.str.replace_many(_ESCAPES) + ('"@' + language if language else '"')


def decimal(value: pl.Expr, places: int = 4) -> pl.Expr:
    """Rounded, without an exponent or trailing zeros."""
    scaled: pl.Expr = (value * 10**places).round().cast(pl.Int64)
    sign: pl.Expr = pl.when(scaled < 0).then(pl.lit("-")).otherwise(pl.lit(""))
    fraction: pl.Expr = (
        (scaled.abs() % 10**places).cast(pl.String).str.zfill(places).str.strip_chars_end("0")
    )
    return pl.format("{}{}.{}", sign, scaled.abs() // 10**places, fraction.str.pad_end(1, "0"))


def describe(rows: pl.DataFrame, classes: str, predicates: Iterable[str]) -> Iterator[str]:
    """A block for each `subject`. Each predicate's column holds its objects, or null for none."""
    cells = (f" ;\n    {predicate} " + pl.col(predicate) for predicate in predicates)
    opening = "\n" + pl.col("subject") + f" a {classes}"
    block = pl.concat_str(opening, *cells, pl.lit(" .\n"), ignore_nulls=True)
    for piece in rows.iter_slices(_ROWS_A_PIECE):
        yield piece.select(block.str.join("")).item()
