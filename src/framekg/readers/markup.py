"""What the XML and HTML formats share: safe parsing, and the text of a tree block by block."""

import io
from collections.abc import Callable, Collection, Iterator

from lxml import etree

from framekg.readers.sources import Source
from framekg.readers.wrapping import Record

Element = etree._Element
MAX_ELEMENT = 200_000_000  # characters in one element that is held whole


def name_of(element: Element) -> str:
    """Without its namespace; empty for a comment, an entity or an instruction."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def elements(source: Source, *names: str) -> Iterator[Element]:
    """The outermost elements of these names, streamed. Nothing is fetched, and a file that
    declares entities is refused."""
    parser = etree.XMLPullParser(
        ["start", "end"],
        tag=[f"{{*}}{name}" for name in names],
        encoding="utf-8",
        resolve_entities=False,
    )
    if "<!ENTITY" in source.head():
        raise source.error(
            "it declares XML entities, which are never expanded. Remove its DOCTYPE."
        )
    held = depth = 0
    try:
        with source.text() as text:
            for piece in iter(lambda: text.read(io.DEFAULT_BUFFER_SIZE), ""):
                parser.feed(piece.encode())
                if (held := held + len(piece)) > MAX_ELEMENT:
                    raise source.error(
                        f"an element is over {MAX_ELEMENT:,} characters. Split the file."
                    )
                for event, element in parser.read_events():
                    depth += 1 if event == "start" else -1
                    if not depth:
                        yield element
                        element.clear()
                        held = 0
        parser.close()
    except etree.XMLSyntaxError as error:
        raise source.error(f"broken XML ({error.msg}). Mend it.", error.lineno) from None


def blocks(
    root: Element, names: Collection[str], stand_in: Callable[[Element], str | None]
) -> Iterator[Record]:
    """The text between the edges of elements with these `names`. `stand_in` gives what takes an
    element's place, or None for its own content."""
    parts, line = list[str](), 1
    todo: list[Element | str | None] = [None, root]
    while todo:
        item = todo.pop()
        if item is None:
            if text := " ".join("".join(parts).replace("\0 ", "\0").split()):
                yield line, text.replace(" \0", "").replace("\0 ", "").replace("\0", "")
            parts = []
        elif isinstance(item, str):
            parts.append(item)
        else:
            if not any(map(str.strip, parts[:3])):
                line = item.sourceline or line
            edge = [None] * (name_of(item) in names)
            other = stand_in(item) if name_of(item) else _unnamed(item)
            inner = [*reversed(item), item.text or ""] if other is None else [other]
            todo += [(item is not root and item.tail) or "", *edge, *inner, *edge]


def _unnamed(node: Element) -> str:
    """An entity that only an unread DTD defines is left for the tidying of text to resolve."""
    return node.text or "" if node.tag is etree.Entity else ""  # type: ignore[comparison-overlap]
