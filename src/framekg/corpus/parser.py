"""Raw text through a spaCy pipeline: the packaged one, or the user's."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from framekg.corpus import plain
from framekg.corpus.docs import extract_docs
from framekg.corpus.shards import Shard, Tally, tally
from framekg.errors import InputError
from framekg.resources import DATA

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

PACKAGED = DATA / "parser"
_UNUSED = ["ner", "lemmatizer", "senter", "textcat", "textcat_multilabel", "entity_linker"]
_PIECE = 200  # characters; short documents keep the parser's batches wide
_BATCH_TOKENS = 8_000
_MAX_VOCABULARY = 500_000  # spaCy remembers every word; past this the pipeline is loaded afresh


@cache
def load(name: str | None) -> "Language":
    import spacy
    from thinc.api import NumpyOps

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
    ops = NumpyOps(use_blis=False)  # numpy's BLAS is several times faster than spaCy's own
    for _, component in nlp.pipeline:
        for layer in component.model.walk() if hasattr(component, "model") else ():
            layer.ops = ops if isinstance(layer.ops, NumpyOps) else layer.ops
    tokenizer: Any = nlp.tokenizer
    tokenizer.max_cache_size = _MAX_VOCABULARY
    if name is None:  # each attribute is worked out for every new word, so keep those it reads
        from spacy.attrs import LANG, LOWER, NORM, SHAPE, SUFFIX

        vocab: Any = nlp.vocab
        read = (LANG, LOWER, NORM, SHAPE, SUFFIX)
        vocab.lex_attr_getters = {key: vocab.lex_attr_getters[key] for key in read}
    return nlp


def _batches(docs: list["Doc"]) -> Iterator[list["Doc"]]:
    """Documents of like length, as the parser steps through a batch until its longest is done."""
    batch, size = [], 0
    for doc in sorted(docs, key=len):
        batch.append(doc)
        size += len(doc)
        if size >= _BATCH_TOKENS:
            yield batch
            batch, size = [], 0
    yield from filter(None, [batch])


def _run_packaged(nlp: "Language", docs: list["Doc"]) -> None:
    """What `nlp.pipe` does, by two shorter routes that give the same parses."""
    from spacy.tokens import Doc

    components: list[Any] = [component for _, component in nlp.pipeline]
    encoder, tagger, parser = components
    embed, encode = encoder.model.get_ref("embed"), encoder.model.get_ref("encode")
    # A word's embedding does not depend on its context, so each distinct word is embedded once.
    words = [doc.to_array("ORTH") for doc in docs]
    distinct, at = np.unique(np.concatenate(words), return_inverse=True)
    spelled = [nlp.vocab.strings[word] for word in distinct.tolist()]
    vectors = embed.predict([Doc(nlp.vocab, words=spelled)])[0]
    rows = dict(zip(map(id, docs), np.split(at, np.cumsum([*map(len, words)])), strict=False))
    for batch in _batches(docs):
        encoder.set_annotations(batch, encode.predict([vectors[rows[id(doc)]] for doc in batch]))
        tagger.set_annotations(batch, tagger.predict(batch))
        # Scoring a whole batch's states with numpy beats spaCy's own loop over them.
        states = unfinished = parser.moves.init_batch(batch)
        step = parser.model.predict(batch)
        while unfinished:
            unfinished = parser.transition_states(unfinished, step.predict(unfinished))
        step.clear_memory()
        parser.set_annotations(batch, states)


def annotate(docs: list["Doc"], parser: str | None) -> list["Doc"]:
    """Tag and parse documents that are tokenised with the pipeline's vocabulary."""
    nlp = load(parser)
    with threadpool_limits(1):  # also keeps results the same whatever --jobs is
        if parser is not None:
            return list(nlp.pipe(docs, batch_size=64))
        _run_packaged(nlp, docs)
    return docs


def count(shard: Shard, parser: str | None, examples: bool) -> Tally:
    nlp = load(parser)
    records = zip(shard.lines, map(str, shard.records), strict=True)
    pieces = [piece for line, text in records for piece in plain.pieces(line, text, _PIECE)]
    repeats = Counter(text for _, text in pieces if text.strip())
    if not repeats:
        return Tally()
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
    if len(nlp.vocab) > _MAX_VOCABULARY:
        load.cache_clear()
    return tally(pairs, shard.modality, len(shard.records))
