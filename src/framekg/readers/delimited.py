"""Working out how a CSV or TSV file is laid out: its separator, quoting, title and header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from framekg.readers.sources import MAX_RECORD, Source

Row = tuple[int, Sequence[str]]
_SEPARATORS = "\t;|,"  # commas last, as they also stand inside cells
_ENDINGS = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
_HEADER_WITHIN = 20
_HEADING = re.compile(r"([^\W\d][\w.()/#-]*( [\w.()/#:-]+){0,2}:?)?")


class Layout(NamedTuple):
    separator: str
    quoted: bool
    columns: list[str]  # numbers from "1" where there is no header
    has_header: bool
    titles: int  # rows above the header or the first row
    first_line: int  # of the rows after the header


def heading(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().lower())


def split(lines: Iterable[str], separator: str, quoted: bool) -> Iterator[Row]:
    if quoted:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
        reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
        line = 1
        try:
            for row in reader:
                yield line, row
                line = reader.line_num + 1
        except csv.Error as error:
            raise csv.Error(str(error), line) from None
    else:
        for line, text in enumerate(lines, 1):
            row = text.rstrip("\n").split(separator)
            yield line, [_unquote(cell) for cell in row] if '"' in text else row


def _unquote(cell: str) -> str:
    whole = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")
    return cell[1:-1].replace('""', '"') if whole else cell


def filled(rows: Iterable[Row]) -> Iterator[Row]:
    return ((line, row) for line, row in rows if any(map(str.strip, row)))


def _first_rows(source: Source, separator: str) -> tuple[list[Row], bool]:
    """The first rows, and whether they follow CSV's quoting. Most TSV files do not."""
    rows: list[Row] = []
    try:
        rows.extend(islice(filled(split(io.StringIO(source.head), separator, True)), 200))
    except csv.Error as error:
        cut_short = "end of data" in error.args[0] and len(source.head) >= 100_000 and rows
        if separator == "\t" and not cut_short:
            return list(islice(filled(split(io.StringIO(source.head), "\t", False)), 200)), False
    return rows, True


def _trimmed(row: Sequence[str]) -> list[str]:
    cells = list(row)
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _known_header(
    head: list[Row], names: Collection[str], *, is_table: bool, surely: bool
) -> tuple[int, int, int] | None:
    """Of the best row that has any of `names`: how many it has, its width, and minus its place."""
    found = []
    for at, (_, row) in enumerate(head[:_HEADER_WITHIN]):
        cells = [heading(cell) for cell in _trimmed(row)]
        known = sum(cell in names for cell in cells)
        plain = all(_HEADING.fullmatch(cell.strip()) for cell in row)
        full = sum(len(other) >= len(cells) for _, other in head[at:]) >= 0.9 * len(head[at:])
        if known and (is_table or (plain and full and (len(cells) > 1 or (surely and not at)))):
            found.append((known, len(cells), -at))
    return max(found, default=None)


def _by_shape(head: list[Row], *, is_table: bool, separator: str) -> tuple[int, int, bool] | None:
    """For rows with no header that we know: the first row, the width, and if that row
    is a header."""
    wide = [(at, row) for at, (_, row) in enumerate(head) if len(row) > 1]
    if not wide or len(wide) < 0.9 * (len(head) - min(wide[0][0], 3)):
        return None
    width = Counter(len(row) for _, row in wide).most_common(1)[0][0]
    keys = [row[0].strip() for _, row in wide if len(_trimmed(row)) > 1]
    # Prose has commas and indenting tabs, but does not open each line with a one-word key.
    one_word = [key for key in keys if " " not in key and (separator == "\t" or "," not in key)]
    keyed = any(keys) and len(one_word) >= 0.9 * len(keys)
    even = sum(len(row) == width for _, row in wide) >= 0.9 * len(wide)
    if not keyed and not (is_table and even and separator in "\t,"):
        return None
    at, first = next((one for one in wide if len(_trimmed(one[1])) > 1), wide[0])
    labels = all(re.fullmatch(r"[^\W\d][^\d\s.,]*( \S+)?|", cell.strip()) for cell in first)
    data_below = any(re.search(r"\d|\S \S+ \S", cell) for _, row in wide[1:] for cell in row)
    return at, min(width, max(len(_trimmed(row)) for _, row in wide)), labels and data_below


def find_layout(source: Source, names: Collection[str], surely: bool) -> Layout | None:
    usual = _ENDINGS.get(source.ending)
    marks = [mark for mark in _SEPARATORS if mark in source.head or mark == usual]
    heads = {mark: _first_rows(source, mark) for mark in marks}

    def layout(mark: str, at: int, width: int, has_header: bool) -> Layout:
        head, quoted = heads[mark]
        line, row = head[at]
        columns = [*map(heading, _trimmed(row))] if has_header else [*map(str, range(1, width + 1))]
        # An id and a caption never span lines, but a caption may well open with a quote.
        return Layout(
            mark,
            quoted and (mark != "\t" or has_header),
            columns,
            has_header,
            at,
            line + has_header,
        )

    headers = [
        (header, mark)
        for mark, (head, _) in heads.items()
        if (header := _known_header(head, names, is_table=bool(usual), surely=surely))
    ]
    if headers:
        (_, width, above), mark = max(headers)
        return layout(mark, -above, width, True)
    for mark, (head, _) in heads.items():
        if (usual or surely or mark == "\t") and (
            shape := _by_shape(head, is_table=bool(usual), separator=mark)
        ):
            return layout(mark, *shape)
    return layout(usual, 0, 1, False) if usual and heads[usual][0] else None
