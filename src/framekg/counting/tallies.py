"""What is done with one shard."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial

import polars as pl

from framekg import schema
from framekg.counting.totals import add_up
from framekg.labelling import occurrences
from framekg.labelling.labeller import label
from framekg.parsing import parser, picture_tags, relation_lists, spacy_documents, treebank
from framekg.parsing.parsed import Parsed
from framekg.readers.shards import Shard

EXAMPLES_A_PAIR = 3
_PARSED_BY = {
    "conllu": treebank.parse,
    "rasp": relation_lists.parse,
    "rasp-xml": relation_lists.parse,
    "docbin": spacy_documents.parse,
    "tags": picture_tags.parse,
}


@dataclass(frozen=True)
class Recipe:
    pipeline: str | None = None  # spaCy's, in place of the packaged parser
    examples: bool = False
    labelled: bool = True

    def labels(self, shard: Shard) -> bool:
        return self.labelled and shard.kind != "tags"


@dataclass
class Tally:
    counts: pl.DataFrame = field(default_factory=partial(schema.empty, schema.PAIRS))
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


def _parsed(shard: Shard, pipeline: str | None, placed: bool) -> Parsed:
    if shard.kind == "text":
        return parser.parse(shard, pipeline, placed)
    return _PARSED_BY[shard.kind](shard, placed)


def _unlabelled(parsed: Parsed) -> Counter[str]:
    return parsed.skipped + Counter({"labelling parses that lack their sentence": parsed.wordless})


def tally(shard: Shard, recipe: Recipe) -> Tally:
    labelled = recipe.labels(shard)
    parsed = _parsed(shard, recipe.pipeline, recipe.examples or labelled)
    result = Tally(
        records=parsed.records, skipped=_unlabelled(parsed) if labelled else parsed.skipped
    )
    if (pairs := parsed.pairs) is None:
        return result
    rows = pairs if "count" in pairs.columns else pairs.with_columns(count=1)
    if labelled and parsed.sentences:
        rows = occurrences.counted(label(parsed, parsed.sentences), parsed.sentences, rows)
    result.counts = add_up([rows.with_columns(modality=pl.lit(shard.modality))])
    if recipe.examples:
        if parsed.sentences and "sentence" not in pairs.columns:
            pairs = parsed.sentences.quoting(pairs)
        found = schema.conformed(
            pairs.with_columns(modality=pl.lit(shard.modality)), schema.PAIR_EXAMPLES
        )
        result.examples = first_examples(found.sort("line", maintain_order=True))
    return result


def label_shard(shard: Shard, recipe: Recipe) -> tuple[pl.DataFrame, int, int, Counter[str]]:
    """The shard's occurrences, its numbers of records and of uses, and what was skipped."""
    parsed, rows, uses = _parsed(shard, recipe.pipeline, True), schema.empty(schema.OCCURRENCES), 0
    if parsed.sentences:
        labels = label(parsed, parsed.sentences)
        rows = occurrences.occurrences(labels, parsed.sentences)
        uses = (
            occurrences.repeated(labels.uses, parsed.sentences).select(pl.col("count").sum()).item()
        )
    return rows, parsed.records, uses, _unlabelled(parsed)
