"""Inflected forms to lemmas."""

import re
from functools import cache

import polars as pl

from framekg.lexicon import spelling
from framekg.lexicon.packaged import scan

PREFIXES = "(?:re|un|over|under|out|up|down|mis|pre|de|dis|co|sub)-?"
# For words that WordNet lacks; the first ending that matches is replaced.
_ENDINGS = {
    "n": [(r"(?<=..[^aeiou])ies", "y"), (r"(?<=ss|sh|ch|.x)es", ""), (r"(?<=..[^su])(?<!si)s", "")],
    "v": [
        (r"(?<=.[^aeiou])ie[sd]", "y"),
        (r"(?<=ss|sh|ch|.x)es", ""),
        (r"(?<=..[^s])s", ""),
        (r"(?<=[aeiou])([bdgmnpt])\1(ed|ing)", r"\1"),
        (r"([^eo]at|i[sz]|[^aeiou]l|[cuv]|[^n]g|[^aeiou][aiou][bdkmp])(ed|ing)", r"\1e"),
        (r"(?<=...)(ed|ing)", ""),
    ],
}


@cache
def _forms(pos: str) -> tuple[frozenset[str], dict[str, str]]:
    rows = scan("forms").filter(pos=pos).collect()
    inflected = rows.filter("inflected")
    return (
        frozenset(rows.filter(~pl.col("inflected"))["form"].to_list()),
        dict(zip(inflected["form"].to_list(), inflected["lemma"].to_list(), strict=True)),
    )


@cache
def verb_forms() -> pl.Series:
    """Every form of WordNet's verbs, as one list."""
    return scan("forms").filter(pos="v").select(pl.col("form").implode()).collect().to_series()


def lemma(form: str, pos: str, *, inflected: bool = True) -> str:
    """The lower-case lemma of a noun (`pos` "n") or a verb ("v"), in its usual spelling.

    >>> lemma("Found", "v"), lemma("found", "v", inflected=False), lemma("kinases", "n")
    ('find', 'found', 'kinase')
    """
    return spelling.usual(_lemma(_listed_spelling(form, pos), pos, inflected))


def _listed_spelling(form: str, pos: str) -> str:
    form = form.lower()
    return form if any(form in listed for listed in _forms(pos)) else spelling.usual(form)


def _lemma(form: str, pos: str, inflected: bool) -> str:
    lemmas, inflections = _forms(pos)
    if form in lemmas and not inflected:
        return form
    if form in inflections:
        return inflections[form]
    if form in lemmas or not inflected:
        return form
    prefixed = re.fullmatch(f"({PREFIXES})(.{{4,}})", form)
    if prefixed and prefixed[2] in inflections:
        return prefixed[1] + inflections[prefixed[2]]
    if pos == "v":  # a noun used as a verb: "showcased"
        stem = re.sub("(ed|ing)$", "", form)
        if stem != form and stem + "e" in _forms("n")[0] and stem not in _forms("n")[0]:
            return stem + "e"
    for ending, replacement in _ENDINGS[pos]:
        guess, found = re.subn(ending + "$", replacement, form)
        if found:
            return guess
    return form


def may_be_verb(form: str, *, inflected: bool) -> bool:
    """False for what a tagger can only have mistaken for a verb, such as "fro" or "theorem"."""
    form = _listed_spelling(form, "v")
    lemmas, inflections = _forms("v")
    if form in lemmas or form in inflections:
        return True
    if inflected:
        return form.endswith(("s", "ed", "ing")) or lemma(form, "v") != form
    return len(form) > 3


def candidates(word: str, pos: str) -> list[str]:
    """The lemmas that a typed word may stand for, the word itself first.

    >>> candidates("Took_off", "v")
    ['took_off', 'took off', 'take off']
    """
    typed = " ".join(word.lower().split())
    spaced = typed.replace("_", " ")
    head, gap, particle = spaced.partition(" ") if pos == "v" else (spaced, "", "")
    # One filtered read is far quicker than loading every form for a single word.
    listed = scan("forms").filter(pos=pos, form=head).collect()["lemma"].to_list()
    lemmas = [base + gap + particle for base in listed or [lemma(head, pos)]]
    return list(dict.fromkeys([typed, spaced, *lemmas, *map(spelling.usual, [spaced, *lemmas])]))
