"""The unit of work: a piece of one file, and what counting it gives."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from framekg.corpus import counts

EXAMPLES_A_PAIR = 3
EXAMPLE_SCHEMA = pl.Schema(
    {**dict.fromkeys(counts.KEYS, pl.String()), "sentence": pl.String(), "line": pl.Int64()}
)


@dataclass(frozen=True)
class Shard:
    kind: Literal["text", "conllu", "rasp", "docbin", "tags"]
    modality: str
    file: str
    records: list[str] | list[bytes]
    lines: list[int]  # where each record starts

    @property
    def size(self) -> int:
        return sum(map(len, self.records))


@dataclass
class Tally:
    counts: pl.DataFrame = field(default_factory=counts.SCHEMA.to_frame)
    records: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    examples: pl.DataFrame = field(default_factory=EXAMPLE_SCHEMA.to_frame)


def first_examples(examples: pl.DataFrame) -> pl.DataFrame:
    distinct = examples.unique([*counts.KEYS, "sentence"], keep="first", maintain_order=True)
    return distinct.filter(pl.int_range(pl.len()).over(counts.KEYS) < EXAMPLES_A_PAIR)


def tally(pairs: pl.DataFrame, modality: str, records: int) -> Tally:
    """Add up pairs, which may come with a `count`, and with a `sentence` and its `line`."""
    pairs = pairs.with_columns(modality=pl.lit(modality))
    counted = pairs if "count" in pairs.columns else pairs.with_columns(count=1)
    result = Tally(counts.add_up([counted]), records)
    if "sentence" in pairs.columns:
        examples = pairs.select(EXAMPLE_SCHEMA.names()).cast(EXAMPLE_SCHEMA)
        result.examples = first_examples(examples.sort("line", maintain_order=True))
    return result
