"""Every IRI pattern: our own, and those of PreMOn, Framester, CILI and Princeton, byte for byte
as their makers mint them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from string import Formatter
from urllib.parse import quote, unquote

from framekg.schema import MODALITIES, SLOTS

FKG = "https://w3id.org/framekg/ontology#"
DEFAULT_BASE = "https://w3id.org/framekg/build/"
PREFIXES = {
    "dcterms": "http://purl.org/dc/terms/",
    "fkg": FKG,
    "ili": "http://globalwordnet.org/ili/",
    "noun": "https://w3id.org/framekg/noun/",
    "ontolex": "http://www.w3.org/ns/lemon/ontolex#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "pm": "http://premon.fbk.eu/resource/",
    "pmo": "http://premon.fbk.eu/ontology/core#",
    "pmofn": "http://premon.fbk.eu/ontology/fn#",
    "prov": "http://www.w3.org/ns/prov#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "verb": "https://w3id.org/framekg/verb/",
    "void": "http://rdfs.org/ns/void#",
    "wn30": "http://wordnet-rdf.princeton.edu/wn30/",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
# Virtuoso keeps the backslash of an escaped prefixed name, so only such plain names get a prefix.
PLAIN_NAME = r"^[A-Za-z0-9_][A-Za-z0-9_-]*$"
FRAMESTER = "https://w3id.org/framester/"
_FRAMENET_PAGES = "https://framenet2.icsi.berkeley.edu/fnReports/data/"


def slug(word: str) -> str:
    """A word as part of an IRI; no two words give the same.

    >>> slug("take off"), slug("sauté"), slug("a_b")
    ('take_off', 'saut%C3%A9', 'a%5Fb')
    """
    escaped = quote(word, safe=" ").replace("_", "%5F").replace(" ", "_")
    # Clients would resolve "." and ".." as paths, even with their dots escaped.
    return escaped.replace(".", "%2E") + "~" if not word.strip(".") else escaped.replace("~", "%7E")


def word_of(name: str) -> str:
    return unquote(name.removesuffix("~").replace("_", " "))


def compress(iri: str) -> str:
    """`verb:kill` where a prefix fits, else the IRI itself."""
    for prefix, namespace in PREFIXES.items():
        if iri.startswith(namespace) and re.match(PLAIN_NAME, iri[len(namespace) :]):
            return f"{prefix}:{iri[len(namespace) :]}"
    return iri


SPELLINGS: dict[str, Callable[[str], str]] = {
    "slug": slug,
    "lower": str.lower,
    # A preposition spelt like a slot must not take the slot's IRI.
    "preposition": lambda word: word and slug(word) + "_" * (word in SLOTS),
    "lexemes": lambda lexemes: re.sub(r"[^A-Za-z0-9_+-]", "", lexemes),
    "unit": lambda name: name.replace(" ", "_"),
    "lemma": lambda name: re.sub("['/]", "_", name),
    "pos": lambda synset: "noun" if synset.endswith("n") else "verb",
}
_SHAPES = {"modality": "|".join(MODALITIES), "cluster": "[0-9a-f]{6}", "community": r"\d+"}


@dataclass(frozen=True)
class Pattern:
    """`space` is a prefix, a whole namespace, or "" for a build's own. In `template`, a field
    names a column and perhaps one of the SPELLINGS.

    >>> ELEMENT.iri(frame="Killing", element="Victim")
    'http://premon.fbk.eu/resource/fn17-killing@victim'
    """

    space: str
    template: str

    @property
    def parts(self) -> list[tuple[str, str, str]]:
        """Each stretch of fixed text, with the field and the spelling that follow it."""
        parsed = Formatter().parse(self.template)
        return [(fixed, field or "", spelling or "") for fixed, field, spelling, _ in parsed]

    @property
    def fields(self) -> list[str]:
        return [field for _, field, _ in self.parts if field]

    def namespace(self, own: str = "") -> str:
        return PREFIXES.get(self.space, self.space or own)

    def iri(self, own: str = "", **values: str) -> str:
        return self.namespace(own) + "".join(
            fixed + (SPELLINGS.get(spelling, str)(values[field]) if field else "")
            for fixed, field, spelling in self.parts
        )

    @property
    def regex(self) -> str:
        """Matches these IRIs in any build, with a group for each field as it is spelt."""
        name = "".join(
            re.escape(fixed) + f"({_SHAPES.get(field, '[^/#:@]*')})" * bool(field)
            for fixed, field, _ in self.parts
        )
        return f"^{re.escape(self.namespace()) or '.*[/#:]'}{name}$"


VERB, NOUN = Pattern("verb", "{verb:slug}"), Pattern("noun", "{noun:slug}")
WORDS = {"verb": VERB, "noun": NOUN}

DATASET, INDUCTION = Pattern("", "dataset"), Pattern("", "induction")
SOURCE, LINKSET = Pattern("", "source{number}"), Pattern("", "{linkset}.links")
CLUSTER, COMMUNITY = Pattern("", "cluster-{cluster}"), Pattern("", "community{community}")
MEMBERSHIP = Pattern("", "{noun:slug}-in-{cluster}")
ALIGNMENT = Pattern("", "{verb:slug}-evokes-{frame:lower}")
ASSOCIATION = Pattern("", "{verb:slug}-{modality}-{cluster}")
# A role is known by its preposition, or by its slot if it has none.
ROLE = Pattern("", ASSOCIATION.template + "-{bare_slot}{preposition:preposition}")

FRAME = Pattern("pm", "fn17-{frame:lower}")
ELEMENT = Pattern("pm", FRAME.template + "@{element:lower}")
# The lexemes are joined by "+", in the order of FrameNet's file and not of the phrase.
UNIT = Pattern("pm", "co-v-{lexemes:lexemes}-" + FRAME.template)
SYNSET, CONCEPT = Pattern("wn30", "{synset}"), Pattern("ili", "i{ili}")
FRAMESTER_FRAME = Pattern(FRAMESTER, "framenet/abox/frame/{frame}")
FRAMESTER_ELEMENT = Pattern(FRAMESTER, "framenet/abox/fe/{element}.{frame:lower}")
FRAMESTER_UNIT = Pattern(FRAMESTER, "framenet/abox/lu/{framester_name:unit}")
FRAMESTER_SYNSET = Pattern(
    FRAMESTER, "wn/wn30/instances/synset-{name:lemma}-{synset:pos}-{name_sense}"
)
FRAME_PAGE = Pattern(_FRAMENET_PAGES, "frame/{frame}.xml")
UNIT_PAGE = Pattern(_FRAMENET_PAGES, "lu/lu{id}.xml")
