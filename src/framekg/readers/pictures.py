"""Tag tables to shards of pictures, each picture a comma-separated set of decoded tags."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice
from urllib.parse import unquote

import numpy as np
import polars as pl
from numpy.typing import NDArray

from framekg.lexicon.packaged import scan
from framekg.readers.plain import COLOUR, MARKUP
from framekg.readers.shards import Shard
from framekg.readers.tables import SEVERAL, Row, Table

MAX_TAGS = 1_000  # Flickr allows 75
PICTURES_A_SHARD = 25_000
_PAIRS_A_SHARD = 20_000_000
TAG_COLUMNS = ("tags", "user_tags", "usertags", "keywords", "hashtags", "labels", "tag")
OWNER_COLUMNS = ("user", "owner", "user_id", "owner_id", "user_nsid", "userid", "uid", "username")
YFCC_COLUMNS = {23: (1, 8), 25: (3, 10)}  # owner and tags, by the number of columns
_PICTURE = re.compile(r"(photo|picture|pic|image|img|video|media|file)(_?(id|name|url))?")


@cache
def _terms() -> pl.Series:
    terms = scan("forms").filter(pl.col("form").str.contains(" "), pos="n")
    return terms.select(pl.col("form").implode()).collect().to_series()


class Uploads:
    """The owners' tag sets met so far, at eight bytes each."""

    def __init__(self) -> None:
        self._runs: list[NDArray[np.uint64]] = []

    def first_seen(self, hashes: pl.Series) -> NDArray[np.bool_]:
        values, new = hashes.to_numpy(), hashes.is_first_distinct().to_numpy().copy()
        for run in self._runs:
            new &= run[np.searchsorted(run, values).clip(max=len(run) - 1)] != values
        run = np.sort(values[new])
        # Merging runs of like size keeps both their number and the work of merging small.
        while self._runs and len(self._runs[-1]) <= len(run):
            run = np.sort(np.concatenate([self._runs.pop(), run]), kind="stable")
        self._runs += [run] * bool(len(run))
        return new


def _tag_sets(batch: list[Row], listed: bool) -> pl.DataFrame:
    pictures = pl.DataFrame(
        {
            "line": [line for line, _ in batch],
            "owner": [row[0] for _, row in batch],
            "tags": [row[1] for _, row in batch],
        }
    )
    cell = pl.col("tags").str.replace_all(SEVERAL, ",", literal=True)
    cell = cell.str.replace_all(f"{COLOUR.pattern}|{MARKUP.pattern}", "")
    if not listed:  # a row with no other separator is parted by its spaces, unless it is one term
        whole = cell.str.contains("[,;|]") | cell.str.strip_chars().str.to_lowercase().is_in(
            _terms()
        )
        cell = (
            pl.when(whole)
            .then(cell.str.replace_all("[;|]", ","))
            .otherwise(cell.str.replace_all(r"\s+", ","))
        )
    tags = pictures.select("line", tag=cell.str.extract_all("[^,]+"))
    tags = tags.explode("tag").with_columns(pl.col("tag").str.replace_all("[+_]", " "))
    escaped = tags.filter(pl.col("tag").str.contains("%", literal=True))["tag"].unique()
    tag = pl.col("tag").replace({one: unquote(one) for one in escaped} or {"": ""})
    tag = tag.str.to_lowercase().str.replace_all(r"[\s,]+", " ").str.strip_chars(" #[]'\"")
    sets = tags.with_columns(tag).filter(pl.col("tag") != "").group_by("line").agg("tag")
    return pictures.join(sets, on="line", how="left", maintain_order="left").select(
        "line", pl.col("owner").str.strip_chars(), tags=pl.col("tag").list.unique().list.sort()
    )


def _one_row_a_picture(table: Table, owner: int | None, tags: int) -> Iterator[Row]:
    others = [at for at in range(len(table.columns)) if at not in (owner, tags)]
    if table.columns[tags] != "tag" or not others:
        yield from table.cells(owner, tags)
        return
    named = [at for at in others if _PICTURE.fullmatch(table.columns[at])]
    ids = named or [at for at in others if table.columns[at] == "id" or len(others) == 1]
    if not ids:
        raise table.source.error("cannot tell which column names the picture. Call it photo_id.")
    pictures: dict[str, tuple[int, str, list[str]]] = {}  # the rows of one may lie anywhere
    for line, (user, tag, picture) in table.cells(owner, tags, ids[0]):
        pictures.setdefault(picture.strip(), (line, user, []))[2].append(tag)
    yield from ((line, [user, ",".join(own) + ","]) for line, user, own in pictures.values())


def shards(
    table: Table, owner: int | None, tags: int, uploads: Uploads, skipped: Counter[str]
) -> Iterator[Shard]:
    rows = _one_row_a_picture(table, owner, tags)
    listed = len(table.columns) in YFCC_COLUMNS
    while batch := list(islice(rows, PICTURES_A_SHARD)):
        pictures = _tag_sets(batch, listed)
        size = pl.col("tags").list.len().cast(pl.Int64)
        for line in pictures.filter(size > MAX_TAGS)["line"]:
            raise table.source.error(f"a picture has over {MAX_TAGS:,} tags. Check the row.", line)
        skipped["pictures without tags"] += pictures["tags"].null_count()
        pictures = pictures.drop_nulls().with_columns(set=pl.col("tags").list.join(","))
        owned = (pictures["owner"] != "").to_numpy()
        keep = ~owned
        keep[owned] = uploads.first_seen(pictures.filter(owned)["owner", "set"].hash_rows())
        skipped["pictures whose owner used the same tags before"] += int((~keep).sum())
        parts = pictures.filter(keep).with_columns(part=(size**2).cum_sum() // _PAIRS_A_SHARD)
        for part in parts.partition_by("part"):
            yield Shard(
                "tags", "visual", table.source.name, part["set"].to_list(), part["line"].to_list()
            )
