"""Tokens as the words that are counted: their lemmas, and which of them are words at all."""

import numpy as np
import polars as pl

from framekg.lexicon import morphology, spelling
from framekg.parsing.tokens import Indices, Tag, Tokens
from framekg.schema import MAX_WORD

# The Penn tag set files these pronouns under nouns.
PRONOUNS = [
    *(start + end for start in ("any", "every", "some") for end in ("body", "one", "thing")),
    *"nobody none nothing one other thee thou her hers yours".split(),
]
_NOT_NOUNS = [*PRONOUNS, *"o'clock o’clock mid non up off by hath hast shalt".split()]
_WORD = r"^\p{L}[\p{L}\p{M}\p{N}]*(?:[-'’ ][\p{L}\p{M}\p{N}]+)*$"


def lower(tokens: Tokens, at: Indices) -> pl.Series:
    """Null for -1."""
    return tokens.form.gather(pl.Series(at).replace(-1, None)).str.to_lowercase()


def phrase(*words: pl.Series) -> pl.Series:
    return pl.select(pl.concat_str(list(words), separator=" ", ignore_nulls=True)).to_series()


def lemmas(tokens: Tokens, at: Indices, pos: str) -> pl.Series:
    given = pl.repeat(None, len(at), dtype=pl.String, eager=True)
    if tokens.lemma is not None:
        given = tokens.lemma.gather(at).str.to_lowercase()
        if (given != "_").fill_null(False).all():
            return spelling.respelt(given)
    words = pl.DataFrame(
        {
            "form": tokens.form.gather(at),
            "inflected": ~np.isin(tokens.tag[at], (Tag.NOUN, Tag.BASE)),
            "given": spelling.respelt(given.replace("_", None)),
        }
    )
    missing = words.filter(pl.col("given").is_null()).select("form", "inflected").unique()
    found = [
        morphology.lemma(form, pos, inflected=inflected)
        if pos == "n" or morphology.may_be_verb(form, inflected=inflected)
        else ""
        for form, inflected in missing.iter_rows()
    ]
    missing = missing.with_columns(found=pl.Series(found, dtype=pl.String))
    joined = words.join(missing, on=["form", "inflected"], how="left", maintain_order="left")
    return joined.select(pl.coalesce("given", "found")).to_series()


def _is_word(word: pl.Expr) -> pl.Expr:
    return word.str.contains(_WORD) & word.str.len_chars().is_between(2, MAX_WORD)


# Not the copula, pronouns, or symbols, numbers and letters that a tagger took for words.
IS_VERB = _is_word(pl.col("verb")) & ~pl.col("verb").str.contains("^be( |$)")
IS_PREPOSITION = (pl.col("preposition") == "") | pl.col("preposition").str.contains(_WORD)


def is_noun(column: str) -> pl.Expr:
    return _is_word(pl.col(column)) & ~pl.col(column).is_in(_NOT_NOUNS)


def keep_words(pairs: pl.DataFrame) -> pl.DataFrame:
    return pairs.filter(IS_VERB, is_noun("noun"), IS_PREPOSITION)
