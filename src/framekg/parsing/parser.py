"""Raw text through a spaCy pipeline: the packaged one, or the user's."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from framekg.errors import InputError
from framekg.parsing import spacy_internals
from framekg.parsing.casing import recased
from framekg.parsing.parsed import Parsed, Repeats
from framekg.parsing.sentences import Sentences
from framekg.parsing.spacy_documents import document_numbers, sentences_of, to_tokens
from framekg.parsing.tokens import Indices, Tokens, ranges
from framekg.readers import plain
from framekg.readers.shards import PART, Shard
from framekg.resources import DATA

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

PACKAGED = DATA / "parser"
_UNUSED = ["ner", "lemmatizer", "senter", "textcat", "textcat_multilabel", "entity_linker"]
_PIECE = 1  # each sure sentence is parsed alone, so that its neighbours cannot change its parse


@cache
def load(name: str | None) -> "Language":
    import spacy

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            nlp = spacy.load(name or PACKAGED, exclude=_UNUSED)
    except (OSError, ValueError, AttributeError, ImportError) as error:
        raise InputError(
            f"Cannot load the spaCy pipeline {name or PACKAGED}. Give an installed pipeline's "
            f"name (python -m spacy download NAME) or its folder. spaCy says: {error}"
        ) from error
    if nlp.lang != "en" or not nlp("She cut the bread.").has_annotation("DEP"):
        raise InputError(f"The spaCy pipeline {name} has no English parser. Choose another.")
    spacy_internals.tune(nlp, packaged=name is None)
    return nlp


def annotate(docs: list["Doc"], parser: str | None) -> list["Doc"]:
    """Tag and parse documents that are tokenised with the pipeline's vocabulary."""
    nlp = load(parser)
    with threadpool_limits(1):  # also keeps results the same whatever --jobs is
        if parser is not None:
            return list(nlp.pipe(docs, batch_size=64))
        spacy_internals.run_packaged(nlp, docs)
    return docs


def _lines(docs: list["Doc"], texts: list[str], starts: dict[str, int]) -> Indices:
    """Each token's line, where its text is first met."""
    lines = np.array([starts[text] for text in texts])[document_numbers(docs)]
    for end, doc, text in zip(np.cumsum([*map(len, docs)]), docs, texts, strict=True):
        if "\n" in text:
            # The parser saw each run of line ends as one space.
            breaks = [len(_flat(text[: found.start()])) for found in re.finditer("\n", text)]
            lines[end - len(doc) : end] += np.searchsorted(breaks, doc.to_array("IDX"))
    return np.asarray(lines)


def _forget_words(nlp: "Language") -> None:
    if len(nlp.vocab) > spacy_internals.MAX_VOCABULARY:
        load.cache_clear()


def _pieces(shard: Shard) -> Iterator[tuple[int, int, str, str]]:
    """Each sentence or so: its record's line, its own, and its text as written and as parsed."""
    for start, text in zip(shard.lines, map(str, shard.records), strict=True):
        cased, at = recased(text), 0
        for line, piece in plain.pieces(start, cased, _PIECE):
            at = cased.index(piece, at) + len(piece) if cased != text else 0
            if piece.strip():
                yield start, line, text[at - len(piece) : at] if at else piece, piece


def _flat(text: str) -> str:
    return re.sub(r"\s*\n\s*", " ", text).strip() if "\n" in text else text


def _as_written(docs: list["Doc"], cased: dict[str, str], tokens: Tokens) -> Tokens:
    places, forms, first = list[int](), list[str](), 0
    for doc, (text, parsed) in zip(docs, cased.items(), strict=True):
        if text != parsed:
            written = _flat(text)
            places += range(first, first + len(doc))
            forms += [written[token.idx : token.idx + len(token)] for token in doc]
        first += len(doc)
    return replace(tokens, form=tokens.form.clone().scatter(places, forms)) if places else tokens


def parse(shard: Shard, parser: str | None, placed: bool) -> Parsed:
    nlp, pieces = load(parser), list(_pieces(shard))
    if not (cased := {text: parsed for *_, text, parsed in pieces}):
        return Parsed()
    docs = annotate([nlp.make_doc(_flat(text)) for text in cased.values()], parser)
    tokens, document, sentences = to_tokens(docs), document_numbers(docs), None
    number = {text: at for at, text in enumerate(cased)}
    starts, met = np.array([(start, number[text]) for start, _, text, _ in pieces]).T
    if placed:
        lines = _lines(docs, list(cased), {text: line for _, line, text, _ in reversed(pieces)})
        sentences = sentences_of(docs, _as_written(docs, cased, tokens), lines)
        first = np.searchsorted(document[sentences.bounds[:-1]], np.arange(len(docs) + 1))
        piece, sentence = ranges(first[met], first[met + 1])
        sentences = replace(
            sentences, places=pl.DataFrame({"number": sentence, "line": starts[piece]})
        )
    parsed = Parsed.of_tree(len(shard.records), tokens, sentences)
    assert parsed.pairs is not None
    counts = np.bincount(met)[document[parsed.pairs["token"].to_numpy()]]
    _forget_words(nlp)
    repeats = Repeats(document, met, starts // PART)
    return replace(
        parsed,
        pairs=parsed.pairs.with_columns(count=counts),
        by_packaged=parser is None,
        repeats=repeats,
    )


def reparse(sentences: Sentences) -> Tokens:
    """The packaged parser's trees for sentences that came with another's."""
    from spacy.tokens import Doc

    nlp, words = load(None), sentences.form.replace("", " ").to_list()
    docs = [Doc(nlp.vocab, words=words[start:end]) for start, end in pairwise(sentences.bounds)]
    tokens = to_tokens(annotate(docs, None))
    _forget_words(nlp)
    return tokens
