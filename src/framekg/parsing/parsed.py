"""What parsing a shard gives, whatever its format."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from framekg.parsing.sentences import Sentences
from framekg.parsing.slots import Links, extract, link
from framekg.parsing.tokens import Indices, Tokens


class Repeats(NamedTuple):
    """Where a shard's texts stand, each of which is parsed only once."""

    text: Indices  # each token's
    met: Indices  # the texts, as they follow each other in the shard
    part: Indices  # the file of each of those

    def by_file(self, tokens: Indices, files: int) -> list[int]:
        """How often these tokens occur in each file."""
        in_text = np.bincount(self.text[tokens], minlength=self.met.max() + 1)
        return [*map(int, np.bincount(self.part, in_text[self.met], files))]


@dataclass
class Parsed:
    """`pairs` may have a `count`. Those of tags and RASP have their own `sentence` and `line`."""

    records: int = 0
    pairs: pl.DataFrame | None = None
    skipped: Counter[str] = field(default_factory=Counter)
    sentences: Sentences | None = None  # if they were asked for, and the format holds them
    tree: tuple[Tokens, Links] | None = None
    by_packaged: bool = False  # the tree is the packaged parser's
    repeats: Repeats | None = None
    wordless: int = 0  # parses that came without their sentence

    @classmethod
    def of_tree(cls, records: int, tokens: Tokens, sentences: Sentences | None) -> "Parsed":
        links = link(tokens)
        return cls(records, extract(tokens, links), sentences=sentences, tree=(tokens, links))
