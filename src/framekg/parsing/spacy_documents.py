"""spaCy documents, fresh from a pipeline or stored in a DocBin, as token arrays and pairs."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from framekg.errors import InputError
from framekg.parsing.parsed import Parsed
from framekg.parsing.slots import extract
from framekg.parsing.tokens import Tokens, dep_code, tag_code
from framekg.readers.shards import Shard

if TYPE_CHECKING:
    from spacy.tokens import Doc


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


def extract_docs(docs: Sequence["Doc"], examples: bool) -> pl.DataFrame:
    """The pairs with their `doc`; with `examples`, also the `sentence` and the verb's `offset`."""
    pairs = extract(to_tokens(docs))
    starts = np.cumsum([0, *map(len, docs)])
    doc = np.searchsorted(starts, pairs["token"].to_numpy(), side="right") - 1
    pairs = pairs.with_columns(doc=pl.Series(doc))
    if not examples:
        return pairs
    verbs = [docs[at][int(token - starts[at])] for at, token in pairs["doc", "token"].iter_rows()]
    return pairs.with_columns(
        sentence=pl.Series([" ".join(verb.sent.text.split()) for verb in verbs], dtype=pl.String),
        offset=pl.Series([verb.idx for verb in verbs], dtype=pl.Int64),
    )


def parse(shard: Shard, examples: bool) -> Parsed:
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
    pairs = extract_docs(docs, examples).with_columns(line=pl.col("doc") + 1)
    return Parsed(len(docs), pairs)
