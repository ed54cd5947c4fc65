"""One shard's counts."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial

import polars as pl

from framekg import schema
from framekg.counting.table import add_up
from framekg.parsing import parser, picture_tags, relation_lists, spacy_documents, treebank
from framekg.parsing.parsed import Parsed
from framekg.readers.shards import Shard

EXAMPLES_A_PAIR = 3
_PARSED_BY = {
    "conllu": treebank.parse,
    "rasp": relation_lists.parse,
    "docbin": spacy_documents.parse,
    "tags": picture_tags.parse,
}


@dataclass
class Tally:
    counts: pl.DataFrame = field(default_factory=partial(schema.empty, schema.COUNTS))
    records: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    examples: pl.DataFrame = field(default_factory=partial(schema.empty, schema.PAIR_EXAMPLES))

    @classmethod
    def of_counts(cls, rows: pl.DataFrame) -> "Tally":
        counted = rows.filter(pl.col("count") > 0)
        return cls(counted, rows.height, Counter({"counts of 0": rows.height - counted.height}))


def first_examples(examples: pl.DataFrame) -> pl.DataFrame:
    distinct = examples.unique([*schema.PAIR_KEYS, "sentence"], keep="first", maintain_order=True)
    return distinct.filter(pl.int_range(pl.len()).over(schema.PAIR_KEYS) < EXAMPLES_A_PAIR)


def _parse(shard: Shard, pipeline: str | None, examples: bool) -> Parsed:
    if shard.kind == "text":
        return parser.parse(shard, pipeline, examples)
    return _PARSED_BY[shard.kind](shard, examples)


def tally(shard: Shard, pipeline: str | None, examples: bool) -> Tally:
    parsed = _parse(shard, pipeline, examples)
    result = Tally(records=parsed.records, skipped=parsed.skipped)
    if parsed.pairs is not None:
        pairs = parsed.pairs.with_columns(modality=pl.lit(shard.modality))
        result.counts = add_up([pairs if "count" in pairs.columns else pairs.with_columns(count=1)])
        if examples:
            found = schema.conformed(pairs, schema.PAIR_EXAMPLES)
            result.examples = first_examples(found.sort("line", maintain_order=True))
    return result
