"""Vertical files, as Sketch Engine, the Corpus Workbench and TreeTagger have them: a token a line,
with its word first. They hold no parse, so their sentences go to the parser as text."""

import re
from collections import Counter
from collections.abc import Iterator

from framekg.readers.sources import Source
from framekg.readers.wrapping import Record

_STRUCTURE = re.compile(r"</?([\w:.-]+)(?:\s[^\t]*)?/?>$")
_TOKEN = re.compile(r"[^\t]{1,60}(?:\t\S+){0,2}\t[A-Z.,:$`'(][A-Z\d.,:$`'()-]{0,7}(?:\t|$)")
_ENDS = {*"s p u seg sentence doc text head div".split()}
_LONGEST = 300  # tokens, where nothing marks the sentences


def recognise(head: str) -> bool:
    lines = [line for line in head[:5000].split("\n")[:-1] if line.strip()]
    tokens = [line for line in lines if not _STRUCTURE.match(line)]
    if len(tokens) < 5 or not any(re.match(r"[.,!?](\t|$)", line) for line in tokens):
        return False
    bare = len(tokens) < len(lines) and not any(" " in line.partition("\t")[0] for line in tokens)
    return bare or sum(bool(_TOKEN.match(line)) for line in tokens) >= 0.9 * len(tokens)


def read(source: Source, skipped: Counter[str]) -> Iterator[Record]:
    words, first, glued = list[str](), 0, False
    for number, line in enumerate(source.lines(), 1):
        word = line.partition("\t")[0].strip()
        tag = _STRUCTURE.match(word)
        if word and not tag:
            first = first if words else number
            words.append(
                word if glued or re.fullmatch(r"[.,;:!?]|n't|'\w{1,2}", word) else " " + word
            )
        glued = bool(tag and tag[1] == "g")
        if words and (
            not word
            or (tag and tag[1] in _ENDS)
            or (len(words) > _LONGEST and word in ".!?")
            or len(words) > 10 * _LONGEST
        ):
            yield first, "".join(words)
            words = []
    if words:
        yield first, "".join(words)
