"""All that framekg does with parts of spaCy that are not its public interface.

pyproject.toml bounds spaCy's version for this module's sake, and a test compares its parses with
those of `nlp.pipe`.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from framekg.lexicon.spelling import respelt

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

MAX_VOCABULARY = 500_000  # spaCy remembers every word; past this the pipeline is loaded afresh
_BATCH_TOKENS = 8_000


def tune(nlp: "Language", *, packaged: bool) -> None:
    from thinc.api import NumpyOps

    ops = NumpyOps(use_blis=False)  # numpy's BLAS is several times faster than spaCy's own
    for _, component in nlp.pipeline:
        for layer in component.model.walk() if hasattr(component, "model") else ():
            layer.ops = ops if isinstance(layer.ops, NumpyOps) else layer.ops
    tokenizer: Any = nlp.tokenizer
    tokenizer.max_cache_size = MAX_VOCABULARY
    if packaged:  # each attribute is worked out for every new word, so keep those it reads
        from spacy.attrs import LANG, LOWER, NORM, SHAPE, SUFFIX

        vocab: Any = nlp.vocab
        read = (LANG, LOWER, NORM, SHAPE, SUFFIX)
        vocab.lex_attr_getters = {key: vocab.lex_attr_getters[key] for key in read}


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


def run_packaged(nlp: "Language", docs: list["Doc"]) -> None:
    """What `nlp.pipe` does, by two shorter routes that give the same parses; but each word is read
    in its usual spelling."""
    from spacy.tokens import Doc

    components: list[Any] = [component for _, component in nlp.pipeline]
    encoder, tagger, parser = components
    embed, encode = encoder.model.get_ref("embed"), encoder.model.get_ref("encode")
    # A word's embedding does not depend on its context, so each distinct word is embedded once.
    words = [doc.to_array("ORTH") for doc in docs]
    distinct, at = np.unique(np.concatenate(words), return_inverse=True)
    spelled = respelt(pl.Series([nlp.vocab.strings[word] for word in distinct.tolist()])).to_list()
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
