"""The counts table: adding up and writing."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from framekg import schema
from framekg.errors import InputError
from framekg.files import PathLike, replacing
from framekg.resources import DATA
from framekg.spreadsheet import write_table

ENGLISH = DATA / "english.parquet"


def add_up(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
    parts = [schema.empty(schema.COUNTS), *(schema.conformed(one, schema.COUNTS) for one in tables)]
    return pl.concat(parts).group_by(schema.PAIR_KEYS).agg(pl.col("count").sum())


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
        write_table(counts, Path(path))
        return
    with replacing(path) as part:
        counts.write_parquet(
            part,
            compression_level=level,
            metadata={schema.COUNTS_FORMAT_KEY: str(schema.COUNTS_FORMAT)},
        )
