"""Word documents and Excel workbooks."""

import io
import warnings
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from lxml import etree

from framekg.readers import delimited, markup
from framekg.readers.markup import Element, name_of
from framekg.readers.sources import Source
from framekg.readers.tables import Row, Table, Wanted
from framekg.readers.wrapping import Record

# Deleted and moved text, field codes, the copy of a text box for older programs, and positions.
_UNSEEN = dict.fromkeys("del moveFrom instrText Fallback posOffset align oMath pPr rPr".split(), "")
_CHARACTERS = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-", **_UNSEEN}


@contextmanager
def _opening(source: Source, kind: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (
        KeyError,
        IndexError,
        ValueError,
        TypeError,
        AttributeError,
        SyntaxError,
        OSError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise source.error(f"it is not a whole {kind}. Open it and save it again.") from error


def read_word(source: Source, skipped: Counter[str]) -> Iterator[Record]:
    """The body's paragraphs, by their numbers, also those in tables and text boxes."""
    import docx

    def stand_in(element: Element) -> str | None:
        if name_of(element) in ("footnoteReference", "endnoteReference", "commentReference"):
            skipped["footnotes and comments in Word documents"] += 1
        return _CHARACTERS.get(name_of(element))

    with _opening(source, "Word document"):
        # A plain copy, as python-docx's own elements give their descendants' text as theirs.
        body = etree.fromstring(
            etree.tostring(docx.Document(io.BytesIO(source.whole())).element.body)
        )
    for number, (_, text) in enumerate(markup.blocks(body, ["p"], stand_in), 1):
        yield number, text


def _cell(value: object) -> str:
    return (
        ""
        if value is None
        else str(int(value) if isinstance(value, float) and value.is_integer() else value)
    )


def read_excel(source: Source, wanted: Wanted) -> Iterator[Table]:
    """A table for each sheet that has any rows."""
    import openpyxl

    def rows(sheet: Any) -> Iterator[Row]:
        with _opening(source, "Excel workbook"):
            for line, row in enumerate(sheet.values, 1):
                if any(value is not None for value in row):
                    yield line, [*map(_cell, row)]

    with _opening(source, "Excel workbook"):
        book = openpyxl.load_workbook(io.BytesIO(source.whole()), read_only=True, data_only=True)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # programs often state them wrongly
        if table := delimited.of_rows(
            source, f"Excel, sheet {sheet.title}", partial(rows, sheet), wanted
        ):
            yield table
