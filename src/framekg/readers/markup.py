"""XML corpora, streamed: the British National Corpus and RASP's XML output."""

import io
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from framekg.readers.sources import MAX_RECORD, Source

MAX_DEPTH = 200


class _Collector:
    """Builds only the wanted elements, so that memory does not grow with the file."""

    def __init__(self, source: Source, tag: str) -> None:
        self.source, self.tag = source, tag
        self.done: list[tuple[int, Element]] = []
        self.builder: TreeBuilder | None = None
        self.line = self.start_line = self.depth = self.start_depth = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self.source.error(f"elements are nested over {MAX_DEPTH} deep.", self.line)
        if tag == self.tag and self.builder is None:
            self.builder, self.start_line, self.start_depth = TreeBuilder(), self.line, self.depth
        if self.builder:
            self.builder.start(tag, attributes)

    def data(self, text: str) -> None:
        if self.builder:
            self.builder.data(text)

    def end(self, tag: str) -> None:
        if self.builder:
            element = self.builder.end(tag)
            if self.depth == self.start_depth:
                self.done.append((self.start_line, element))
                self.builder = None
        self.depth -= 1


def elements(source: Source, tag: str) -> Iterator[tuple[int, Element]]:
    """Each element of this name, with its line. A file that declares entities is refused."""
    collector = _Collector(source, tag)
    parser = DefusedXMLParser(target=collector)
    collector.line, held = 1, 0
    try:
        with source.text() as text:
            for piece in iter(lambda: text.readline(io.DEFAULT_BUFFER_SIZE), ""):
                parser.feed(piece)
                collector.line += piece.endswith("\n")
                held = 0 if collector.done else held + len(piece)
                if held > MAX_RECORD:
                    raise source.too_long(collector.line)
                yield from collector.done
                collector.done.clear()
        parser.close()
    except ParseError as error:
        raise source.error(f"broken XML ({error}). Mend it.", error.position[0]) from None
    except DefusedXmlException:
        problem = "it declares XML entities, which are never expanded. Remove its DOCTYPE."
        raise source.error(problem, collector.line) from None
    yield from collector.done


def bnc_sentences(source: Source) -> Iterator[tuple[int, str]]:
    """The BNC is tagged but not parsed, so its sentences go to the parser as text."""
    for line, sentence in elements(source, "s"):
        words = [word.text or "" for word in sentence.iter() if word.tag in ("w", "c")]
        # The XML edition keeps each space inside its word; files made by hand often do not.
        spaced = any(word.endswith(" ") for word in words)
        yield line, " ".join(("" if spaced else " ").join(words).split())
