"""Tidying and checking the cells of a user's table."""

from collections.abc import Mapping, Sequence

import polars as pl

from framekg.errors import InputError

LINE = "Line"  # a row's place in its file; no column that is read has a capital


def tidy_word(column: str) -> pl.Expr:
    text = pl.col(column).cast(pl.String).fill_null("").str.normalize("NFC")
    return text.str.to_lowercase().str.replace_all(r"\s+", " ").str.strip_chars()


def one_of(
    column: str, allowed: Sequence[str], *, or_empty: pl.Expr | bool = False
) -> dict[tuple[str, str], pl.Expr]:
    holds = pl.col(column).is_in(allowed) | ((pl.col(column) == "") & or_empty)
    return {(column, f"one of {', '.join(allowed)}"): holds}


def require(rows: pl.DataFrame, where: str, rules: Mapping[tuple[str, str], pl.Expr]) -> None:
    """Refuse the first row that breaks a rule, given as {(column, what is expected): test}."""
    for (column, expected), holds in rules.items():
        for row in rows.filter(~holds.fill_null(False)).head(1).iter_rows(named=True):
            raise InputError(
                f"{where}, line {row[LINE]}: {column} is {str(row[column])[:60]!r}, "
                f"but must be {expected}."
            )
