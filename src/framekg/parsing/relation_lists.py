"""The pairs in RASP's relations. Only a sentence's best parse is counted.

RASP gives graphs, not trees, with control and relative clauses resolved already, so each relation
is read off as it stands.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from framekg.errors import InputError
from framekg.lexicon import spelling
from framekg.parsing.parsed import Parsed
from framekg.parsing.sentences import Sentences
from framekg.parsing.slots import INDIRECT, PARTICLES, slot_of
from framekg.parsing.tokens import Dep
from framekg.parsing.words import keep_words
from framekg.readers.rasp import HEADER
from framekg.readers.shards import Shard
from framekg.schema import SLOTS

_RELATION = re.compile(r"\(\|?(\w+)\|?((?: +(?:\|(?:\\.|[^|\\])*\||[^\s|]+))+) *\)")
_CELL = re.compile(r"\|((?:\\.|[^|\\])*)\||(\S+)")
_WORD = re.compile(r"(.+?)(?:\+\w*)?:(\d+)_(\S+)")
_FUNCTIONS = {"ncsubj": Dep.SUBJECT, **dict.fromkeys(["dobj", "obj", "obj2"], Dep.OBJECT)}


class _Word(NamedTuple):
    lemma: str
    place: int
    tag: str


def _relations(record: str, file: str, start: int) -> Iterator[tuple[str, list[_Word]]]:
    for number, line in enumerate(record.split("\n")):
        if line.startswith("gr-list:"):
            if line.split(":")[1].strip() != "1":
                return
        elif number or not HEADER.fullmatch(line):
            if not (relation := _RELATION.fullmatch(line)):
                raise InputError(
                    f"{file}, line {start + number}: expected a relation such as "
                    "(|dobj| |cut:2_VV0| |bread:3_NN1|). Mend or remove it."
                )
            cells = [barred or bare for barred, bare in _CELL.findall(relation[2])]
            found = filter(None, map(_WORD.fullmatch, cells))
            words = [
                _Word(spelling.usual(word[1].lower()), int(word[2]), word[3]) for word in found
            ]
            if relation[1] == "ncsubj" and cells[-1] == "obj":
                yield "passive", words[:1]
            yield "prt" if cells[0] == "prt" else relation[1], words[-2:]


def _pairs(
    relations: Iterator[tuple[str, list[_Word]]],
) -> Iterator[tuple[str, str, str, str, int, int]]:
    below: dict[tuple[str, _Word], list[_Word]] = defaultdict(list)
    passive = set()
    for name, words in relations:
        if name == "passive":
            passive.update(words)
        elif len(words) == 2:
            below[name, words[0]].append(words[1])

    def conjuncts(word: _Word) -> list[_Word]:
        found = [word]
        for one in found:
            found += [new for new in below.get(("conj", one), ()) if new not in found]
        return found

    def nouns(word: _Word) -> list[_Word]:
        return [one for one in conjuncts(word) if one.tag.startswith(("NN", "ND"))]

    found: dict[tuple[_Word, str, str, _Word], None] = {}
    for (name, head), dependents in below.items():
        for verb in conjuncts(head):
            voice = bool({verb, head} & passive), ("dobj", verb) in below
            dative = name == "dobj" and ("obj2", verb) in below
            for word in dependents if verb.tag.startswith(("VV", "VH", "VD")) else ():
                if name in _FUNCTIONS:
                    slot = slot_of(Dep.DATIVE if dative else _FUNCTIONS[name], *voice, False)
                    found |= {(verb, SLOTS[slot], "", noun): None for noun in nouns(word)}
                elif name in ("iobj", "ncmod", "arg_mod", "pmod", "xcomp"):
                    for mark in (one for one in conjuncts(word) if one.tag.startswith("I")):
                        slot = slot_of(Dep.OBLIQUE, *voice, mark.lemma == "by")
                        place = SLOTS[slot], mark.lemma * (slot == INDIRECT)
                        for phrase in below.get(("dobj", mark), ()):
                            found |= {(verb, *place, noun): None for noun in nouns(phrase)}
    for verb, slot_name, preposition, noun in found:
        particles = [word.lemma for word in below.get(("prt", verb), ()) if word.lemma in PARTICLES]
        yield (
            " ".join([verb.lemma, *particles[:1]]),
            slot_name,
            preposition,
            noun.lemma,
            verb.place,
            noun.place,
        )


def _words(header: str) -> list[str]:
    return [re.sub(r"\\(.)", r"\1", barred or bare) for barred, bare in _CELL.findall(header)]


def parse(shard: Shard, placed: bool) -> Parsed:
    rows, tokens, wordless = [], list[tuple[str, bool, int]](), 0
    for line, record in zip(shard.lines, map(str, shard.records), strict=True):
        header = HEADER.fullmatch(record.partition("\n")[0])
        pairs = list(_pairs(_relations(record, shard.file, line)))
        words = _words(header[1]) if header else []
        whole = shard.kind == "rasp" and all(
            0 < at <= len(words) for pair in pairs for at in pair[4:]
        )
        wordless += not (whole and words)
        for *pair, verb, noun in pairs:
            places = (len(tokens) + verb - 1, len(tokens) + noun - 1) if whole else (None, None)
            rows.append((*pair, " ".join(words), line, *places))
        tokens += [(word, not at, line) for at, word in enumerate(words) if whole]
    columns = dict.fromkeys(["verb", "slot", "preposition", "noun", "sentence"], pl.String())
    table = pl.DataFrame(
        rows, {**columns, **dict.fromkeys(["line", "token", "head"], pl.Int64())}, orient="row"
    )
    parsed = Parsed(len(shard.records), keep_words(table), wordless=wordless)
    if placed and tokens:
        forms, opens, lines = zip(*tokens, strict=True)
        spaced = np.ones(len(tokens), bool)
        parsed.sentences = Sentences.of(pl.Series(forms), spaced, np.array(opens), np.array(lines))
    return parsed
