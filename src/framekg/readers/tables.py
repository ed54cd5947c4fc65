"""A table of any format, as rows of text cells with their line numbers."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import polars as pl

from framekg.readers.cells import LINE
from framekg.readers.sources import Source
from framekg.spreadsheet import unguard

Row = tuple[int, Sequence[str]]
SEVERAL = "\x1e"  # stands between the values of a list in one cell


@lru_cache(4096)
def heading(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().lower())


class Wanted(NamedTuple):
    """What the reader of a table is looking for."""

    names: Collection[str]  # a header is known by any of them
    column: str | None = None  # the user's choice
    surely: bool = False  # a table is expected, whatever the file's ending


@dataclass
class Table:
    source: Source
    format: str
    columns: list[str]  # lower-case; numbers from "1" where there is no header
    rows: Callable[[], Iterator[Row]]
    has_header: bool = True
    titles: int = 0  # lines above the header or the first row
    separator: str = ""
    text: int | None = None  # the column that a known layout has its text in
    visual: bool = False  # the layout is one of captions
    frame: pl.LazyFrame | None = None  # the same rows, where the format gives them so
    metadata: Mapping[str, str] = field(default_factory=dict)

    def sample(self, column: int) -> list[str]:
        return [row[column] for _, row in islice(self.rows(), 200) if column < len(row)]

    def cells(self, *columns: int | None) -> Iterator[Row]:
        """Only these columns; an absent one gives empty cells."""
        width = len(self.columns)
        needed = max(column for column in columns if column is not None) + 1
        for line, row in self.rows():
            if len(row) > width and any(cell.strip() for cell in row[width:]):
                if self.separator and (needed < width or len(columns) > 2):
                    raise self.source.error(
                        f"{len(row)} cells where {width} are expected. "
                        "Put quotes around cells that hold the separator.",
                        line,
                    )
                # Unquoted separators in a last column of text or tags belong to it.
                row = [
                    *row[: width - 1],
                    self.separator.join(row[width - 1 : None if self.separator else width]),
                ]
            elif len(row) < needed:
                if self.separator and (len(row) < width - 1 or len(row) == 1):
                    raise self.source.error(
                        f"{len(row)} cells where {width} are expected. Mend or remove it.", line
                    )
                row = [*row, *[""] * width]  # editors trim the separator before an empty last cell
            yield line, ["" if column is None else row[column] for column in columns]

    def named(self, names: Collection[str]) -> list[int]:
        """The columns whose path ends in one of these names, and of those the least deep."""
        found = [
            at
            for name in names
            for at, column in enumerate(self.columns)
            if f".{column}".endswith(f".{name}")
        ]
        least = min((self.columns[at].count(".") for at in found), default=0)
        return [at for at in found if self.columns[at].count(".") == least]

    def find(self, names: Collection[str]) -> int | None:
        return next(iter(self.named(names)), None)


def named_columns(
    table: Table, required: Sequence[str], optional: Sequence[str] | None
) -> pl.DataFrame:
    """These columns as trimmed text, with `LINE`. An absent optional one is left out; None asks
    for every column."""
    if missing := [name for name in required if name not in table.columns]:
        raise table.source.error(
            f"no column named {', '.join(missing)}. The header must name {', '.join(required)}."
        )
    wanted = table.columns if optional is None else (*required, *optional)
    names = [name for name in wanted if name in table.columns and name]
    if twice := [name for name in names if table.columns.count(name) > 1]:
        raise table.source.error(f"two columns are named {twice[0]}. Rename or remove one.")
    if table.frame is not None:
        try:
            frame = table.frame.select(pl.col(names).cast(pl.String)).collect()
        except (pl.exceptions.PolarsError, OSError) as error:
            raise table.source.error(f"its columns cannot be read ({error}).") from error
        frame = frame.with_row_index(LINE, 1).cast({LINE: pl.Int64})
    else:
        rows = table.cells(*map(table.columns.index, names), None)
        schema = {LINE: pl.Int64(), **dict.fromkeys(names, pl.String())}
        frame = pl.DataFrame(
            ((line, *map(unguard, row[:-1])) for line, row in rows), schema, orient="row"
        )
    return frame.with_columns(pl.col(names).fill_null("").str.strip_chars())
