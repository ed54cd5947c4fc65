"""A block of CoNLL-U as token arrays and pairs."""

import re
from collections.abc import Callable
from itertools import accumulate

import numpy as np
import polars as pl
from numpy.typing import NDArray

from framekg.errors import InputError
from framekg.parsing import lth
from framekg.parsing.parsed import Parsed
from framekg.parsing.sentences import Sentences
from framekg.parsing.tokens import (
    PENN_TAGS,
    UNIVERSAL_TAGS,
    Indices,
    Mask,
    Tokens,
    dep_code,
    tag_code,
)
from framekg.readers.conllu import COLUMNS
from framekg.readers.shards import Shard

_TELLING = [spelt for name in (*UNIVERSAL_TAGS, "ADV") for spelt in (name, name.lower())]


def _codes(rows: pl.DataFrame, code: Callable[..., int]) -> NDArray[np.int8]:
    distinct = rows.unique()
    found = pl.Series([code(*row) for row in distinct.iter_rows()], dtype=pl.Int8)
    joined = rows.join(distinct.with_columns(code=found), on=rows.columns, maintain_order="left")
    return joined["code"].to_numpy()


def read(
    block: bytes,
    file: str,
    first_line: int = 1,
    layout: tuple[int, ...] = tuple(range(len(COLUMNS))),
) -> tuple[Tokens, pl.DataFrame]:
    """The tokens, and for each its `sentence` number and `line`."""
    names = {at: name for at, name in zip(layout, COLUMNS, strict=True) if at >= 0}
    try:
        rows = pl.read_csv(
            b"\t" * max(layout) + b"\n" + block,  # a first row that fixes the number of columns
            has_header=False,
            separator="\t",
            quote_char=None,
            schema={names.get(at, str(at)): pl.String() for at in range(max(layout) + 1)},
            truncate_ragged_lines=True,
        )
    except pl.exceptions.ComputeError as error:
        raise InputError(
            f"{file}, after line {first_line}: it mixes encodings. Save it as UTF-8."
        ) from error
    rows = rows.with_columns(
        **{name: pl.lit("_") for name in COLUMNS if name not in rows.columns},
        line=pl.int_range(pl.len()) + first_line - 1,
        number=pl.col("id").cast(pl.Int32, strict=False),
        parent=pl.col("head").cast(pl.Int32, strict=False),
    )

    def refuse(rows: pl.DataFrame, broken: pl.Series | Mask, problem: str) -> None:
        if broken.any():
            line = rows["line"].filter(broken)[0]
            raise InputError(f"{file}, line {line}: {problem}. Mend or remove it.")

    # Comments, blank lines, multi-word tokens and empty nodes have no place in the basic tree.
    is_token = rows["number"].is_not_null()
    others = rows["id", "form", "line"].filter(~is_token)
    harmless = (
        others["id"].str.contains(r"^\s*(#|$)|^\d+[-.]\d+$").fill_null(others["form"].is_null())
    )
    refuse(others, ~harmless, "expected a token with tab-separated columns")
    rows = rows.drop("id", "head").filter(is_token)
    refuse(rows, rows["deprel"].is_null(), "expected more tab-separated columns")
    refuse(rows, rows["parent"].is_null(), "HEAD is not a number, so there is no parse")
    number, parent = rows["number"].to_numpy(), rows["parent"].to_numpy()
    refuse(
        rows, (number != 1) & (np.diff(number, prepend=0) != 1), "token ids must count up from 1"
    )
    sentence = np.cumsum(number == 1) - 1
    outside = (parent < 0) | (parent > np.bincount(sentence)[sentence])
    refuse(rows, outside, "HEAD is not a token of this sentence")

    tag = (
        rows["xpos"]
        .cast(pl.Enum(list(PENN_TAGS)), strict=False)
        .to_physical()
        .fill_null(len(PENN_TAGS))
    )
    tags = np.array([*PENN_TAGS.values(), 0], np.int8)[tag.to_numpy()]
    unsettled = (tags == 0) & rows["upos"].is_in(_TELLING).fill_null(False).to_numpy()
    tags[unsettled] = _codes(
        rows["xpos", "upos", "feats"].filter(unsettled).fill_null(""), tag_code
    )
    labels = rows["deprel"].unique()
    deps = np.array([dep_code(label) for label in labels], np.int8)
    place = np.arange(rows.height)
    tokens = Tokens(
        form=rows["form"].fill_null(""),
        tag=tags,
        dep=deps[rows["deprel"].cast(pl.Enum(labels)).to_physical().to_numpy()],
        head=np.where(parent == 0, place, place + parent - number),
        lemma=rows["lemma"],
    )
    if lth.is_scheme(labels):
        tokens = lth.converted(tokens, rows["deprel"], rows["xpos"])
    elif rows.height > 20 and not deps.any():
        raise InputError(
            f"{file}: its labels, such as {labels.min()!r}, are not those of UD, "
            "Stanford, spaCy or LTH. Give its text instead."
        )
    return tokens, rows.select("line", sentence=pl.Series(sentence))


def _spacing(block: bytes, first_line: int, forms: pl.Series, lines: Indices, opens: Mask) -> Mask:
    """Whether a space follows each token. A `# text` comment tells, if it spells the tokens."""
    comments = {
        number: found[1].split()
        for number, line in enumerate(block.decode(errors="replace").split("\n"), first_line)
        if (found := re.match(r"#\s*text\s*=(.*)", line))
    }
    spaced, words = np.ones(len(forms), bool), forms.str.replace_all(r"\s", "").to_list()
    bounds = [*np.flatnonzero(opens), len(forms)]
    for sentence, comment in zip(
        np.searchsorted(lines[opens], list(comments)), comments.values(), strict=True
    ):
        own = slice(*bounds[sentence : sentence + 2])
        if sentence + 1 < len(bounds) and "".join(words[own]) == "".join(comment):
            breaks = set(accumulate(map(len, comment)))
            spaced[own] = [end in breaks for end in accumulate(map(len, words[own]))]
    return spaced


def parse(shard: Shard, placed: bool) -> Parsed:
    (block,) = shard.records
    assert isinstance(block, bytes)
    tokens, places = read(block, shard.file, shard.lines[0], shard.columns)
    if places.is_empty():
        return Parsed()
    sentences = None
    if placed:
        lines, opens = places["line"].to_numpy(), places["sentence"].is_first_distinct().to_numpy()
        spaced = _spacing(block, shard.lines[0], tokens.form, lines, opens)
        sentences = Sentences.of(tokens.form, spaced, opens, lines)
    return Parsed.of_tree(places["sentence"][-1] + 1, tokens, sentences)
