"""RASP's grammatical relations, as text or XML, cut into sentences."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Literal

from framekg.readers import markup
from framekg.readers.shards import Shard
from framekg.readers.sources import MAX_RECORD, Source

_SENTENCES_A_SHARD = 1_000
HEADER = re.compile(r"\((.*)\) +-?\d+ +;.*")


def recognise(head: str) -> bool:
    return "(|" in head and bool(
        re.search(r"^(gr-list: *\d|\(\|(ncsubj|dobj|ncmod|det)\| )", head, re.M)
    )


def _text_sentences(source: Source) -> Iterator[tuple[int, str]]:
    start, held, size = 1, list[str](), 0
    for number, raw in enumerate(source.lines(), 1):
        line = raw.strip()
        header_only = len(held) == 1 and HEADER.fullmatch(held[0])
        if held and ((not line and not header_only) or (" ;" in line and HEADER.fullmatch(line))):
            yield start, "\n".join(held)
            held, size = [], 0
        if line:
            start = start if held else number
            held.append(line)
            if (size := size + len(line)) > MAX_RECORD:
                raise source.too_long(start)
    if held:
        yield start, "\n".join(held)


def _xml_sentences(source: Source) -> Iterator[tuple[int, str]]:
    """Each sentence rewritten in the text form."""
    for sentence in markup.elements(source, "sentence"):
        lemmas = {w.get("num"): w.get("lem", "").replace("|", "/") for w in sentence.iter("lemma")}
        words = {
            w.get("num"): f"|{lemmas[w.get('num')]}:{w.get('num')}_{w.get('pos')}|"
            for w in sentence.iter("lemma")
        }
        relations = [f"({' '.join(lemmas.values())}) 1 ; ()"]
        for relation in next(sentence.iter("gr-list"), ()):
            cells = [
                "|prt|" if relation.get("subtype") == "prt" else "_",
                *(words.get(relation.get(end), "_") for end in ("head", "dep")),
                "|obj|" if relation.get("init") == "obj" else "_",
            ]
            relations.append(f"(|{relation.get('type')}| {' '.join(cells)})")
        yield sentence.sourceline or 1, "\n".join(relations)


def _shards(
    kind: Literal["rasp", "rasp-xml"], source: Source, modality: str, small: bool
) -> Iterator[Shard]:
    sentences = _text_sentences(source) if kind == "rasp" else _xml_sentences(source)
    while batch := list(islice(sentences, _SENTENCES_A_SHARD)):
        yield Shard(kind, modality, source.name, [s for _, s in batch], [n for n, _ in batch])


shards, xml_shards = partial(_shards, "rasp"), partial(_shards, "rasp-xml")
