"""TEI, and the British National Corpus, which is a kind of it."""

from collections import Counter
from collections.abc import Iterator

from framekg.readers import markup
from framekg.readers.markup import Element, name_of
from framekg.readers.sources import Source
from framekg.readers.wrapping import Record

_BLOCKS = {
    *"p head lg sp u ab div item cell s stage trailer byline titlePart opener closer".split()
}
_APPARATUS = {*"note fw del speaker figDesc desc rdg bibl formula".split()}
_EMENDED = ("sic", "orig", "abbr")  # inside a choice, the other reading is the one to parse


def read(source: Source, skipped: Counter[str]) -> Iterator[Record]:
    def stand_in(element: Element) -> str | None:
        name, parent = name_of(element), element.getparent()
        if name in _APPARATUS:
            skipped["TEI notes, variants and labels"] += 1
            return ""
        if name in ("lb", "pb", "cb"):
            return "\0" if element.get("break") == "no" else " "
        if name in ("l", "w"):  # the file need have no space between them
            element.text = " " + (element.text or "")
        if name in _EMENDED and parent is not None and name_of(parent) == "choice":
            return ""
        return " " if name in ("gap", "space") else None

    for text in markup.elements(source, "text"):
        yield from markup.blocks(text, _BLOCKS, stand_in)


def read_bnc(source: Source, skipped: Counter[str]) -> Iterator[Record]:
    """The BNC is tagged but not parsed, so its sentences go to the parser as text."""
    for sentence in markup.elements(source, "s"):
        # A word's space is inside it, but is lost before a gap, a pause or a cough.
        leaves = [one for one in sentence.iter() if not len(one)]
        words = [one.text or "" if name_of(one) in ("w", "c") else " " for one in leaves]
        spaced = any(word.endswith(" ") and word.strip() for word in words)
        yield sentence.sourceline or 1, " ".join(("" if spaced else " ").join(words).split())
