"""CoNLL-U, CoNLL-U Plus, CoNLL-X, CoNLL-2008 and CoNLL-2009, a block of sentences at a time."""

import re
from collections.abc import Iterator

from framekg.readers import plain
from framekg.readers.shards import Shard
from framekg.readers.sources import Source

SHARD_BYTES = 32_000_000
COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel")
_DECLARED = re.compile(r"^#\s*global\.columns\s*=(.*)", re.M | re.I)
_CELL, _HEAD, _LABEL = r"[^\t\n]*\t", r"\d+\t", r"[a-zA-Z][^\t\n]*"
# How a first token shows each layout, and then where it has the COLUMNS; -1 for nowhere.
_LAYOUTS = {
    rf"({_CELL}){{7}}{_HEAD}(\d+|_)\t{_LABEL}\t": (0, 1, 2, -1, 4, 6, 8, 10),  # 2009
    rf"({_CELL}){{7}}_\t{_HEAD}_\t{_LABEL}\t": (0, 1, 3, -1, 5, 7, 9, 11),  # its predicted columns
    rf"({_CELL}){{5}}(\d+|_)\t([a-zA-Z_][^\t\n]*)\t(?!\d+\t){_CELL}": tuple(range(8)),  # U and X
    rf"({_CELL}){{7}}{_HEAD}{_LABEL}": (0, 5, 6, -1, 7, -1, 8, 9),  # 2008
}


def _layout(head: str) -> tuple[int, ...] | None:
    if declared := _DECLARED.search(head[:2000]):
        names = declared[1].lower().split()
        return tuple(names.index(name) if name in names else -1 for name in COLUMNS)
    tokens = head[:20_000] if "1\t" in head[:20_000] else ""
    return next(
        (places for shape, places in _LAYOUTS.items() if re.search(rf"^1\t{shape}", tokens, re.M)),
        None,
    )


def recognise(head: str) -> bool:
    # A numbered table can look so too, but its numbers do not start afresh or stand alone.
    return bool(_layout(head)) and bool(re.match(r"\s*(#|1[\t-])", head))


def shards(source: Source, modality: str, small: bool) -> Iterator[Shard]:
    layout = _layout(head := source.head()) or tuple(range(len(COLUMNS)))
    if missing := [COLUMNS[at].upper() for at in (0, 1, 6, 7) if layout[at] < 0]:
        raise source.error(
            f"it has no column {', '.join(missing)}, and so no parse. Give its text instead."
        )
    if layout[0] or max(layout[3:5]) < 0:
        raise source.error("ID must be its first column, and UPOS or XPOS another.")
    plain.require_english(source, " ".join(re.findall(r"^\d+\t([^\t\n]+)", head, re.M)))
    # Cutting before a first word also suits files whose blank lines hold spaces, or are missing.
    held = b""
    for line, block in source.blocks(SHARD_BYTES // (1 + 31 * small), b"1\t"):
        # A sentence's comments stand before its first word, and must go with it.
        cut = len(block)
        while cut and block.startswith(b"#", start := block.rfind(b"\n", 0, cut - 1) + 1):
            cut = start
        if cut:
            yield Shard(
                "conllu",
                modality,
                source.name,
                [held + block[:cut]],
                [line - held.count(b"\n")],
                layout,
            )
        held = (b"" if cut else held) + block[cut:]
