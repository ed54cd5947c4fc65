"""What is done with one shard."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import polars as pl

from framekg import schema
from framekg.counting.totals import add_up
from framekg.labelling import occurrences
from framekg.labelling.labeller import label
from framekg.parsing import parser, picture_tags, relation_lists, spacy_documents, treebank
from framekg.parsing.parsed import Parsed
from framekg.readers.shards import PART, Shard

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


Amounts = list[list[int]]  # for each file in a shard: its records, pairs and uses


@dataclass
class Tally:
    counts: pl.DataFrame = field(default_factory=partial(schema.empty, schema.PAIRS))
    amounts: Amounts = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    examples: pl.DataFrame = field(default_factory=partial(schema.empty, schema.PAIR_EXAMPLES))

    @classmethod
    def of_counts(cls, rows: pl.DataFrame) -> "Tally":
        counted = rows.filter(pl.col("count") > 0)
        zeros = Counter({"counts of 0": rows.height - counted.height})
        return cls(counted, _totals(rows.height, counted), zeros)


def _totals(records: int, counts: pl.DataFrame) -> Amounts:
    count = pl.col("count")
    sums = {"pairs": count.filter(pl.col("noun") != ""), "uses": count.filter(kind=schema.USE)}
    return [
        [
            records,
            *schema.with_labels(counts)
            .select(one.sum().alias(name) for name, one in sums.items())
            .row(0),
        ]
    ]


def _by_file(shard: Shard, parsed: Parsed, *found: pl.DataFrame | None) -> Amounts:
    """For a shard of text, and its pairs and uses."""
    records = np.bincount(np.array(shard.lines) // PART).tolist()
    columns = [
        parsed.repeats.by_file(rows["token"].to_numpy(), len(records))
        if parsed.repeats and rows is not None
        else [0] * len(records)
        for rows in found
    ]
    return [list(row) for row in zip(records, *columns, strict=True)]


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
    labelled, uses = recipe.labels(shard), None
    parsed = _parsed(shard, recipe.pipeline, recipe.examples or labelled)
    result = Tally(skipped=_unlabelled(parsed) if labelled else parsed.skipped)
    if (pairs := parsed.pairs) is not None:
        rows = pairs if "count" in pairs.columns else pairs.with_columns(count=1)
        if labelled and parsed.sentences:
            uses = (labels := label(parsed, parsed.sentences)).uses
            rows = occurrences.counted(labels, parsed.sentences, rows)
        result.counts = add_up([rows.with_columns(modality=pl.lit(shard.modality))])
        if recipe.examples:
            quoted = (
                parsed.sentences.quoting(pairs)
                if parsed.sentences and "sentence" not in pairs.columns
                else pairs
            )
            found = schema.conformed(
                quoted.with_columns(modality=pl.lit(shard.modality)), schema.PAIR_EXAMPLES
            )
            result.examples = first_examples(found.sort("line", maintain_order=True))
    is_text = shard.kind == "text"
    result.amounts = (
        _by_file(shard, parsed, pairs, uses) if is_text else _totals(parsed.records, result.counts)
    )
    return result


def label_shard(shard: Shard, recipe: Recipe) -> tuple[pl.DataFrame, Tally]:
    """The shard's occurrences, and what was read."""
    parsed, rows, uses = (
        _parsed(shard, recipe.pipeline, True),
        schema.empty(schema.OCCURRENCES),
        None,
    )
    if parsed.sentences:
        uses = (labels := label(parsed, parsed.sentences)).uses
        rows = occurrences.occurrences(labels, parsed.sentences)
    whole = [[parsed.records, 0, 0 if uses is None else uses.height]]
    amounts = _by_file(shard, parsed, None, uses) if shard.kind == "text" else whole
    return rows, Tally(amounts=amounts, skipped=_unlabelled(parsed))
