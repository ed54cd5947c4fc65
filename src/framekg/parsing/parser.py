"""Raw text through a spaCy pipeline: the packaged one, or the user's."""

import re
import warnings
from collections import Counter
from functools import cache
from typing import TYPE_CHECKING

import polars as pl
from threadpoolctl import threadpool_limits

from framekg.errors import InputError
from framekg.parsing import spacy_internals
from framekg.parsing.parsed import Parsed
from framekg.parsing.spacy_documents import extract_docs
from framekg.readers import plain
from framekg.readers.shards import Shard
from framekg.resources import DATA

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

PACKAGED = DATA / "parser"
_UNUSED = ["ner", "lemmatizer", "senter", "textcat", "textcat_multilabel", "entity_linker"]
_PIECE = 200  # characters; short documents keep the parser's batches wide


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


def parse(shard: Shard, parser: str | None, examples: bool) -> Parsed:
    nlp = load(parser)
    records = zip(shard.lines, map(str, shard.records), strict=True)
    pieces = [piece for line, text in records for piece in plain.pieces(line, text, _PIECE)]
    repeats = Counter(text for _, text in pieces if text.strip())
    if not repeats:
        return Parsed()
    texts = list(repeats)
    flat = (re.sub(r"\s*\n\s*", " ", text).strip() if "\n" in text else text for text in texts)
    docs = annotate([nlp.make_doc(text) for text in flat], parser)
    pairs = extract_docs(docs, examples)
    pairs = pairs.with_columns(count=pl.Series(list(repeats.values())).gather(pairs["doc"]))
    if examples:
        first = {text: line for line, text in reversed(pieces)}
        lines = [
            first[texts[doc]] + texts[doc].count("\n", 0, offset)
            for doc, offset in pairs.select("doc", "offset").iter_rows()
        ]
        pairs = pairs.with_columns(line=pl.Series(lines, dtype=pl.Int64))
    if len(nlp.vocab) > spacy_internals.MAX_VOCABULARY:
        load.cache_clear()
    return Parsed(len(shard.records), pairs)
