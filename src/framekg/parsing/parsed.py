"""What parsing a shard gives, whatever its format."""

from collections import Counter
from dataclasses import dataclass, field

import polars as pl

from framekg.parsing.sentences import Sentences
from framekg.parsing.slots import Links, extract, link
from framekg.parsing.tokens import Tokens


@dataclass
class Parsed:
    """`pairs` may have a `count`. Those of tags and RASP have their own `sentence` and `line`."""

    records: int = 0
    pairs: pl.DataFrame | None = None
    skipped: Counter[str] = field(default_factory=Counter)
    sentences: Sentences | None = None  # if they were asked for, and the format holds them
    tree: tuple[Tokens, Links] | None = None
    by_packaged: bool = False  # the tree is the packaged parser's
    wordless: int = 0  # parses that came without their sentence

    @classmethod
    def of_tree(cls, records: int, tokens: Tokens, sentences: Sentences | None) -> "Parsed":
        links = link(tokens)
        return cls(records, extract(tokens, links), sentences=sentences, tree=(tokens, links))
