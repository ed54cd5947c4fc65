"""Running a query on a store, and its answer as Python values."""

import re
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

import pyoxigraph
from pyoxigraph import (
    Literal,
    NamedNode,
    QueryBoolean,
    QuerySolutions,
    QueryTriples,
    Triple,
)

from framekg.errors import QueryError
from framekg.rdf import syntaxes
from framekg.rdf.iris import PREFIXES, WORDS
from framekg.sparql.queries import tokens

if TYPE_CHECKING:
    import polars as pl
    import rdflib

Value = str | int | float | bool | None
Result = TypeVar("Result")
_XSD = PREFIXES["xsd"]
_CONVERSIONS: dict[str, Callable[[str], Value]] = {
    **{_XSD + name: int for name in ("integer", "int", "long", "nonNegativeInteger")},
    **{_XSD + name: float for name in ("decimal", "double", "float")},
    _XSD + "boolean": lambda text: text in ("true", "1"),
}
_SHALLOW = 1_000  # characters; the engine recurses once for each part of a longer query
_DEEP_STACK = 255 << 20


class IRI(str):
    """A string that is an IRI rather than a literal."""


def literal_value(text: str, datatype: str | None) -> Value:
    try:
        return _CONVERSIONS.get(datatype or "", str)(text)
    except ValueError:
        return text


def value_of(term: object) -> Value:
    if isinstance(term, Literal):
        return literal_value(term.value, term.datatype.value)
    if isinstance(term, NamedNode):
        return IRI(term.value)
    return None if term is None else str(term)


@dataclass(frozen=True)
class Solutions:
    """A SELECT's answer. Iterating gives a dictionary for each row; unbound is None."""

    columns: list[str]
    rows: list[tuple[Value, ...]]

    def __iter__(self) -> Iterator[dict[str, Value]]:
        return (dict(zip(self.columns, row, strict=True)) for row in self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def to_polars(self) -> "pl.DataFrame":
        import polars as pl

        columns = ([row[at] for row in self.rows] for at in range(len(self.columns)))
        return pl.DataFrame(dict(zip(self.columns, columns, strict=True)), strict=False)


@dataclass(frozen=True)
class Triples:
    """A CONSTRUCT's or DESCRIBE's answer."""

    triples: list[Triple]

    def __len__(self) -> int:
        return len(self.triples)

    def to_turtle(self) -> str:
        """Sorted, and with the prefixes that it uses."""
        return syntaxes.turtle(sorted(set(self.triples), key=str))

    def to_rdflib(self) -> "rdflib.Graph":
        return syntaxes.to_rdflib(self.triples)


Answer = Solutions | Triples | bool


def on_deep_stack(work: Callable[[], Result]) -> Result:
    """Run in a thread with a large stack: an overflow inside the engine would end the process."""
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    usual = threading.stack_size(_DEEP_STACK)
    try:
        threading.Thread(target=run, daemon=True).start()
    finally:
        threading.stack_size(usual)
    return outcome.result()


def evaluate(
    store: pyoxigraph.Store,
    text: str,
    namespace: str | None,
    default_graphs: list[NamedNode] | None = None,
    named_graphs: list[NamedNode] | None = None,
) -> QuerySolutions | QueryBoolean | QueryTriples:
    """Start a query. Where it names no graphs, its default graph is the union of all."""
    explicit = default_graphs is not None or named_graphs is not None
    union = not explicit and next(store.named_graphs(), None) is not None
    union = union and not any(token[0].upper() == "FROM" for token in tokens(text))
    try:
        return store.query(
            text,
            prefixes=PREFIXES | ({"": namespace} if namespace else {}),
            use_default_graph_as_union=union,
            default_graph=list(default_graphs or ()) if explicit else None,
            named_graphs=list(named_graphs or ()) if explicit else None,
        )
    except SyntaxError as error:
        raise syntax_error(text, str(error)) from None


def syntax_error(text: str, message: str) -> QueryError:
    place = re.search(r"at (\d+):(\d+): (.*)", message, re.DOTALL)
    if not place:
        return QueryError(f"SPARQL syntax error: {message[:300]}")
    if re.search(
        r"^\s*(INSERT|DELETE|LOAD|CLEAR|DROP|CREATE|COPY|MOVE|ADD|WITH)\b", text, re.I | re.M
    ):
        return QueryError("The graph is read-only: SPARQL updates are not run.")
    line, column = int(place[1]), int(place[2])
    start = max(column - 60, 0)
    shown = [*text.split("\n"), ""][line - 1][start : column + 30].replace("\t", " ")
    # The parser lists every character class that could follow, which helps nobody.
    expected = " ".join(re.sub(r",? \[.*", "", place[3], flags=re.DOTALL).split())[:200]
    return QueryError(
        f"SPARQL syntax error at line {line}, column {column}: {expected}\n  {shown}\n  "
        f"{'^':>{column - start}}"
    )


def answer(store: pyoxigraph.Store, text: str, namespace: str | None) -> Answer:
    def run() -> Answer:
        try:
            found = evaluate(store, text, namespace)
            if isinstance(found, QuerySolutions):
                columns = [variable.value for variable in found.variables]
                return Solutions(columns, [tuple(map(value_of, row)) for row in found])
            return Triples(list(found)) if isinstance(found, QueryTriples) else bool(found)
        except (OSError, RuntimeError) as error:
            raise QueryError(f"The query failed: {error}") from None

    return run() if len(text) < _SHALLOW else on_deep_stack(run)


def same_word(store: pyoxigraph.Store, term: NamedNode | Literal) -> NamedNode | Literal:
    """For the IRI of a verb or noun in another spelling, that of the word which the graph has."""
    if isinstance(term, NamedNode) and any(
        re.match(one.regex, term.value) for one in WORDS.values()
    ):
        for quad in store.quads_for_pattern(term, NamedNode(PREFIXES["owl"] + "sameAs"), None):
            if isinstance(same := quad.object, NamedNode) and same.value.startswith(
                term.value.rpartition("/")[0]
            ):
                return same
    return term
