"""The packaged lexicon tables. `scripts/build_lexicon.py` writes them and lists their columns."""

from functools import cache

import polars as pl

from framekg.resources import DATA


def scan(name: str) -> pl.LazyFrame:
    return pl.scan_parquet(DATA / "lexicon" / f"{name}.parquet", glob=False)


@cache
def table(name: str) -> pl.DataFrame:
    return scan(name).collect()
