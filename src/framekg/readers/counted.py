"""Counts that were made before: a counts file, or a data frame with its columns."""

import polars as pl

from framekg import schema
from framekg.errors import InputError
from framekg.lexicon import packaged
from framekg.lexicon.spelling import respelt
from framekg.readers.cells import LINE, one_of, require, tidy_word
from framekg.readers.tables import Table, named_columns
from framekg.schema import MAX_WORD

REQUIRED = ("verb", "noun", "slot", "count")
MAX_COUNT = 10**12
_WORD = f"a word of 1 to {MAX_WORD} printable characters"


def _is_word(column: str, shortest: int = 1) -> pl.Expr:
    fits = pl.col(column).str.len_chars().is_between(shortest, MAX_WORD)
    return fits & ~pl.col(column).str.contains(r"\p{Cc}")  # no XML format could hold these


def _named(column: str, names: pl.Series) -> pl.Expr:
    """As FrameNet spells it; null for what it lacks."""
    spelt = {name.lower(): name for name in ["", *names]}
    return tidy_word(column).str.replace_all(" ", "_").replace_strict(spelt, default=None)


def frame_name() -> pl.Expr:
    return _named("frame", packaged.table("frames")["frame"])


def _labels(rows: pl.DataFrame, where: str) -> pl.DataFrame:
    """Check the columns that format 2 added. `count` is a number already."""
    given = (
        pl.col("expected").cast(pl.String).fill_null("")
        if "expected" in rows.columns
        else pl.lit("")
    )
    expected = given.str.replace(",", ".").cast(pl.Float64, strict=False)
    rows = schema.with_labels(rows.with_columns(expected=given)).with_columns(
        *map(tidy_word, ("kind", "filler")), pl.col("pattern").fill_null("").str.strip_chars()
    )
    elements = packaged.table("elements").select(name=pl.format("{}.{}", "frame", "element"))
    both = pl.format("{}.{}", frame_name(), tidy_word("element")).alias("name")
    spelt = (
        rows.select(both)
        .select(_named("name", elements["name"]).str.extract(r"\.(.*)"))
        .to_series()
    )
    element = pl.when(tidy_word("element") == "").then(pl.lit("")).otherwise(spelt)
    pair = pl.col("noun") != ""
    require(
        rows,
        where,
        {
            ("frame", "empty or a FrameNet 1.7 frame"): frame_name().is_not_null(),
            ("element", "empty or an element of the row's frame"): element.is_not_null(),
            **one_of("kind", (*schema.KINDS, schema.USE), or_empty=True),
            ("noun", "a word, in a row without labels"): pair
            | (frame_name() != "")
            | (pl.col("kind") != ""),
            ("filler", f"empty or {_WORD}"): _is_word("filler", 0),
            ("pattern", "one line of text"): ~pl.col("pattern").str.contains(r"\p{Cc}"),
            ("expected", "empty or a number from 0 to the count"): (pl.col("expected") == "")
            | expected.is_between(0, pl.col("count")),
        },
    )
    certain = pl.col("count") * (frame_name() != "")
    return rows.with_columns(
        frame=frame_name(), element=element, expected=pl.coalesce(expected, certain)
    )


def checked(rows: pl.DataFrame, where: str) -> pl.DataFrame:
    """A user's counts with the columns and types of ours. With `frame` and `element` they are of
    format 2."""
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
    labelled = {"frame", "element"} <= set(rows.columns)
    no_pair = (pl.col("noun") == "") & labelled
    require(
        rows,
        where,
        {
            **one_of("modality", schema.SOURCE_MODALITIES),
            **one_of("slot", schema.SLOTS, or_empty=no_pair),
            ("verb", _WORD): _is_word("verb"),
            ("noun", _WORD): _is_word("noun") | no_pair,
            ("preposition", f"empty or {_WORD}"): _is_word("preposition", 0),
            ("preposition", "empty unless the slot is indirect"): (pl.col("preposition") == "")
            | (pl.col("slot") == "indirect"),
            ("count", f"a whole number up to {MAX_COUNT}, without separators"): number <= MAX_COUNT,
        },
    )
    rows = rows.with_columns(respelt(rows["verb"]), respelt(rows["noun"]), count=number)
    return (
        schema.conformed(_labels(rows, where), schema.COUNTS)
        if labelled
        else rows.select(*schema.PAIRS)
    )


def read(table: Table) -> pl.DataFrame:
    if table.metadata:
        version = table.metadata.get(schema.COUNTS_FORMAT_KEY, "1")
        if not version.isdecimal() or int(version) > schema.COUNTS_FORMAT:
            raise table.source.error(
                f"these counts are of format {version}, and this framekg reads up to "
                f"{schema.COUNTS_FORMAT}. Upgrade framekg."
            )
    optional = [name for name in schema.COUNTS if name not in REQUIRED]
    return checked(named_columns(table, REQUIRED, optional), table.source.name)
