"""Running text: paragraphs out of lines, shards out of paragraphs, and a check for English."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise

from framekg.errors import InputError
from framekg.lexicon.packaged import scan
from framekg.readers.shards import Shard
from framekg.readers.sources import MAX_RECORD, NotACorpusError, Source

Record = tuple[int, str]
SHARD_CHARACTERS = 200_000
_SHARD_RECORDS = 100_000
_PIECE = 5_000  # how far a sentence end is looked for
_SENTENCE_END = r"""[.!?]["'”’)\]]*"""
_SURE_END = re.compile(rf"""\b[a-z]{{3,}}{_SENTENCE_END}\s(?=["“‘]?[A-Z])""")
# What scraping and logging leave in text: HTML tags, colour codes and control characters.
_MARKUP = re.compile(
    r"</?[a-zA-Z]{1,10}(?: [^<>\n=]{1,30}=[^<>\n]{0,500})? ?/?>|\x1b\[[\d;]*m|[\0-\x08\x0e-\x1f]"
)
_ENTITY = re.compile(r"&#?\w{2,8};")
_FUNCTION_WORDS = (
    "that this with from they them their these those what which when where while would could "
    "should shall your into onto than whom whose because until unless although upon without "
    "against among itself himself herself themselves something anything everything towards"
).split()


def wrap_width(head: str) -> int | None:
    """The width at which a text is hard-wrapped, or None if each line is a unit of its own."""
    lines = [line.strip() for line in head.split("\n")]
    broken = [line for line, after in pairwise(lines) if line and after]
    if not broken:
        return None
    lengths = sorted(len(line) for line in lines if line)
    width = lengths[int(len(lengths) * 0.95)]
    full = [line for line in broken if len(line) >= 0.6 * width]
    open_ended = sum(not re.search(f"(?:{_SENTENCE_END}|:)$", line) for line in full)
    # Captions and notes are often unpunctuated; only wrapping puts sentence ends inside a flow.
    sentences = len(re.findall(rf"\w\w ?{_SENTENCE_END}(?:\s|$)", head))
    capitals = sum(line[0].isupper() for line in lines if line) / len(lengths)
    wrapped = len(full) >= 0.6 * len(broken) and open_ended >= 0.5 * len(full)
    listed = capitals > 0.9
    return (
        width
        if wrapped and not listed and width <= 200 and sentences >= len(lengths) / 12
        else None
    )


def paragraphs(source: Source) -> Iterator[Record]:
    """A wrapped paragraph keeps its line ends, so that a sentence's line can be told."""
    width = wrap_width(source.head)
    start, size, held = 0, 0, list[str]()
    for number, raw in enumerate(source.lines(), 1):
        if line := raw.strip():
            start = start if held else number
            held.append(line)
            size += len(line)
        ends = width is None or not 0.6 * width <= len(line) <= 1.5 * width or size > MAX_RECORD
        if held and ends:
            yield start, "\n".join(held)
            size, held = 0, []
    if held:
        yield start, "\n".join(held)


def _tidy(text: str) -> str:
    if "<" in text or "&" in text or not text.isprintable():
        text = _MARKUP.sub(" ", _ENTITY.sub(lambda entity: html.unescape(entity[0]), text))
    if "\n" in text:
        text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
        text = re.sub(r"(?<=\w)-\n(\S+) ?", r"-\1\n", text)  # wrapped inside "well-known"
    else:
        text = " ".join(text.split())
    return (
        text
        if text.isascii()
        else unicodedata.normalize("NFC", re.sub("[\xad\u200b\ufeff]", "", text))
    )


def pieces(line: int, text: str, size: int) -> Iterator[Record]:
    """Cut at the first sure sentence end after `size` characters; a text without any,
    at a space."""
    start = 0
    while len(text) - start > size:
        end = _SURE_END.search(text, start + size, start + size + _PIECE)
        if not end and len(text) - start <= size + _PIECE:
            break
        cut = (
            end.end()
            if end
            else text.rfind(" ", start + size, start + size + _PIECE) + 1 or start + size + _PIECE
        )
        yield line, text[start:cut].rstrip()
        line, start = line + text.count("\n", start, cut), cut
    yield line, text[start:]


@cache
def _english_words() -> frozenset[str]:
    return frozenset(scan("forms").select("form").collect()["form"].to_list() + _FUNCTION_WORDS)


def require_english(source: Source, sample: str) -> None:
    """Short words are left out of the test, as every language has some that look English."""
    words = re.findall(r"[^\W\d_]{4,}", sample[:50_000].lower())
    if (
        sum(map(len, words)) < 60
        or sum(word in _FUNCTION_WORDS for word in words) > len(words) / 25
    ):
        return
    common = len(re.findall(r"\b(?:the|and|of)\b", sample[:50_000].lower())) > len(words) / 12
    if not common and sum(word in _english_words() for word in words) < len(words) / 2:
        raise NotACorpusError(source.name, "not English", "framekg reads English text only.")


def _groups(records: Iterable[Record], characters: int) -> Iterator[tuple[list[str], list[int]]]:
    """Cut by the amount of distinct text, since a repeated caption is parsed only once."""
    texts, lines, seen, size = list[str](), list[int](), set[str](), 0
    for start, record in records:
        for line, text in pieces(start, record, SHARD_CHARACTERS):
            texts.append(text)
            lines.append(line)
            size += len(text) if text not in seen else 0
            seen.add(text)
            if size >= characters or len(texts) >= _SHARD_RECORDS:
                yield texts, lines
                texts, lines, seen, size = [], [], set(), 0
    if texts:
        yield texts, lines


def shards(
    source: Source, records: Iterable[Record], modality: str, *, small: bool
) -> Iterator[Shard]:
    tidied = ((line, _tidy(record)) for line, record in records)
    for number, (texts, lines) in enumerate(_groups(tidied, SHARD_CHARACTERS // (1 + small))):
        if number == 0:
            require_english(source, " ".join(texts[:: max(1, sum(map(len, texts)) // 50_000)]))
        yield Shard("text", modality, source.name, texts, lines)


def given(texts: Iterable[str]) -> Iterator[Shard]:
    """Strings from Python, as they stand but for their white space."""

    def records() -> Iterator[Record]:
        for number, text in enumerate(texts, 1):
            if not isinstance(text, str) or len(text) > MAX_RECORD:
                raise InputError(
                    f"Text {number} is not a string of up to {MAX_RECORD:,} characters. "
                    "Mend or remove it."
                )
            yield number, " ".join(text.encode(errors="replace").decode().split())

    return (
        Shard("text", "text", "texts", *group)
        for group in _groups(records(), SHARD_CHARACTERS // 2)
    )
