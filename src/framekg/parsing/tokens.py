"""Dependency parses as arrays, with one set of codes for spaCy's and UD's labels."""

from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np
import polars as pl
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def ranges(starts: Indices, ends: Indices) -> tuple[Indices, Indices]:
    """Every number in these ranges, end to end, each after the place of its range.

    >>> [one.tolist() for one in ranges(np.array([5, 0, 2]), np.array([7, 0, 3]))]
    [[0, 0, 2], [5, 6, 2]]
    """
    owner = np.repeat(np.arange(len(starts)), ends - starts)
    return owner, np.arange(len(owner)) + (ends - np.cumsum(ends - starts))[owner]


class Tag(IntEnum):
    OTHER = 0
    NOUN = auto()
    PLURAL = auto()  # also a noun whose number is not given
    NAME = auto()
    PRONOUN = auto()
    RELATIVE = auto()
    WH_ADVERB = auto()
    PREPOSITION = auto()
    # Verbs come last, so that `tag >= Tag.BASE` finds them.
    BASE = auto()
    FINITE = auto()
    PRESENT_PARTICIPLE = auto()
    PAST_PARTICIPLE = auto()


class Dep(IntEnum):
    OTHER = 0
    SUBJECT = auto()
    PASSIVE_SUBJECT = auto()
    OBJECT = auto()
    DATIVE = auto()
    OBLIQUE = auto()
    CASE = auto()
    FIXED = auto()
    PREP = auto()
    PREP_OBJECT = auto()
    PREP_CLAUSE = auto()
    CONJUNCT = auto()
    OPEN_CLAUSE = auto()
    CLAUSE = auto()
    ADVERBIAL_CLAUSE = auto()
    NOUN_CLAUSE = auto()
    RELATIVE_CLAUSE = auto()
    PARTICLE = auto()
    AUXILIARY = auto()
    PASSIVE_AUXILIARY = auto()


_PENN = {
    Tag.NOUN: "NN",
    Tag.PLURAL: "NNS",
    Tag.NAME: "NNP NNPS",
    Tag.PRONOUN: "PRP",
    Tag.RELATIVE: "WDT WP",
    Tag.WH_ADVERB: "WRB",
    Tag.PREPOSITION: "IN TO",
    Tag.BASE: "VB VBP",
    Tag.FINITE: "VBZ VBD",
    Tag.PRESENT_PARTICIPLE: "VBG",
    Tag.PAST_PARTICIPLE: "VBN",
}
UNIVERSAL_TAGS = {
    "NOUN": Tag.PLURAL,
    "PROPN": Tag.NAME,
    "PRON": Tag.PRONOUN,
    "ADP": Tag.PREPOSITION,
    "VERB": Tag.FINITE,
}
_LABELS = {
    Dep.SUBJECT: "nsubj csubj expl",
    Dep.PASSIVE_SUBJECT: "nsubjpass nsubj:pass csubjpass csubj:pass",
    Dep.OBJECT: "dobj obj",
    Dep.DATIVE: "dative iobj",
    Dep.OBLIQUE: "obl nmod",
    Dep.CASE: "case",
    Dep.FIXED: "fixed mwe",
    Dep.PREP: "prep agent",
    Dep.PREP_OBJECT: "pobj",
    Dep.PREP_CLAUSE: "pcomp",
    Dep.CONJUNCT: "conj",
    Dep.OPEN_CLAUSE: "xcomp",
    Dep.CLAUSE: "ccomp",
    Dep.ADVERBIAL_CLAUSE: "advcl",
    Dep.NOUN_CLAUSE: "acl",
    Dep.RELATIVE_CLAUSE: "relcl acl:relcl",
    Dep.PARTICLE: "prt compound:prt",
    Dep.AUXILIARY: "aux",
    Dep.PASSIVE_AUXILIARY: "auxpass aux:pass",
    Dep.OTHER: "nsubj:outer csubj:outer nmod:poss",
}
PENN_TAGS = {name: tag for tag, names in _PENN.items() for name in names.split()}
_DEPS = {name: dep for dep, names in _LABELS.items() for name in names.split()}


def dep_code(label: str) -> Dep:
    label = label.lower()
    return _DEPS.get(label, _DEPS.get(label.partition(":")[0], Dep.OTHER))


def tag_code(penn: str, universal: str = "", features: str = "") -> Tag:
    """The Penn tag decides where there is one, as it is the finer of the two."""
    if penn.upper() in PENN_TAGS:
        return PENN_TAGS[penn.upper()]
    tag = UNIVERSAL_TAGS.get(universal.upper(), Tag.OTHER)
    if tag == Tag.FINITE:
        if "VerbForm=Part" in features and "Tense=Past" in features:
            return Tag.PAST_PARTICIPLE
        if "VerbForm=Part" in features or "VerbForm=Ger" in features:
            return Tag.PRESENT_PARTICIPLE
        if "VerbForm=Inf" in features or "Mood=Imp" in features:
            return Tag.BASE
    if tag == Tag.PLURAL and "Number=Sing" in features:
        return Tag.NOUN
    if "PronType=Rel" in features:
        return Tag.RELATIVE if tag == Tag.PRONOUN else Tag.WH_ADVERB
    return tag


@dataclass(frozen=True)
class Tokens:
    """Many sentences end to end, an array entry a token. A root is its own head."""

    form: pl.Series
    tag: NDArray[np.int8]
    dep: NDArray[np.int8]
    head: Indices
    lemma: pl.Series | None = None
