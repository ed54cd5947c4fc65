"""spaCy documents, fresh from a pipeline or stored in a DocBin, as token arrays and pairs."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from framekg.errors import InputError
from framekg.parsing.parsed import Parsed
from framekg.parsing.sentences import Sentences
from framekg.parsing.tokens import Indices, Mask, Tokens, dep_code, tag_code
from framekg.readers.shards import Shard

if TYPE_CHECKING:
    from spacy.tokens import Doc

_LONG_SENTENCE = 80  # tokens


def to_tokens(docs: Sequence["Doc"]) -> Tokens:
    """Needs at least one document, all with one vocabulary."""
    strings = docs[0].vocab.strings
    attributes: list[int | str] = ["ORTH", "TAG", "DEP", "HEAD", "POS", "MORPH", "LEMMA"]
    cells = np.concatenate([doc.to_array(attributes) for doc in docs])
    orth, penn, dep, head, universal, features, lemma = np.ascontiguousarray(cells.T)

    def words(hashes: NDArray[np.uint64]) -> pl.Series:
        distinct, at = np.unique(hashes, return_inverse=True)
        texts = [strings[key] or None for key in distinct.tolist()]
        return pl.Series(texts, dtype=pl.String).gather(at)

    def codes(code: Callable[..., int], *columns: NDArray[np.uint64]) -> NDArray[np.int8]:
        # The columns are hashes already, so their sum tells their combinations apart.
        _, first, at = np.unique(sum(columns), return_index=True, return_inverse=True)
        found = [code(*(strings[int(column[row])] for column in columns)) for row in first]
        return np.array(found, np.int8)[at]

    return Tokens(
        form=words(orth),
        tag=codes(tag_code, penn, universal, features),
        dep=codes(dep_code, dep),
        head=head.astype(np.intp) + np.arange(len(head)),
        lemma=words(lemma) if lemma.any() else None,
    )


def _openings(forms: pl.Series, by_parser: Mask, by_document: Mask) -> Mask:
    """A parser also breaks sentences at random, so a break needs punctuation to bear it out."""
    form = pl.col("form")
    stop, closer = form.str.contains("[.!?…]$"), form.str.contains(r"""^["'”’)\]]*\s*$""")
    ended = pl.when(~closer).then(stop).forward_fill().shift(1).fill_null(False)
    surely = (form.shift(1) == ".") & form.str.contains(r"^\p{Lu}")
    marks = forms.fill_null("").to_frame("form").select(ended=ended, surely=surely.fill_null(False))
    opens = by_document | (by_parser & marks["ended"].to_numpy()) | marks["surely"].to_numpy()
    sentence = np.cumsum(opens) - 1
    unpunctuated = np.bincount(sentence)[sentence] > _LONG_SENTENCE
    return np.asarray(opens | (by_parser & unpunctuated))


def sentences_of(docs: Sequence["Doc"], tokens: Tokens, line: Indices) -> Sentences:
    """`line` is each token's."""
    spaced, starts = np.concatenate([doc.to_array(["SPACY", "SENT_START"]) for doc in docs]).T == 1
    by_document = np.diff(document_numbers(docs), prepend=-1) > 0
    return Sentences.of(tokens.form, spaced, _openings(tokens.form, starts, by_document), line)


def document_numbers(docs: Sequence["Doc"]) -> Indices:
    """For each token."""
    return np.repeat(np.arange(len(docs)), [*map(len, docs)])


def parse(shard: Shard, placed: bool) -> Parsed:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    (content,) = shard.records
    assert isinstance(content, bytes)
    try:
        docs = list(DocBin().from_bytes(content).get_docs(Vocab()))
    except (ValueError, KeyError, TypeError, IndexError, AssertionError) as error:
        raise InputError(
            f"{shard.file}: this is not a whole spaCy DocBin. Save it again."
        ) from error
    for number, doc in enumerate(docs, 1):
        if not (doc.has_annotation("DEP") and any(map(doc.has_annotation, ("TAG", "POS")))):
            raise InputError(
                f"{shard.file}, document {number}: it has no tags or no parse. "
                "Save parsed documents, or give framekg their text."
            )
    if not any(map(len, docs)):
        return Parsed()
    tokens = to_tokens(docs)
    sentences = sentences_of(docs, tokens, document_numbers(docs) + 1) if placed else None
    return Parsed.of_tree(len(docs), tokens, sentences)
