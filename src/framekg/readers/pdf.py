"""The text layer of a PDF, without page numbers and running heads."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing

from framekg.readers import wrapping
from framekg.readers.sources import NotACorpusError, Source
from framekg.readers.wrapping import Record

_EDGE = 2  # lines at the top and the bottom of a page


def _pages(source: Source) -> list[list[str]]:
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(source.whole())) as document:
            texts = [page.get_textpage().get_text_range() for page in document]
    except pypdfium2.PdfiumError as error:
        raise source.error(
            f"the PDF is damaged or has a password ({error}) Save it again."
        ) from error
    # PDFium marks a hyphen at a line's end, and leaves the line end out.
    lines = (re.sub("[\x02\ufffe](\r\n)?", "-\n", text).splitlines() for text in texts)
    return [[line.strip() for line in page if line.strip()] for page in lines]


def _shape(line: str) -> str:
    return re.sub(r"\d+", "0", line.lower())


def read(source: Source, skipped: Counter[str]) -> Iterator[Record]:
    """A record's line is its page."""
    pages = _pages(source)
    if not any(pages):
        raise NotACorpusError(
            source.name, "a PDF without text, such as a scan", "Run OCR on it first."
        )
    skipped["PDF pages without text, such as scans"] += sum(not page for page in pages)
    edges = Counter(
        shape for page in pages for shape in {*map(_shape, page[:_EDGE] + page[-_EDGE:])}
    )
    kept: list[Record] = []
    for number, page in enumerate(pages, 1):
        for at, line in enumerate(page):
            repeated = edges[_shape(line)] >= max(2, len(pages) / 3)
            numeral = re.fullmatch(r"\W*(page )?(0|[ivx]+)( of 0|/0)?\W*", _shape(line))
            if (at < _EDGE or at >= len(page) - _EDGE) and (repeated or numeral):
                skipped["page numbers and running heads"] += 1
            else:
                kept.append((number, line))
    for at, text in wrapping.paragraphs(enumerate(line for _, line in kept)):
        yield kept[at][0], " ".join(text.split())
