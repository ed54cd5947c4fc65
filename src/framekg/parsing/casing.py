"""Sentences in capitals or in title case, as they would be written in running text."""

import re
from functools import cache

import polars as pl

from framekg.lexicon import wordnet
from framekg.lexicon.packaged import table
from framekg.lexicon.spelling import is_english

_MINOR = "a|an|and|as|at|but|by|for|from|in|into|nor|of|on|onto|or|over|the|to|up|with"
_ARTICLE = re.compile(r"(?i)\b(the|an?) $")
_GAP = r"[^\w.!?]++"
_WORD = rf"(?:[A-Z\d]\w*+(?:['’-]\w++)*+|(?:{_MINOR})\b)"
# A whole sentence of three words or more, none of them in lower case but for the minor ones.
_RAISED = re.compile(
    rf"(?:^|(?<=[.!?]))[^\w.!?]*+(?=[A-Z\d]){_WORD}(?:{_GAP}{_WORD}){{2,}}+[^\w.!?]*+(?![^.!?])"
)


@cache
def _names() -> tuple[frozenset[str], frozenset[str]]:
    """Words that are mostly names, and those of them that are common nouns too."""
    names = table("casing").filter("capital")["word"]
    senses = wordnet.senses("n").filter(pl.col("lemma").is_in(names.implode()))
    common = senses.join(table("synsets"), on="synset").filter(
        pl.col("name").str.contains("^[a-z]")
    )
    return frozenset(names), frozenset(common["lemma"])


def _word(found: re.Match[str]) -> str:
    word, (names, common) = found[0].lower(), _names()
    stem = re.split("['’]", word)[0].removesuffix("n" if word.endswith(("n't", "n’t")) else "")
    is_name = stem == "i" or stem in names or not (is_english(stem) or stem in ("a", "ca", "wo"))
    if stem in common and _ARTICLE.search(found.string[max(found.start() - 5, 0) : found.start()]):
        is_name = False  # "The Miller Sold The Flour"
    cased = (word.capitalize() if found[0].isupper() else found[0]) if is_name else word
    return cased if len(cased) == len(found[0]) else found[0]


def _sentence(found: re.Match[str]) -> str:
    text = found[0]
    if (
        not text.isupper()
        and len(text.split()) < 4
        and not re.search(rf"(?i)\b(?:{_MINOR})\b", text)
    ):
        return text  # more likely a name, after "Mr."
    lowered = re.sub(r"[^\W\d_]+(?:['’][^\W\d_]+)?", _word, text)
    return re.sub(r"^\W*[a-z]", lambda first: first[0].upper(), lowered)


def recased(text: str) -> str:
    """As long as `text`, so that places in it still hold.

    >>> recased("MARY DIDN'T CUT THE BREAD. The Dog Ate a Bone in Paris. We met Bill Stone.")
    "Mary didn't cut the bread. The dog ate a bone in Paris. We met Bill Stone."
    """
    return _RAISED.sub(_sentence, text)
