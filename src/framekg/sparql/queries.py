"""Query text: the named queries, limits, and binding variables to terms."""

import difflib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

from pyoxigraph import Literal, NamedNode

from framekg.errors import InputError, QueryError
from framekg.rdf.iris import PREFIXES, WORDS, slug
from framekg.resources import shipped

MAX_LENGTH, MAX_NESTING = 1_000_000, 100
_TOKEN = re.compile(
    r"""\#[^\n\r]*
    | '''(?:[^'\\]|\\.|'(?!''))*+''' | \"\"\"(?:[^"\\]|\\.|"(?!""))*+\"\"\"
    | '(?:[^'\\\n]|\\.)*+' | "(?:[^"\\\n]|\\.)*+"
    | <[^<>"{}|^`\x00-\x20]*+> | [?$]\w++ | (?:[\w:%@-]|\\.)++ | \S""",
    re.VERBOSE | re.DOTALL,
)
_LITERAL = re.compile(r'"(.*)"(?:@([A-Za-z0-9-]+)|\^\^(\S+))?', re.DOTALL)
Term = NamedNode | Literal


@dataclass(frozen=True)
class NamedQuery:
    name: str
    question: str
    parameters: dict[str, str]  # each with its default
    text: str


@cache
def named_queries() -> dict[str, NamedQuery]:
    """The queries that come with framekg. A parameter is a variable with a VALUES line."""
    found = {}
    for file in sorted(shipped("queries").glob("*.rq")):
        text = file.read_text("utf-8")
        question = " ".join(re.findall(r"^# (.*)", text.partition("# Parameters")[0], re.MULTILINE))
        defaults = dict(re.findall(r"VALUES \?(\w+) \{ (\S+) \}", text))
        found[file.stem] = NamedQuery(file.stem, question, defaults, text)
    return found


def text_of(query: str | Path) -> str:
    """A `Path` is read; a string is a named query's name, or else the query itself."""
    if isinstance(query, Path):
        from framekg.readers.gathering import Gatherer

        with (
            Gatherer() as gatherer,
            gatherer.single("-" if query == Path("-") else query).text() as text,
        ):
            return checked(text.read(MAX_LENGTH + 1))
    if query.removesuffix(".rq") in named_queries():
        return named_queries()[query.removesuffix(".rq")].text
    if re.fullmatch(r"[\w./\\-]*", query):
        near = difflib.get_close_matches(query[:50], named_queries(), 3)
        raise QueryError(
            f"{query[:80]!r} is not a file, a named query or SPARQL. "
            + (
                f"Did you mean: {', '.join(near)}?"
                if near
                else "`framekg query --list` gives the names."
            )
        )
    return checked(query)


def tokens(text: str) -> list[re.Match[str]]:
    return [token for token in _TOKEN.finditer(text) if not token[0].startswith("#")]


def checked(text: str) -> str:
    if len(text) > MAX_LENGTH:
        raise QueryError(f"The query is over {MAX_LENGTH:,} characters long. Shorten it.")
    if not text.isascii() and any("\ud800" <= letter <= "\udfff" for letter in text):
        raise QueryError("The query is not valid UTF-8.")
    if sum(map(text.count, "{([")) > MAX_NESTING:
        depth = 0
        for token in tokens(text):
            depth += (token[0] in "{([") - (token[0] in "})]")
            if depth > MAX_NESTING:
                raise QueryError(f"The query is nested over {MAX_NESTING} deep. Flatten it.")
    return text


def _iri(value: str, prefixes: Mapping[str, str]) -> NamedNode | None:
    prefix, colon, local = value.partition(":")
    if re.fullmatch(r"<\S*>|(https?://|urn:)\S+", value):
        return NamedNode(value.removeprefix("<").removesuffix(">"))
    if colon and prefix in prefixes:
        is_word = prefix in WORDS and not re.fullmatch(r"[A-Za-z0-9_%-]*", local)
        return NamedNode(prefixes[prefix] + (slug(local) if is_word else local))
    return None


def term(value: object, like: str, prefixes: Mapping[str, str] = PREFIXES) -> Term:
    """The RDF term for a value: written as in SPARQL, or a bare word of the same kind as `like`.

    >>> str(term("take off", "verb:kill")), str(term("Killing", '"Theft"@en')), term("7", "").value
    ('<https://w3id.org/framekg/verb/take_off>', '"Killing"@en', '7')
    """
    if isinstance(value, NamedNode | Literal):
        return value
    if isinstance(value, bool | int | float):
        return Literal(value)
    text, xsd = str(value), PREFIXES["xsd"]
    if written := _LITERAL.fullmatch(text):
        return Literal(written[1], language=written[2], datatype=_iri(written[3] or "", prefixes))
    if found := _iri(text, prefixes):
        return found
    kind = like.partition(":")[0]
    if kind in WORDS:
        return NamedNode(WORDS[kind].iri(**{kind: text.lower()}))
    if kind == "fkg":
        return NamedNode(PREFIXES[kind] + slug(text[:1].upper() + text[1:]))
    if like.startswith('"'):
        return Literal(text, language="en" if like.endswith("@en") else None)
    for pattern, datatype in (
        (r"[+-]?\d+", "integer"),
        (r"[+-]?\d*\.\d+", "decimal"),
        ("true|false", "boolean"),
    ):
        if re.fullmatch(pattern, text, re.ASCII):
            return Literal(text, datatype=NamedNode(xsd + datatype))
    if like[:1].isdigit():
        raise ValueError("expected a number")
    return Literal(text)


def _groups_with(words: list[str], uses: list[int]) -> set[int]:
    """The opening braces of the outermost pattern, and of each pattern that has one of `uses`."""
    found: set[int] = set()
    open_braces: list[int | None] = []
    in_data, parentheses, outermost = False, 0, True
    for at, word in enumerate(words):
        in_data = word == "VALUES" or (in_data and words[at - 1] != "{")
        parentheses += (word == "(") - (word == ")")
        if word == "{":
            template = "CONSTRUCT" in words[max(at - 2, 0) : at]
            is_pattern = not (in_data or template or words[at + 1 : at + 2] == ["SELECT"])
            open_braces.append(at if is_pattern else None)
            if is_pattern and outermost and not parentheses:
                found.add(at)
                outermost = False
        elif word == "}" and open_braces:
            open_braces.pop()
        elif at in uses and open_braces and open_braces[-1] is not None:
            found.add(open_braces[-1])
    return found


def _bind_one(text: str, name: str, value: object, resolve: Callable[[Term], Term]) -> str:
    found = tokens(text)
    words = [token[0].upper() if token[0].isalpha() else token[0] for token in found]
    uses = [at for at, word in enumerate(words) if word[0] in "?$" and word[1:] == name]
    if not uses:
        variables = sorted({word[1:] for word in words if re.fullmatch(r"[?$]\w+", word)})
        raise InputError(
            f"The query has no variable ?{name}. It has: {', '.join(variables) or 'none'}."
        )
    defaults = [
        (found[at + 1].end(), found[words.index("}", at)].start())
        for at in uses
        if words[at - 1 : at + 2 : 2] == ["VALUES", "{"] and "}" in words[at:]
    ]
    if defaults:
        like = text[slice(*defaults[0])].strip()
    elif any(words[at - 1] in ("rdfs:label", "skos:prefLabel") for at in uses):
        like = '""@en'
    else:
        like = {"verb": "verb:", "noun": "noun:", "modality": "fkg:"}.get(
            name.rstrip("0123456789"), ""
        )
    declared = {
        words[at + 1].removesuffix(":"): words[at + 2][1:-1]
        for at in range(len(words) - 2)
        if words[at] == "PREFIX"
    }
    try:
        # A term's own serialisation escapes whatever its value holds.
        bound = str(resolve(term(value, like, PREFIXES | declared)))
    except ValueError as error:
        raise InputError(f"{value!r} cannot be bound to ?{name}: {error}.") from None
    if "\\\\u" in bound.lower():
        # SPARQL lets a server resolve \u escapes before it parses, even after a backslash.
        bound = re.sub(r"\\\\([uU])", lambda m: f"\\\\\\u{ord(m[1]):04X}", bound)
    values = f" VALUES ?{name} {{ {bound} }} "
    edits = [(start, end, f" {bound} ") for start, end in defaults]
    edits = edits or [
        (found[at].end(), found[at].end(), values) for at in _groups_with(words, uses)
    ]
    for start, end, replacement in sorted(edits, reverse=True):
        text = text[:start] + replacement + text[end:]
    return text if edits else f"{text}\n{values}"


def bind(
    text: str, bindings: Mapping[str, object], resolve: Callable[[Term], Term] = lambda one: one
) -> str:
    """The query with each variable fixed to one term, by VALUES, which every store supports."""
    for name, value in bindings.items():
        text = _bind_one(text, name.lstrip("?$"), value, resolve)
    return text


def with_prefixes(text: str) -> str:
    """Declare those of our prefixes that the query uses and does not declare itself."""
    words = [token[0] for token in tokens(text)]
    used = {word.partition(":")[0] for word in words if ":" in word}
    own = {name.removesuffix(":") for word, name in pairwise(words) if word.upper() == "PREFIX"}
    return (
        "".join(
            f"PREFIX {name}: <{PREFIXES[name]}> " for name in sorted(used & PREFIXES.keys() - own)
        )
        + text
    )
