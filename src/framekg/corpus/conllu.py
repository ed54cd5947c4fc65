"""CoNLL-U, read a block of sentences at a time."""

import re
from collections.abc import Callable, Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from framekg.corpus import plain
from framekg.corpus.relations import extract
from framekg.corpus.shards import Shard, Tally, tally
from framekg.corpus.sources import Source
from framekg.corpus.tokens import PENN_TAGS, Tokens, dep_code, tag_code
from framekg.errors import InputError

SHARD_CHARACTERS = 8_000_000
_COLUMNS = "id form lemma upos xpos feats head deprel deps misc".split()


def recognise(source: Source) -> bool:
    token = r"^\d+(?:\t[^\t\n]*){5}\t(?:\d+|_)\t[a-zA-Z_][^\t\n]*\t[^\t\n]*\t[^\t\n]*$"
    return source.ending in (".conllu", ".conll") or bool(
        re.search(token, source.head[:20_000], re.M)
    )


def shards(source: Source, modality: str) -> Iterator[Shard]:
    plain.require_english(source, " ".join(re.findall(r"^\d+\t([^\t\n]+)", source.head, re.M)))
    # Cutting before a first word also suits files whose blank lines hold spaces, or are missing.
    for number, (line, block) in enumerate(source.blocks(SHARD_CHARACTERS, "\n1\t")):
        yield Shard("conllu", modality, source.name, ["1\t" * bool(number) + block], [line])


def _codes(rows: pl.DataFrame, code: Callable[..., int]) -> NDArray[np.int8]:
    distinct = rows.unique()
    found = pl.Series([code(*row) for row in distinct.iter_rows()], dtype=pl.Int8)
    joined = rows.join(distinct.with_columns(code=found), on=rows.columns, maintain_order="left")
    return joined["code"].to_numpy()


def read(block: str, file: str, first_line: int = 1) -> tuple[Tokens, pl.DataFrame]:
    """The tokens, and for each its `sentence` number and `line`."""
    rows = pl.read_csv(
        ("\t" * 9 + "\n" + block).encode(),  # a first row that fixes the number of columns
        has_header=False,
        separator="\t",
        quote_char=None,
        schema=dict.fromkeys(_COLUMNS, pl.String()),
        columns=list(range(8)),
        truncate_ragged_lines=True,
    )
    rows = rows.with_columns(
        line=pl.int_range(pl.len()) + first_line - 1,
        number=pl.col("id").cast(pl.Int32, strict=False),
        parent=pl.col("head").cast(pl.Int32, strict=False),
    )

    def refuse(broken: pl.DataFrame, problem: str) -> None:
        if broken.height:
            raise InputError(f"{file}, line {broken['line'][0]}: {problem}. Mend or remove it.")

    # Comments, blank lines, multi-word tokens and empty nodes have no place in the basic tree.
    others = rows.select("id", "form", "line", "number").filter(pl.col("number").is_null())
    harmless = (
        pl.col("id").str.contains(r"^\s*(#|$)|^\d+[-.]\d+$").fill_null(pl.col("form").is_null())
    )
    refuse(others.filter(~harmless), "expected a token with ten tab-separated columns")
    rows = rows.filter(pl.col("number").is_not_null())
    refuse(rows.filter(pl.col("deprel").is_null()), "expected ten tab-separated columns")
    refuse(rows.filter(pl.col("parent").is_null()), "HEAD is not a number, so there is no parse")
    number, parent = rows["number"].to_numpy(), rows["parent"].to_numpy()
    in_order = (number == 1) | (np.diff(number, prepend=0) == 1)
    refuse(rows.filter(~in_order), "token ids must count up from 1")
    sentence = np.cumsum(number == 1) - 1
    outside = (parent < 0) | (parent > np.bincount(sentence)[sentence])
    refuse(rows.filter(outside), "HEAD is not a token of this sentence")

    rows = rows.with_columns(pl.col("form", "upos", "xpos", "feats").fill_null("_"))
    tag = rows["xpos"].replace_strict(PENN_TAGS, default=0, return_dtype=pl.Int8).to_numpy().copy()
    tag[tag == 0] = _codes(rows["xpos", "upos", "feats"].filter(tag == 0), tag_code)
    place = np.arange(rows.height)
    tokens = Tokens(
        form=rows["form"],
        tag=tag,
        dep=_codes(rows.select("deprel"), dep_code),
        head=np.where(parent == 0, place, place + parent - number),
        lemma=rows["lemma"].replace("_", None),
    )
    return tokens, rows.select("line", sentence=pl.Series(sentence))


def count(shard: Shard, examples: bool) -> Tally:
    tokens, places = read(str(shard.records[0]), shard.file, shard.lines[0])
    if places.is_empty():
        return Tally()
    pairs = extract(tokens)
    if examples:
        sentences = places.with_columns(form=tokens.form).select(
            "line", sentence=pl.col("form").str.join(" ").over("sentence")
        )
        pairs = pairs.hstack(sentences[pairs["token"]])
    return tally(pairs, shard.modality, places["sentence"][-1] + 1)
