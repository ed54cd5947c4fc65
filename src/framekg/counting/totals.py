"""The counts table: adding up and writing."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from framekg import schema
from framekg.errors import InputError
from framekg.files import PathLike, replacing
from framekg.lexicon.spelling import respelt
from framekg.resources import DATA
from framekg.spreadsheet import write_tables

KEYS = [*schema.PAIR_KEYS, *schema.LABEL_KEYS]
ENGLISH = DATA / "english.parquet"


def add_up(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """The columns of labels are left out until a table has them, which spares bare pairs time."""
    parts = [schema.empty(schema.PAIRS), *tables]
    if not any("frame" in part.columns for part in parts):
        rows = pl.concat(schema.conformed(part, schema.PAIRS) for part in parts)
        return rows.group_by(schema.PAIR_KEYS).agg(pl.col("count").sum())
    rows = pl.concat(schema.conformed(schema.with_labels(part), schema.COUNTS) for part in parts)
    # Rounding gives the same sum in any order.
    summed = rows.group_by(KEYS).agg(pl.col("count").sum(), pl.col("expected").sum().round(2))
    return schema.conformed(summed, schema.COUNTS)


def finished(added: pl.DataFrame) -> pl.DataFrame:
    """In order, and with every column."""
    return schema.with_labels(added.sort(key for key in KEYS if key in added.columns))


def respelt_english() -> pl.DataFrame:
    """The packaged pairs, with each word's spellings added up."""
    rows = english().collect()
    return schema.bare_pairs(rows.with_columns(respelt(rows["verb"]), respelt(rows["noun"])))


def english() -> pl.LazyFrame:
    """The packaged counts."""
    return pl.scan_parquet(ENGLISH, glob=False)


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
        write_tables([counts], Path(path))
        return
    with replacing(path) as part:
        counts.write_parquet(
            part,
            compression_level=level,
            metadata={schema.COUNTS_FORMAT_KEY: str(schema.COUNTS_FORMAT)},
        )
