"""Markdown's prose, without its code, addresses and front matter."""

import re
from collections import Counter
from collections.abc import Iterator

from framekg.readers.sources import Source
from framekg.readers.wrapping import Record

_FRONT_MATTER = re.compile(r"(---|\+\+\+)\n[\w-]+ ?[:=].*?\n(\1|\.\.\.)\n", re.S)


def read(source: Source, skipped: Counter[str]) -> Iterator[Record]:
    from markdown_it import MarkdownIt

    text = source.whole_text()
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    line = 1
    for block in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text):
        line = block.map[0] + 1 if block.map else line
        if block.type in ("fence", "code_block"):
            skipped["blocks of code in Markdown"] += 1
        elif block.type == "html_block" and not re.match(
            r"\s*<(!--|script|style|pre)", block.content
        ):
            yield line, block.content
        elif block.type == "inline":
            parts = []
            for part in block.children or ():
                if part.type.endswith("break"):
                    parts.append("\n")
                elif part.type == "text" or (part.type == "code_inline" and part.content.isalpha()):
                    parts.append(part.content)
            yield line, "".join(parts)
