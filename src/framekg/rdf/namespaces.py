"""The prefixes of our Turtle and of every query, and IRIs for words."""

import re
from urllib.parse import quote, unquote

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
