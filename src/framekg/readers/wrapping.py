"""Lines to paragraphs: where a line end is only wrapping, and where a hyphen is."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

from framekg.lexicon.spelling import is_english
from framekg.readers.sources import MAX_RECORD

Record = tuple[int, str]  # the line where it starts, and its text
SENTENCE_END = r"""[.!?…]["'”’)\]]*"""
_WIDEST, _BLOCK = 200, 400  # characters in a wrapped line; lines that are judged together
_CLOSED = re.compile(f"(?:{SENTENCE_END}|:)$")
_SENTENCE = re.compile(rf"\w\w ?{SENTENCE_END}(?:\s|$)")
_ABBREVIATED = re.compile(r"\b(?:[A-Z][a-z]{0,2}|[a-z])\.$")
_ITEM = re.compile(r"(?:[-*•–]|\d{1,2}[.)]) ")
# What no caption or heading has: a sentence that ends inside it, or a last word that needs more.
_FLOWS = re.compile(
    r"(?i:\b(?:the|an?|of|to|and|or|with|his|its|their|by|from)|[,\xad-])$"
    rf"|\w\w{SENTENCE_END} [A-Z]"
)


def _is_full(line: str, after: str, width: int) -> bool:
    """Whether the next word would have come near the margin."""
    return 0.7 * width <= len(line) + 1 + len(after.partition(" ")[0]) and len(line) <= 1.3 * width


def _width(lines: list[str], usual: int | None) -> int | None:
    """The width at which these lines are wrapped, or None if each is a unit of its own."""
    if len(lines) < 2:
        return None
    width = sorted(map(len, lines))[int(len(lines) * 0.95)]
    if usual and 0.8 * usual <= width <= 1.15 * usual and len(lines) < 12:
        return usual  # too few lines to judge by, and as wide as the wrapped ones before
    if sum(len(_SENTENCE.findall(line)) for line in lines) < len(lines) / (40 if usual else 12):
        return None  # captions and notes are often unpunctuated; prose is not
    full = [(line, after) for line, after in pairwise(lines) if _is_full(line, after, width)]
    open_ended = [(line, after) for line, after in full if not _CLOSED.search(line)]
    flowing = sum(after[0].islower() or bool(_FLOWS.search(line)) for line, after in open_ended)
    wrapped = len(full) >= 0.5 * (len(lines) - 1) and len(open_ended) >= 0.3 * len(full)
    return width if wrapped and flowing >= max(0.3 * len(open_ended), 1) else None


def _blocks(lines: Iterable[Record], gap: int) -> Iterator[list[Record]]:
    """Runs of filled lines that are at most `gap` apart; a very long line stands alone."""
    block: list[Record] = []
    for number, line in lines:
        if block and (
            number - block[-1][0] > gap
            or max(len(line), len(block[-1][1])) > _WIDEST
            or (len(block) >= _BLOCK and (len(block) >= 2 * _BLOCK or _CLOSED.search(block[-1][1])))
        ):
            yield block
            block = []
        block.append((number, line))
    yield from filter(None, [block])


def _joined(records: list[Record]) -> Record:
    """Line ends are kept, so that a sentence's line can be told. A broken word moves up whole."""
    lines = [records[0][1]]
    for (before, _), (number, line) in pairwise(records):
        if broken := re.search(r"([^\W\d_]*)(?<=\w)([-‐\xad])$", lines[-1][-60:]):
            word, _, line = line.partition(" ")
            start, end = broken[1].lower(), re.split(r"\W", word.replace("\xad", "").lower())[0]
            compound = not is_english(start + end) and (is_english(start) and is_english(end))
            hyphen = (
                broken[2] != "\xad"
                and (compound or not start or not word[0].islower())
                and not lines[-1].isupper()
            )
            lines[-1] = lines[-1][:-1] + "-" * hyphen + word
        lines += [""] * (number - before - 1)
        if line:
            lines.append(line)
        else:  # the line end still counts
            lines[-1] += "\n"
    return records[0][0], "\n".join(lines)


def paragraphs(lines: Iterable[Record]) -> Iterator[Record]:
    """Each run of lines is judged by itself, since one file may have both kinds."""
    filled = ((number, text) for number, line in lines if (text := line.strip()))
    head = list(islice(filled, 200))
    short = [line for _, line in head if len(line) <= _WIDEST]
    usual = _width(short, None) if len(short) > 0.8 * len(head) else None
    adjacent = sum(after - number == 1 for (number, _), (after, _) in pairwise(head))
    double_spaced = usual and adjacent <= 0.05 * len(head)
    for block in _blocks(chain(head, filled), 2 if double_spaced else 1):
        if (width := _width([line for _, line in block], usual)) is None:
            yield from block
            continue
        usual, held = width if len(block) > 3 else usual, block[:1]
        for (_, line), (number, after) in pairwise(block):
            closed = _CLOSED.search(line) and not _ABBREVIATED.search(line)
            goes_on = _is_full(line, after, width) or (after[0].islower() and not closed)
            if _ITEM.match(after) or not goes_on or (closed and len(held) == 1):
                yield _joined(held)
                held = []
            held.append((number, after))
        yield _joined(held)


def unwrapped(line: int, text: str) -> Iterator[Record]:
    """The paragraphs of a cell or a page, all with its one line."""
    if "\n" not in text and len(text) <= MAX_RECORD:
        return iter([(line, text)])
    return ((line, " ".join(one.split())) for _, one in paragraphs(enumerate(text.split("\n"))))
