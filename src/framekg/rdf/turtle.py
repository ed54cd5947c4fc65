"""Turtle from columns: each function gives an expression whose values are Turtle terms."""

from collections.abc import Iterator, Mapping

import polars as pl

from framekg.rdf.namespaces import PLAIN_NAME, PREFIXES, slug

_ESCAPES = {chr(code): f"\\u{code:04X}" for code in [*range(32), 127]} | {"\\": "\\\\", '"': '\\"'}
_ROWS_A_PIECE = 50_000


def header(base: str) -> str:
    prefixes = {"": base, **PREFIXES}
    return "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in prefixes.items())


def slugs(words: pl.Series) -> pl.Series:
    odd = words.filter(words.str.contains("[^a-z]")).unique()
    return words.replace(odd, [slug(word) for word in odd]) if len(odd) else words


def named(prefix: str, name: pl.Expr, namespace: str | None = None) -> pl.Expr:
    whole = "<" + pl.lit(namespace or PREFIXES[prefix]) + name + ">"
    return pl.when(name.str.contains(PLAIN_NAME)).then(prefix + ":" + name).otherwise(whole)


def iri(whole: pl.Expr, prefix: str | None = None) -> pl.Expr:
    return named(prefix, whole.str.strip_prefix(PREFIXES[prefix])) if prefix else "<" + whole + ">"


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


def several(terms: pl.Expr) -> pl.Expr:
    """A list of terms as the objects of one predicate."""
    return terms.list.join(", ").replace("", None)


def describe(
    rows: pl.DataFrame, subject: pl.Expr, properties: Mapping[str, pl.Expr | str]
) -> Iterator[str]:
    """A block for each row. The first property must have a value; a later null is left out."""
    cells = [subject]
    for number, (predicate, value) in enumerate(properties.items()):
        lead = f" ;\n    {predicate} " if number else f" {predicate} "
        cells.append(
            pl.lit(lead + value) if isinstance(value, str) else lead + value.cast(pl.String)
        )
    block = pl.concat_str(pl.lit("\n"), *cells, pl.lit(" .\n"), ignore_nulls=True)
    for piece in rows.iter_slices(_ROWS_A_PIECE):
        yield piece.with_columns(block=block).select(pl.col("block").str.join("")).item()
