"""CSV, TSV, JSON Lines, JSON and Parquet as rows of text cells with their line numbers."""

import csv
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice

import polars as pl

from framekg.files import PathLike
from framekg.readers.cells import LINE
from framekg.readers.delimited import Layout, Row, filled, find_layout, heading, split
from framekg.readers.sources import Source, single
from framekg.spreadsheet import unguard


@dataclass
class Table:
    source: Source
    format: str
    columns: list[str]  # lower-case; numbers from "1" where there is no header
    rows: Callable[[], Iterator[Row]]
    has_header: bool = True
    titles: int = 0  # lines above the header or the first row
    separator: str = ""

    def sample(self, column: int) -> list[str]:
        return [row[column] for _, row in islice(self.rows(), 200) if row[column : column + 1]]

    def cells(self, *columns: int | None) -> Iterator[Row]:
        """Only these columns; an absent one gives empty cells."""
        width = len(self.columns)
        needed = max(column for column in columns if column is not None) + 1
        for line, row in self.rows():
            if len(row) > width and any(cell.strip() for cell in row[width:]):
                if needed < width or len(columns) > 2:
                    raise self.source.error(
                        f"{len(row)} cells where {width} are expected. "
                        "Put quotes around cells that hold the separator.",
                        line,
                    )
                # Unquoted separators in a last column of text or tags belong to it.
                row = [*row[: width - 1], self.separator.join(row[width - 1 :])]
            elif len(row) < needed:
                if len(row) < width - 1 or len(row) == 1:
                    raise self.source.error(
                        f"{len(row)} cells where {width} are expected. Mend or remove it.", line
                    )
                row = [*row, ""]  # editors trim the separator before an empty last cell
            yield line, ["" if column is None else row[column] for column in columns]

    def find(self, names: Collection[str]) -> int | None:
        return next((self.columns.index(name) for name in names if name in self.columns), None)


def _delimited(source: Source, layout: Layout) -> Table:
    def rows() -> Iterator[Row]:
        try:
            for line, row in filled(split(source.lines(), layout.separator, layout.quoted)):
                if line >= layout.first_line:
                    yield line, row
        except csv.Error as error:
            problem, line = error.args
            raise source.error(f"a quote is not closed properly ({problem}).", line) from None

    name = "TSV" if layout.separator == "\t" else "CSV"
    return Table(
        source, name, layout.columns, rows, layout.has_header, layout.titles, layout.separator
    )


def _text(value: object) -> str:
    if isinstance(value, list):
        return ",\n".join(map(_text, value))
    # JSON can spell half of a surrogate pair, which no later step could store.
    return "" if value is None else str(value).encode(errors="replace").decode()


def _objects(
    source: Source, name: str, objects: Callable[[], Iterable[tuple[int, object]]]
) -> Table:
    def records() -> Iterator[tuple[int, dict[str, object]]]:
        for line, record in objects():
            if isinstance(record, str):
                record = {"text": record}
            if not isinstance(record, dict):
                raise source.error('expected an object such as {"text": "..."}.', line)
            yield line, {heading(key): value for key, value in record.items()}

    columns = list(dict.fromkeys(key for _, record in islice(records(), 1000) for key in record))

    def rows() -> Iterator[Row]:
        return ((line, [_text(record.get(key)) for key in columns]) for line, record in records())

    return Table(source, name, columns, rows)


def _json(source: Source, text: str, line: int | None = None) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise source.error(f"broken JSON ({error.msg}). Mend it.", line or error.lineno) from None
    except (RecursionError, ValueError):
        raise source.error("the JSON is nested too deeply or has a huge number.", line) from None


def _json_table(source: Source) -> Table:
    first, _, rest = source.head.strip().partition("\n")
    one_a_line = first.rstrip().endswith("}") and rest.lstrip().startswith("{")
    if one_a_line or source.ending in (".jsonl", ".ndjson"):

        def lines() -> Iterator[tuple[int, object]]:
            numbered = enumerate(source.lines(), 1)
            return ((line, _json(source, text, line)) for line, text in numbered if text.strip())

        return _objects(source, "JSON Lines", lines)
    whole = _json(source, source.whole().decode(source.encoding, errors="replace"))
    coco = isinstance(whole, dict) and isinstance(whole.get("annotations"), list)
    listed = whole["annotations"] if isinstance(whole, dict) and coco else whole
    records = listed if isinstance(listed, list) else [listed]
    return _objects(source, "COCO JSON" if coco else "JSON", lambda: enumerate(records, 1))


def scan_parquet(source: Source) -> tuple[pl.LazyFrame, dict[str, str]]:
    """The table with its columns in lower case, and the file's metadata."""
    on_disk = source.member is None and source.label.lower().endswith(".parquet")
    content = source.path if on_disk else source.whole()
    try:
        frame = pl.scan_parquet(content, glob=False)
        names = {name: heading(name) for name in frame.collect_schema()}
        return frame.rename(names), pl.read_parquet_metadata(content)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise source.error("the Parquet file is damaged. Write or copy it again.") from error


def _parquet(source: Source) -> Table:
    frame, _ = scan_parquet(source)

    def rows() -> Iterator[Row]:
        try:
            batches = frame.collect_batches(chunk_size=10_000)
            records = (row for batch in batches for row in batch.iter_rows())
            yield from ((line, [*map(_text, row)]) for line, row in enumerate(records, 1))
        except (pl.exceptions.PolarsError, OSError) as error:
            raise source.error("the Parquet file is damaged. Write or copy it again.") from error

    return Table(source, "Parquet", frame.collect_schema().names(), rows)


def open_table(source: Source, names: Collection[str], *, surely: bool = False) -> Table | None:
    """The file as a table, or None if it is not one. A header is known by any of `names`.

    With `surely`, a table is expected, and weaker signs of one are enough.
    """
    if source.start(4) == b"PAR1":
        return _parquet(source)
    if source.ending in (".json", ".jsonl", ".ndjson") or re.match(
        r'\s*(\[\s*)?{\s*"', source.head
    ):
        return _json_table(source)
    layout = find_layout(source, names, surely)
    return _delimited(source, layout) if layout else None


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
    if table.format == "Parquet":
        try:
            frame = scan_parquet(table.source)[0].select(pl.col(names).cast(pl.String)).collect()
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


def read_columns(
    path: PathLike, required: Sequence[str], optional: Sequence[str] | None = ()
) -> pl.DataFrame:
    """Named columns of a table in any of the formats, as text, with each row's `LINE`."""
    with ExitStack() as stack:
        source = single(path, stack)
        table = open_table(source, [*required, *(optional or ())], surely=True)
        if table is None:
            raise source.error(f"expected a table whose header names {', '.join(required)}.")
        return named_columns(table, required, optional)


def read_words(path: PathLike) -> list[str]:
    """A file with one word on each line."""
    with ExitStack() as stack:
        lines = [line.strip().strip('",;').lower() for line in single(path, stack).lines()]
    return [" ".join(line.split()) for line in lines if line and not line.startswith("#")]
