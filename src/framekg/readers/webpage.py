"""HTML without its menus, scripts and code."""

import re
from collections import Counter
from collections.abc import Iterator

from lxml import etree

from framekg.readers import markup
from framekg.readers.markup import Element, name_of
from framekg.readers.sources import Source
from framekg.readers.wrapping import Record

_BLOCKS = {
    *"p div li dd dt td th tr h1 h2 h3 h4 h5 h6 blockquote pre section article main hr".split(),
    *"figcaption caption summary address ul ol nav header footer aside".split(),
}
_NO_TEXT = {*"head script style template noscript svg math iframe select textarea button".split()}
_FURNITURE = {*"nav header footer aside form menu dialog".split()}
_MARKED = re.compile(
    r"(?<![a-z])(nav(bar|igation|box)?|menu(bar)?|footer|sidebar|breadcrumbs?|cookies?|consent|banner"
    r"|contentinfo|complementary|masthead|toc|ads?|advert\w*|share|social|boilerplate|editsection)(?![a-z])"
)


def _letters(
    element: Element, path: str = ".//text()[not(parent::script or parent::style)]"
) -> int:
    return sum(len(text.strip()) for text in element.xpath(path))


def _is_furniture(element: Element, page: int) -> bool:
    name = name_of(element)
    if name in ("li", "p", "div", "td") and element.find("a") is not None and len(element) < 200:
        outside = [
            element.text,
            *(one.tail for one in element),
            *(one.text for one in element if one.tag != "a"),
        ]
        if all(one.tag in ("a", "br") for one in element) and not any(
            re.search(r"\w", one or "") for one in outside
        ):
            return True  # nothing but links
    if name in ("nav", "aside", "footer") or element.get("hidden") is not None:
        return True
    marks = " ".join(element.get(key, "") for key in ("id", "class", "role")).lower()
    if name not in _FURNITURE and (
        name in ("html", "body", "main", "article") or not _MARKED.search(marks)
    ):
        return False
    # The whole page's wrapper may be called "has-sidebar", and an article has its own header.
    own = name == "header" and element.xpath("ancestor::article or ancestor::main")
    return not own and not element.xpath(".//main or .//article") and _letters(element) < page / 2


def read(source: Source, skipped: Counter[str]) -> Iterator[Record]:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    root = etree.fromstring(source.whole_text().encode(), parser)
    for error in parser.error_log.filter_from_fatals():
        raise source.error(f"broken HTML ({error.message.strip()}). Mend it.", error.line)
    if root is None:
        return
    page = _letters(root)

    def stand_in(element: Element) -> str | None:
        name = name_of(element)
        if name in _NO_TEXT or (name == "sup" and element.find(".//a") is not None):
            return ""
        if (name == "pre" and (len(element) or _letters(element) < page / 2)) or _is_furniture(
            element, page
        ):
            skipped["menus, footers and code in web pages"] += 1
            return " "
        return " " if name == "br" else None

    yield from markup.blocks(root, _BLOCKS, stand_in)
