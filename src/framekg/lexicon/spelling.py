"""One spelling for each word: American, and without accents."""

import re
import unicodedata
from functools import cache

import polars as pl

from framekg.lexicon.packaged import scan, table

_LIGATURES = {"æ": "ae", "œ": "oe", "Æ": "Ae", "Œ": "Oe"}
FUNCTION_WORDS = {
    *"that this with from they them their these those what which when where while would".split(),
    *"could should shall your into onto than whom whose because until unless although upon".split(),
    *"without against among itself himself herself themselves something anything towards".split(),
}


@cache
def _words() -> frozenset[str]:
    others = table("casing").filter(~pl.col("capital"))["word"]
    return frozenset([*scan("forms").select("form").collect()["form"], *others])


def is_english(word: str) -> bool:
    """Whether WordNet or the English corpus has this lower-case word."""
    return word in _words()


def unaccented(word: str) -> str:
    """Letters of other alphabets stay as they are.

    >>> unaccented("façade"), unaccented("ﬁancée"), unaccented("йод")
    ('facade', 'fiancee', 'йод')
    """

    def plain(letter: re.Match[str]) -> str:
        parts = unicodedata.normalize("NFKD", letter[0])
        return "".join(_LIGATURES.get(one, one) for one in parts if not unicodedata.combining(one))

    return re.sub("(?<=[A-Za-z])[\u0300-\u036f]+", "", re.sub("[À-ɏḀ-ỿﬀ-ﬆ]", plain, word))


@cache
def _usual() -> dict[str, str]:
    return dict(table("spellings").iter_rows())


def usual(word: str) -> str:
    """Each part of a phrase or compound is respelt, and a first capital stays.

    >>> usual("Tyres"), usual("colour-blind"), usual("sautéed"), usual("four")
    ('Tires', 'color-blind', 'sauteed', 'four')
    """
    word = word if word.isascii() else unaccented(word)
    if not word.isalpha():
        return re.sub("[A-Za-z]{4,}", lambda part: usual(part[0]), word)
    found = _usual().get(word.lower(), word)
    return found[0].upper() + found[1:] if word[0].isupper() else found


def respelt(words: pl.Series) -> pl.Series:
    distinct = words.drop_nulls().unique()
    # Plain words that the table lacks are nearly all, and need no call each.
    listed = distinct.str.to_lowercase().is_in(table("spellings")["variant"].implode())
    odd = distinct.filter(listed | distinct.str.contains("[^A-Za-z]"))
    changes = {word: new for word in odd if (new := usual(word)) != word}
    return words.replace(changes) if changes else words


def slips(word: str) -> set[str]:
    """What a word may be a slip for: letters swapped or doubled, or a vowel wrong, lost or added.

    >>> "receive" in slips("recieve"), "grip" in slips("grep"), "test" in slips("text")
    (True, True, False)
    """
    found = set()
    for before, after in ((word[:at], word[at:]) for at in range(1, len(word))):
        found |= {before[:-1] + after[0] + before[-1] + after[1:], before + after[0] + after}
        found |= {before + vowel + after for vowel in "aeiou"}
        if after[0] in "aeiou" or after[0] == before[-1]:
            found |= {before + vowel + after[1:] for vowel in ("", *"aeiou")}
    return found - {word}
