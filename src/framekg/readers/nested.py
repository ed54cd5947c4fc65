"""JSON, JSON Lines and Parquet as tables, whose columns are the dotted paths to their values."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import polars as pl

from framekg.readers.sources import Source
from framekg.readers.tables import SEVERAL, Row, Table, Wanted, heading

Path = tuple[str, ...]
Objects = Callable[[], Iterable[tuple[int, object]]]
MAX_DEPTH = 20  # of the values that can be read
# Each known layout's text, its name, and whether it describes pictures.
LAYOUTS = {
    "annotations.caption": ("COCO", True),
    "images.sentences.raw": ("Karpathy", True),
    "conversations.value": ("conversations", False),
    "data.text": ("Twitter", False),
}


def _paths(value: object, path: Path) -> Iterator[Path]:
    if len(path) > MAX_DEPTH:
        return
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _paths(inner, (*path, heading(key)))
    elif isinstance(value, list) and value:
        yield from (found for inner in value[:20] for found in _paths(inner, path))
    else:
        yield path


def _values(value: object, path: Path) -> Iterator[str]:
    if isinstance(value, list):
        yield from (found for inner in value for found in _values(inner, path))
    elif isinstance(value, dict):
        for key in value if path else ():
            if heading(key) == path[0]:
                yield from _values(value[key], path[1:])
    elif value is not None and not path:
        # JSON can spell half of a surrogate pair, which no later step could store.
        yield str(value).encode(errors="replace").decode()


class _Cells(Sequence[str]):
    """Only the values that are asked for are looked up."""

    def __init__(self, record: object, paths: list[Path]) -> None:
        self._record, self._paths = record, paths

    def __len__(self) -> int:
        return len(self._paths)

    def __getitem__(self, column: Any) -> Any:
        return SEVERAL.join(_values(self._record, self._paths[column]))


def _answers(record: dict[str, Any]) -> dict[str, Any]:
    """In LLaVA's layout only the model's turns describe the picture."""
    turns = record.get("conversations")
    if "image" not in record or not isinstance(turns, list):
        return record
    kept = [
        turn
        for turn in turns
        if isinstance(turn, dict) and turn.get("from") not in ("human", "user")
    ]
    return record | {"conversations": kept}


def _table(source: Source, name: str, objects: Objects, first: Sequence[Path] = ()) -> Table:
    def records() -> Iterator[tuple[int, dict[str, Any]]]:
        for line, record in objects():
            if not isinstance(record, str | dict):
                raise source.error('expected an object such as {"text": "..."}.', line)
            yield line, {"text": record} if isinstance(record, str) else _answers(record)

    def rows() -> Iterator[Row]:
        return ((line, _Cells(record, paths)) for line, record in records())

    try:
        found = (path for _, record in islice(records(), 1000) for path in _paths(record, ()))
        paths = list(dict.fromkeys([*first, *found]))
    except RecursionError:
        raise source.error("the JSON is nested too deeply.") from None
    table = Table(source, name, [".".join(path) for path in paths], rows)
    for column, (layout, visual) in LAYOUTS.items():
        if column in table.columns:
            table.format, table.text = f"{layout} {name}", table.columns.index(column)
            table.visual = visual or (layout == "conversations" and "image" in table.columns)
            break
    return table


def _parsed(source: Source, text: str, line: int | None = None) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise source.error(f"broken JSON ({error.msg}). Mend it.", line or error.lineno) from None
    except (RecursionError, ValueError):
        raise source.error("the JSON is nested too deeply or has a huge number.", line) from None


def read_lines(source: Source, wanted: Wanted) -> Iterator[Table]:
    def lines() -> Iterator[tuple[int, object]]:
        numbered = enumerate(source.lines(), 1)
        return ((line, _parsed(source, text, line)) for line, text in numbered if text.strip())

    is_array = source.head().lstrip().startswith("[")
    yield from read_json(source, wanted) if is_array else [_table(source, "JSON Lines", lines)]


def _records(whole: object, column: str | None) -> list[object]:
    """A list's items; or those of an object's list of objects; or its values, if many."""
    if not isinstance(whole, dict):
        return whole if isinstance(whole, list) else [whole]
    lists = {
        heading(key): one
        for key, one in whole.items()
        if isinstance(one, list) and one and isinstance(one[0], dict)
    }
    named = [path.partition(".")[0] for path in (heading(column or ""), *LAYOUTS)]
    own_text = any(
        isinstance(one, str) and heading(key) in ("text", "image") for key, one in whole.items()
    )
    for key in [] if own_text else [*named, *(lists if len(lists) == 1 else ())]:
        if key in lists:
            return [{key: item} for item in lists[key]]
    by_id = len(whole) > 20 and all(isinstance(one, dict) for one in whole.values())
    return list(whole.values()) if by_id else [whole]


def read_json(source: Source, wanted: Wanted) -> Iterator[Table]:
    first, _, rest = source.head().strip().partition("\n")
    if first[:1] == "{" and first.rstrip().endswith("}") and rest.lstrip().startswith("{"):
        yield from read_lines(source, wanted)
        return
    records = _records(_parsed(source, source.whole_text()), wanted.column)
    yield _table(source, "JSON", lambda: enumerate(records, 1))


def read_parquet(source: Source, wanted: Wanted) -> Iterator[Table]:
    content = source.path if source.label.lower().endswith(".parquet") else source.whole()
    damaged = source.error("the Parquet file is damaged. Write or copy it again.")
    errors = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)
    try:
        frame, metadata = pl.scan_parquet(content, glob=False), pl.read_parquet_metadata(content)
        frame = frame.rename({name: heading(name) for name in frame.collect_schema()})
        plain = [(name,) for name, kind in frame.collect_schema().items() if not kind.is_nested()]
    except errors as error:
        raise damaged from error

    def rows() -> Iterator[tuple[int, object]]:
        try:
            batches = frame.collect_batches(chunk_size=10_000)
            yield from enumerate(
                (row for batch in batches for row in batch.iter_rows(named=True)), 1
            )
        except errors as error:
            raise damaged from error

    table = _table(source, "Parquet", rows, plain)
    table.frame, table.metadata = frame, metadata
    yield table
