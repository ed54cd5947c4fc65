"""Sentences with each verb's arguments in brackets, as `label` prints them."""

import sys
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from framekg.cli.output import harmless

if TYPE_CHECKING:
    import polars as pl

Row = dict[str, Any]
_BOLD, _DIM, _CYAN = 1, 2, 36


def _styled(text: str, code: int) -> str:
    return f"\x1b[{code}m{text}\x1b[0m" if sys.stdout.isatty() else text


def _use(rows: list[Row]) -> str:
    """cut  Cutting 98%  [Agent She] … cut [Item the bread]"""
    use = rows[0]
    sentence = harmless(use["sentence"])
    parts = [(use["verb_start"], use["verb_end"], None)]
    parts += [(row["start"], row["end"], row["element"]) for row in rows if row["element"]]
    shown, before = [], None
    for start, end, element in sorted(parts, key=itemgetter(0)):
        if before is not None and (gap := sentence[before:start].strip()):
            shown.append(_styled(gap if gap.count(" ") < 2 else "…", _DIM))
        words, before = sentence[start:end], end
        shown.append(f"[{_styled(element, _CYAN)} {words}]" if element else _styled(words, _BOLD))
    if not use["frame"]:
        return f"  {harmless(use['verb'])}: {_styled('no frame', _DIM)}"
    sure = f"{use['frame_confidence']:.0%}{', predicted' * use['predicted']}"
    frame = f"{_styled(use['frame'], _BOLD)} {_styled(f'({sure})', _DIM)}"
    return f"  {harmless(use['verb'])}: {frame}  {' '.join(shown)}"


def _lines(table: "pl.DataFrame") -> Iterator[str]:
    distinct = table.unique(maintain_order=True)  # a line may say one thing twice
    for (file, line, sentence), rows in groupby(
        distinct.iter_rows(named=True), itemgetter("file", "line", "sentence")
    ):
        yield f"{harmless(sentence)}  {_styled(harmless(f'{file}:{line}'), _DIM)}"
        yield from (_use(list(use)) for _, use in groupby(rows, itemgetter("verb_start")))
        yield ""


def print_marked(tables: Iterable["pl.DataFrame"]) -> None:
    for table in tables:
        sys.stdout.write("".join(line + "\n" for line in _lines(table)))
        sys.stdout.flush()
