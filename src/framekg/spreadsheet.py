"""CSV and TSV in which users' text stays text when a spreadsheet opens it."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from framekg.files import replacing

if TYPE_CHECKING:
    import polars as pl

# A leading apostrophe marks a cell as text. Cells that have one get another, to read back as is.
_FORMULA_STARTS = "=+-@\t\r'"


def unguard(cell: str) -> str:
    return cell[1:] if len(cell) > 1 and cell[0] == "'" and cell[1] in _FORMULA_STARTS else cell


def _guard_table(table: "pl.DataFrame") -> "pl.DataFrame":
    import polars as pl

    lists = pl.col(pl.List(pl.String)).list.join(", ")
    texts = pl.col(pl.String)
    guarded = texts.str.replace(f"^([{_FORMULA_STARTS.replace('-', '')}-])", "'$1")
    return table.with_columns(lists).with_columns(guarded.replace("", None))


def as_text(tables: Iterable["pl.DataFrame"], separator: str) -> Iterator[str]:
    """One header, and the rows of all the tables, in pieces."""
    pieces = (
        piece for one in tables for piece in (one.iter_slices(200_000) if one.height else [one])
    )
    for number, piece in enumerate(pieces):
        yield _guard_table(piece).write_csv(separator=separator, include_header=not number)


def write_tables(tables: Iterable["pl.DataFrame"], path: Path) -> None:
    """TSV if the file ends so, and else CSV."""
    with replacing(path) as part, part.open("w", encoding="utf-8", newline="") as file:
        file.writelines(as_text(tables, "\t" if path.suffix.lower() == ".tsv" else ","))


def _cell(value: object) -> object:
    text = ", ".join(value) if isinstance(value, list) else value
    if isinstance(text, bool):
        return str(text).lower()
    return "'" + text if isinstance(text, str) and text and text[0] in _FORMULA_STARTS else text


def delimited(columns: Sequence[str], rows: Iterable[Sequence[object]], separator: str) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    writer.writerows(map(_cell, row) for row in rows)
    return text.getvalue()
