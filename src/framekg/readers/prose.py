"""Plain text files."""

import re
from collections import Counter
from collections.abc import Iterator

from framekg.readers import wrapping
from framekg.readers.plain import COLOUR
from framekg.readers.sources import Source
from framekg.readers.wrapping import Record

_BOOK_STARTS = re.compile(
    r"^\W*\*\*\* ?START OF TH(E|IS) PROJECT GUTENBERG|^\*END\*\W*THE SMALL PRINT", re.I | re.M
)
_BOOK_ENDS = re.compile(r"\W*END OF (TH(E|IS) )?PROJECT GUTENBERG", re.I)


def lines(source: Source, skipped: Counter[str]) -> Iterator[Record]:
    """Every line, but of a Project Gutenberg book only the book."""
    head = source.head()
    is_book = "gutenberg" in head.lower() and bool(_BOOK_STARTS.search(head))
    inside = not is_book
    for number, line in enumerate(source.lines(), 1):
        if is_book and _BOOK_ENDS.match(line):
            inside = False
        if inside:
            yield number, COLOUR.sub("", line) if "\x1b" in line else line
        elif line.strip():
            skipped["lines of Project Gutenberg's header and licence"] += 1
            inside = bool(_BOOK_STARTS.match(line))


def read(source: Source, skipped: Counter[str]) -> Iterator[Record]:
    return wrapping.paragraphs(lines(source, skipped))
