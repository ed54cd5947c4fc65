"""RDF files in any of the formats, by their ending."""

import gzip
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, cast

import pyoxigraph
from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, Triple

from framekg.errors import InputError
from framekg.rdf.iris import PLAIN_NAME, PREFIXES

if TYPE_CHECKING:
    import rdflib

FORMATS = {
    ".ttl": RdfFormat.TURTLE,
    ".nt": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".trig": RdfFormat.TRIG,
    ".jsonld": RdfFormat.JSON_LD,
    ".rdf": RdfFormat.RDF_XML,
}
_ALSO_READ = {
    ".owl": RdfFormat.RDF_XML,
    ".xml": RdfFormat.RDF_XML,
    ".json": RdfFormat.JSON_LD,
    ".n3": RdfFormat.TURTLE,
}
_PLAIN_ENTITY = re.compile(rb"""<!ENTITY\s+[\w.-]+\s+["'][^"'&<>]{0,200}["']\s*>""")


def ending(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _refuse_growing_entities(path: Path, stream: IO[bytes]) -> None:
    """Short entities that stand for namespaces are usual; nested ones can expand without bound."""
    for number, line in enumerate(stream, 1):
        if b"<!ENTITY" in line and line.count(b"<!ENTITY") > len(_PLAIN_ENTITY.findall(line)):
            raise InputError(
                f"{path}, line {number}: an XML entity is long or nested. Write it out."
            )
    stream.seek(0)


@contextmanager
def opened(path: Path) -> Iterator[tuple[IO[bytes], RdfFormat]]:
    """The file's content and format. Errors in reading or parsing it become `InputError`."""
    import zlib

    form = (FORMATS | _ALSO_READ).get(ending(path))
    if form is None:
        raise InputError(
            f"{path} is not an RDF file: its name must end in {', '.join(FORMATS)}, or "
            "one of those and .gz."
        )
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as stream:
            if form == RdfFormat.RDF_XML:
                _refuse_growing_entities(path, cast(IO[bytes], stream))
            stream.seek(3 * (stream.read(3) == b"\xef\xbb\xbf"))
            yield cast(IO[bytes], stream), form
    except SyntaxError as error:
        raise InputError(
            f"{path} is not valid {form.name}: {error.msg}. Mend it, or write it again."
        ) from None
    except (
        FileNotFoundError,
        PermissionError,
        IsADirectoryError,
        gzip.BadGzipFile,
        EOFError,
        zlib.error,
    ) as error:
        raise InputError(
            f"{path} cannot be read: {getattr(error, 'strerror', None) or error}."
        ) from None


def parse(path: Path) -> Iterator[Triple]:
    with opened(path) as (stream, form):
        for quad in pyoxigraph.parse(stream, form, base_iri=path.absolute().as_uri()):
            yield quad.triple


def write_ntriples(path: Path, target: Path) -> None:
    pyoxigraph.serialize(parse(path), target, RdfFormat.N_TRIPLES)


def to_rdflib(triples: Iterable[Triple | Quad]) -> "rdflib.Graph":
    from functools import cache

    import rdflib

    @cache
    def term(node: object) -> rdflib.term.Node:
        if isinstance(node, Literal):
            plain = node.language or node.datatype.value == PREFIXES["xsd"] + "string"
            return rdflib.Literal(node.value, node.language, None if plain else node.datatype.value)
        if isinstance(node, NamedNode | BlankNode):
            return (rdflib.URIRef if isinstance(node, NamedNode) else rdflib.BNode)(node.value)
        raise InputError("The graph has triple terms (RDF 1.2), which rdflib cannot hold.")

    graph = rdflib.Graph()
    for prefix, namespace in PREFIXES.items():
        graph.bind(prefix, namespace)
    graph.addN((term(t.subject), term(t.predicate), term(t.object), graph) for t in triples)
    return graph


def turtle(triples: list[Triple]) -> str:
    """A prefix is left out if a name would need a backslash with it, which Virtuoso would keep."""
    text = "\n".join(map(str, triples))
    names = {key: re.findall(f"<{re.escape(iri)}([^>]*)>", text) for key, iri in PREFIXES.items()}
    plain = re.compile(PLAIN_NAME).match
    safe = {key: PREFIXES[key] for key, used in names.items() if used and all(map(plain, used))}
    return (pyoxigraph.serialize(triples, format=RdfFormat.TURTLE, prefixes=safe) or b"").decode()
