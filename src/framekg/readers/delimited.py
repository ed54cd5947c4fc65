"""CSV and TSV: their separator and quoting; and, for sheets too, a table's title and header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

from framekg.readers.sources import MAX_RECORD, Source
from framekg.readers.tables import Row, Table, Wanted, heading

_SEPARATORS = "\t;|,"  # commas last, as they also stand inside cells
_ENDINGS = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
_HEADER_WITHIN = 20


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


def _first_rows(head: str, separator: str) -> tuple[list[Row], bool]:
    """The first rows, and whether they follow CSV's quoting. Most TSV files do not."""
    rows: list[Row] = []
    try:
        rows.extend(islice(filled(split(io.StringIO(head), separator, True)), 200))
    except csv.Error as error:
        cut_short = "end of data" in error.args[0] and len(head) >= 100_000 and rows
        if separator == "\t" and not cut_short:
            return list(islice(filled(split(io.StringIO(head), "\t", False)), 200)), False
    return rows, True


def _trimmed(row: Sequence[str]) -> list[str]:
    cells = list(row)
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _is_heading(cell: str, wanted: Wanted) -> bool:
    """A heading is no number and no sentence, though it may be a question."""
    cell = cell.strip()
    asked = heading(cell) == heading(wanted.column or "")
    return asked or not (
        re.fullmatch(r"[\d.,:/-]+", cell) or re.search(r"(\S+ +){3}.*[^?:)]$|\w .*[.!]$", cell)
    )


def _known_header(head: list[Row], wanted: Wanted) -> tuple[int, int, int] | None:
    """Of the best row that has any wanted name: how many it has, its width, and minus its place."""
    found = []
    for at, (_, row) in enumerate(head[:_HEADER_WITHIN]):
        cells = _trimmed(row)
        known = sum(heading(cell) in wanted.names for cell in cells)
        # A year may head a column, but only in the first row, and not as the first cell.
        numbers = [cell for cell in cells[1:] if re.fullmatch(r"(19|20)\d\d", cell.strip())]
        if known and all(_is_heading(cell, wanted) for cell in cells if cell not in numbers):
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


def _table(
    source: Source,
    name: str,
    rows: Callable[[], Iterator[Row]],
    first: Row,
    at: int,
    width: int,
    has_header: bool,
) -> Table:
    columns = (
        [*map(heading, _trimmed(first[1]))] if has_header else [*map(str, range(1, width + 1))]
    )
    return Table(
        source,
        name,
        columns,
        lambda: (row for row in rows() if row[0] >= first[0] + has_header),
        has_header,
        at,
    )


def of_rows(
    source: Source, name: str, rows: Callable[[], Iterator[Row]], wanted: Wanted
) -> Table | None:
    """For cells that are apart already."""
    if not (head := list(islice(filled(rows()), 200))):
        return None
    header = _known_header(head, wanted)
    shape = (
        (-header[2], header[1], True) if header else _by_shape(head, is_table=True, separator="\t")
    )
    at, width, has_header = shape or (0, max(len(_trimmed(row)) for _, row in head), False)
    return _table(source, name, lambda: filled(rows()), head[at], at, width, has_header)


def _rows(source: Source, separator: str, quoted: bool) -> Iterator[Row]:
    try:
        yield from filled(split(source.lines(), separator, quoted))
    except csv.Error as error:
        problem, line = error.args
        raise source.error(f"a quote is not closed properly ({problem}).", line) from None


def _is_plainly_a_table(head: list[Row], text: str, mark: str, at: int, width: int) -> bool:
    """With no ending to say so, its rows must be alike, and not spaced as sentences are."""
    even = sum(len(row) >= width for _, row in head[at:]) >= 0.9 * len(head[at:])
    header = text.split("\n")[head[at][0] - 1]
    return even and width > 1 and (mark == "\t" or width > 3 or f"{mark} " not in header)


def read(source: Source, wanted: Wanted, usual: str | None = None) -> Iterator[Table]:
    """Nothing, if neither the file's ending nor its first rows show a table."""
    text, usual = source.head(), usual or _ENDINGS.get(source.ending)
    lines = text[:2000].lower()
    named = usual or wanted.surely or re.search(r"^[\w ]*\w[,;|\t]\W?\w", lines, re.M)
    marks = [
        mark for mark in _SEPARATORS if mark == usual or (mark in text and (named or mark == "\t"))
    ]
    heads = {mark: _first_rows(text, mark) for mark in marks or [","] * wanted.surely}
    headers = [
        (header, mark)
        for mark, (head, _) in heads.items()
        if (header := _known_header(head, wanted))
        and (usual or wanted.surely or _is_plainly_a_table(head, text, mark, -header[2], header[1]))
    ]
    shapes = [((-above, width, True), mark) for (_, width, above), mark in sorted(headers)[-1:]]
    shapes += [
        (shape, mark)
        for mark, (head, _) in heads.items()
        if (usual or wanted.surely or mark == "\t")
        and (shape := _by_shape(head, is_table=bool(usual), separator=mark))
    ]
    shapes += [((0, 1, False), usual)] if usual and heads[usual][0] else []
    for (at, width, has_header), mark in shapes[:1]:
        head, quoted = heads[mark]
        # An id and a caption never span lines, but a caption may well open with a quote.
        rows = partial(_rows, source, mark, quoted and (mark != "\t" or has_header))
        table = _table(
            source, "TSV" if mark == "\t" else "CSV", rows, head[at], at, width, has_header
        )
        table.separator = mark
        yield table
