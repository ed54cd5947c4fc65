"""People's ratings, from files: plausibility, and concreteness."""

import polars as pl
from polars import col

from framekg.errors import InputError
from framekg.files import PathLike
from framekg.readers import cells
from framekg.readers.formats import read_columns
from framekg.scoring import checked

_CONCRETENESS_COLUMNS = ("conc", "conc.m", "concreteness")
PAPER_VERBS = 25


def _number(column: str) -> pl.Expr:
    return (
        col(column)
        .str.replace(",", ".", literal=True)
        .cast(pl.Float64, strict=False)
        .fill_nan(None)
    )


def ratings(path: PathLike) -> pl.DataFrame:
    """verb, slot, preposition, noun and rating, from a table such as SP-10K's."""
    rows = read_columns(path, ["verb", "slot", "noun", "rating"], ["preposition"])
    cells.require(rows, str(path), {("rating", "a number"): _number("rating").is_not_null()})
    return checked(rows, str(path)).with_columns(rows.select(_number("rating")))


def concreteness(path: PathLike) -> pl.DataFrame:
    """verb and `concrete`. The paper's threshold is 400 on the MRC scale of 100 to 700; it is put
    at the middle of a scale of 1 to 7, or of 1 to 5, too."""
    rows = read_columns(path, ["word"], _CONCRETENESS_COLUMNS)
    column = next((name for name in _CONCRETENESS_COLUMNS if name in rows.columns), None)
    if column is None:
        raise InputError(f"{path} has no column named {' or '.join(_CONCRETENESS_COLUMNS)}.")
    cells.require(
        rows,
        str(path),
        {(column, "a number, or empty"): _number(column).is_not_null() | (col(column) == "")},
    )
    rated = rows.select(verb=cells.tidy_word("word"), value=_number(column)).filter(
        col("value") > 0
    )
    highest = col("value").max()
    middle = pl.when(highest > 7).then(400).when(highest > 5).then(4).otherwise(3)
    return (
        rated.group_by("verb")
        .agg(col("value").mean())
        .select("verb", concrete=col("value") >= middle)
    )


def paper_sample(verbs: pl.DataFrame) -> pl.DataFrame:
    """25 concrete and 25 abstract verbs, the same ones on every run."""
    shuffled = verbs.sort("verb").sample(fraction=1, shuffle=True, seed=0)
    return shuffled.filter(pl.int_range(pl.len()).over("concrete") < PAPER_VERBS).sort("verb")
