"""Counts that were made before: a counts file, or a data frame with its columns."""

import polars as pl

from framekg import schema
from framekg.errors import InputError
from framekg.readers.cells import LINE, one_of, require, tidy_word
from framekg.readers.tables import Table, named_columns, scan_parquet
from framekg.schema import MAX_WORD

REQUIRED = ("verb", "noun", "slot", "count")
MAX_COUNT = 10**12


def _is_word(column: str, shortest: int = 1) -> pl.Expr:
    fits = pl.col(column).str.len_chars().is_between(shortest, MAX_WORD)
    return fits & ~pl.col(column).str.contains(r"\p{Cc}")  # no XML format could hold these


def checked(rows: pl.DataFrame, where: str) -> pl.DataFrame:
    """A user's counts with the columns and types of ours."""
    if missing := set(REQUIRED) - set(rows.columns):
        raise InputError(f"{where} has no column named {', '.join(sorted(missing))}.")
    if LINE not in rows.columns:
        rows = rows.with_row_index(LINE, 1)
    by_slot = pl.when(tidy_word("slot") == "none").then(pl.lit("visual")).otherwise(pl.lit("text"))
    defaults = {"modality": by_slot, "preposition": pl.lit("")}
    rows = rows.with_columns(**{k: v for k, v in defaults.items() if k not in rows.columns})
    rows = rows.with_columns(*map(tidy_word, schema.PAIR_KEYS), pl.col("count").cast(pl.String))
    # "1.000" may be one or a thousand, so only one or two zeros count as decimals.
    written = pl.col("count").str.extract(r"^\+?(\d+(?:[.,]00?)?|\d(?:[.,]\d+)?[eE]\+?\d+)$")
    value = written.str.replace(",", ".").cast(pl.Float64, strict=False)
    number = pl.when(value == value.round()).then(value).cast(pl.Int64, strict=False)
    word = f"a word of 1 to {MAX_WORD} printable characters"
    require(
        rows,
        where,
        {
            **one_of("modality", schema.SOURCE_MODALITIES),
            **one_of("slot", schema.SLOTS),
            ("verb", word): _is_word("verb"),
            ("noun", word): _is_word("noun"),
            ("preposition", f"empty or {word}"): _is_word("preposition", 0),
            ("preposition", "empty unless the slot is indirect"): (pl.col("preposition") == "")
            | (pl.col("slot") == "indirect"),
            ("count", f"a whole number up to {MAX_COUNT}, without separators"): number <= MAX_COUNT,
        },
    )
    return rows.select(*schema.PAIR_KEYS, count=number)


def read(table: Table) -> pl.DataFrame:
    if table.format == "Parquet":
        version = scan_parquet(table.source)[1].get(schema.COUNTS_FORMAT_KEY, "1")
        if not version.isdecimal() or int(version) > schema.COUNTS_FORMAT:
            raise table.source.error(
                f"these counts are of format {version}, and this framekg reads up to "
                f"{schema.COUNTS_FORMAT}. Upgrade framekg."
            )
    optional = [name for name in schema.COUNTS if name not in REQUIRED]
    return checked(named_columns(table, REQUIRED, optional), table.source.name)
