"""Records of running text: tidied, checked to be English, and cut into shards."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator

from framekg.errors import InputError
from framekg.lexicon.spelling import FUNCTION_WORDS, is_english
from framekg.readers.shards import Shard
from framekg.readers.sources import MAX_RECORD, NotACorpusError, Source
from framekg.readers.wrapping import SENTENCE_END, Record

SHARD_CHARACTERS = 200_000
_SHARD_RECORDS = 100_000
_PIECE = 5_000  # how far a sentence end is looked for
_SURE_END = re.compile(rf"""\b[a-z]{{3,}}{SENTENCE_END}\s+(?=["“‘]?[A-Z])""")
COLOUR = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
# What scraping and logging leave in text: HTML tags and control characters.
MARKUP = re.compile(
    r"</?[a-zA-Z]{1,10}\d?(?: [^<>\n=]{1,30}=[^<>\n]{0,500})? ?/?>|[\x00-\x08\x0e-\x1f]"
)
_ENTITY = re.compile(r"&#?\w{2,8};")
_UNSEEN = dict.fromkeys(map(ord, "\xad\u200b\u2060\ufeff"))
_TYPESET = _UNSEEN | {
    code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)
}


def tidy(text: str) -> str:
    if "<" in text or "&" in text or not text.isprintable():
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), COLOUR.sub("", text))
        text = MARKUP.sub(" ", text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_TYPESET))
    return "\n".join(" ".join(line.split()) for line in text.strip().split("\n"))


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


def require_english(source: Source, sample: str) -> None:
    """Short words are left out of the test, as every language has some that look English; and so
    are names, of which a text with citations is full."""
    words = re.findall(r"\b[^\W\d_]{4,}", sample[:50_000])
    small = [word for word in words if word.islower()]
    words = small if len(small) > len(words) / 10 else [word.lower() for word in words]
    if sum(map(len, words)) < 60 or sum(word in FUNCTION_WORDS for word in words) > len(words) / 25:
        return
    common = len(re.findall(r"\b(?:the|and|of)\b", sample[:50_000].lower())) > len(words) / 12
    if not common and sum(map(is_english, words)) < len(words) / 2:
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
    tidied = ((line, tidy(record)) for line, record in records)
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
