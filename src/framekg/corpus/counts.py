"""The counts table: its columns, adding up, reading and writing."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import polars as pl

from framekg.errors import InputError
from framekg.files import PathLike, replacing
from framekg.resources import DATA
from framekg.spreadsheet import write_table

FORMAT = 1
FORMAT_KEY = "framekg_counts_format"
KEYS = ["modality", "verb", "noun", "slot", "preposition"]
SCHEMA = pl.Schema({**dict.fromkeys(KEYS, pl.String()), "count": pl.Int64()})
MODALITIES = ("text", "visual")
SLOTS = ("subject", "object", "indirect", "none")
ENGLISH = DATA / "english.parquet"
LINE = "Line"  # a row's place in its file; no column that is read has a capital
MAX_COUNT = 10**12
MAX_WORD = 200


def add_up(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
    parts = [SCHEMA.to_frame(), *(table.select(SCHEMA.names()).cast(SCHEMA) for table in tables)]
    return pl.concat(parts).group_by(KEYS).agg(pl.col("count").sum())


def english() -> pl.LazyFrame:
    """The packaged counts."""
    return pl.scan_parquet(ENGLISH, glob=False)


def tidy_word(column: str) -> pl.Expr:
    text = pl.col(column).cast(pl.String).fill_null("").str.normalize("NFC")
    return text.str.to_lowercase().str.replace_all(r"\s+", " ").str.strip_chars()


def one_of(column: str, allowed: Sequence[str]) -> dict[tuple[str, str], pl.Expr]:
    return {(column, f"one of {', '.join(allowed)}"): pl.col(column).is_in(allowed)}


def require(rows: pl.DataFrame, where: str, rules: Mapping[tuple[str, str], pl.Expr]) -> None:
    """Refuse the first row that breaks a rule, given as {(column, what is expected): test}."""
    for (column, expected), holds in rules.items():
        for row in rows.filter(~holds.fill_null(False)).head(1).iter_rows(named=True):
            raise InputError(
                f"{where}, line {row[LINE]}: {column} is {str(row[column])[:60]!r}, "
                f"but must be {expected}."
            )


def _is_word(column: str, shortest: int = 1) -> pl.Expr:
    fits = pl.col(column).str.len_chars().is_between(shortest, MAX_WORD)
    return fits & ~pl.col(column).str.contains(r"\p{Cc}")  # no XML format could hold these


def checked(rows: pl.DataFrame, where: str) -> pl.DataFrame:
    """A user's counts with the columns and types of ours."""
    if missing := {"verb", "noun", "slot", "count"} - set(rows.columns):
        raise InputError(f"{where} has no column named {', '.join(sorted(missing))}.")
    if LINE not in rows.columns:
        rows = rows.with_row_index(LINE, 1)
    by_slot = pl.when(tidy_word("slot") == "none").then(pl.lit("visual")).otherwise(pl.lit("text"))
    defaults = {"modality": by_slot, "preposition": pl.lit("")}
    rows = rows.with_columns(**{k: v for k, v in defaults.items() if k not in rows.columns})
    rows = rows.with_columns(*map(tidy_word, KEYS), pl.col("count").cast(pl.String))
    # "1.000" may be one or a thousand, so only one or two zeros count as decimals.
    written = pl.col("count").str.extract(r"^\+?(\d+(?:[.,]00?)?|\d(?:[.,]\d+)?[eE]\+?\d+)$")
    value = written.str.replace(",", ".").cast(pl.Float64, strict=False)
    number = pl.when(value == value.round()).then(value).cast(pl.Int64, strict=False)
    word = f"a word of 1 to {MAX_WORD} printable characters"
    require(
        rows,
        where,
        {
            **one_of("modality", MODALITIES),
            **one_of("slot", SLOTS),
            ("verb", word): _is_word("verb"),
            ("noun", word): _is_word("noun"),
            ("preposition", f"empty or {word}"): _is_word("preposition", 0),
            ("preposition", "empty unless the slot is indirect"): (pl.col("preposition") == "")
            | (pl.col("slot") == "indirect"),
            ("count", f"a whole number up to {MAX_COUNT}, without separators"): number <= MAX_COUNT,
        },
    )
    return rows.select(*KEYS, count=number)


def check_target(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    target = Path(path).resolve()
    if target.exists() and any(target.is_relative_to(Path(given).resolve()) for given in inputs):
        raise InputError(
            f"{path} would be both read and replaced. Move it, or give -o another file."
        )
    if Path(path).suffix.lower() not in (".parquet", ".csv", ".tsv"):
        raise InputError(f"Cannot tell the format of {path}. End it in .parquet, .csv or .tsv.")


def write(counts: pl.DataFrame, path: PathLike, *, level: int = 3) -> None:
    """Write Parquet, CSV or TSV, by the file's ending."""
    check_target(path)
    if Path(path).suffix.lower() != ".parquet":
        write_table(counts, Path(path))
        return
    with replacing(path) as part:
        counts.write_parquet(part, compression_level=level, metadata={FORMAT_KEY: str(FORMAT)})
