"""What an argument's span holds: its head, its slot, and the word that fills it."""

from functools import cache

import numpy as np
import polars as pl
from polars import col

from framekg.lexicon import spelling, wordnet
from framekg.lexicon.packaged import scan
from framekg.parsing import words
from framekg.parsing.slots import INDIRECT, RELATIVES, Links, slots_of
from framekg.parsing.tokens import Dep, Indices, Tag, Tokens, ranges
from framekg.schema import SLOTS

_DEPTH = 8  # doublings; no span is deeper than 2 ** _DEPTH
_NOMINAL = ("noun", "name", "pronoun")
_PERSONS = {
    form: forms.split()[0]
    for forms in "i me myself,you yourself yourselves,he him himself,she her herself,it itself,"
    "we us ourselves,they them themselves,who whom".split(",")
    for form in forms.split()
}
_PRONOUNS = [
    *(*_PERSONS, *words.PRONOUNS, *RELATIVES),
    *"this these those what whatever whoever his its my our your their mine ours theirs".split(),
    *"all another any both each either neither others some many few several".split(),
]


@cache
def _nouns() -> pl.Series:
    return wordnet.senses("n")["lemma"].unique().implode()


@cache
def _compounds() -> pl.Series:
    """WordNet's two-word nouns, unless the first word is mostly an adjective, as in "young man"."""
    uses = (
        scan("senses")
        .group_by(first="lemma")
        .agg(
            nominal=(col("count") + 1).filter(pos="n").sum()
            >= (col("count") + 1).filter(pos="a").sum()
        )
    )
    terms = (
        wordnet.senses("n").lazy().select("lemma", first=col("lemma").str.extract(r"^(\S+) \S+$"))
    )
    return (
        terms.join(uses.filter("nominal"), on="first")
        .select("lemma")
        .collect()
        .to_series()
        .implode()
    )


def _heads(tokens: Tokens, links: Links, first: Indices, last: Indices) -> Indices:
    """The word that has most of each span under it, prepositions and punctuation aside."""
    span, token = ranges(first, last + 1)
    above = links.head[token]
    top = np.arange(len(token)) + np.where(
        (above >= first[span]) & (above <= last[span]), above - token, 0
    )
    for _ in range(_DEPTH):
        top = top[top]
    is_word = tokens.form.gather(token).str.contains(r"\w").fill_null(False).to_numpy()
    is_word = is_word & ~links.is_case[token]
    merit = np.bincount(top, is_word, len(top)) * (is_word & (tokens.tag[token] != Tag.PREPOSITION))
    order = np.lexsort((-token, -merit, span))  # of two alike the later, as English puts heads last
    return np.asarray(token[order[np.searchsorted(span, np.arange(len(first)))]])


def _lemmas(tokens: Tokens, heads: Indices) -> pl.Series:
    verbs = tokens.tag[heads] >= Tag.BASE
    found = [words.lemmas(tokens, heads[~verbs], "n"), words.lemmas(tokens, heads[verbs], "v")]
    return pl.concat(found).gather(np.argsort(np.argsort(verbs, kind="stable")))


def _kinds(tokens: Tokens, links: Links, rows: pl.DataFrame) -> pl.DataFrame:
    head, first = rows["head"].to_numpy(), rows["first"].to_numpy()
    # In UD the predicate heads "that he is ill", and only its subject shows a clause.
    has_subject = np.zeros(len(tokens.tag), bool)
    has_subject[links.head[tokens.dep == Dep.SUBJECT]] = True
    tag, form = pl.lit(pl.Series(tokens.tag[head])), col("form")
    rows = rows.with_columns(form=words.lower(tokens, head), lemma=_lemmas(tokens, head))
    before = words.lower(tokens, np.where(head > first, head - 1, -1))
    compound = spelling.respelt(before) + " " + rows["lemma"]
    is_noun = tag.is_in([Tag.NOUN, Tag.PLURAL]) & words.is_noun("lemma")
    capital = tokens.form.gather(head).str.contains(r"^\p{Lu}")
    kind = (
        pl.when((tag >= Tag.BASE) | pl.Series(has_subject[head] & (head > first)))
        .then(pl.lit("clause"))
        .when((tag == Tag.NAME) | (is_noun & capital & ~col("lemma").is_in(_nouns())))
        .then(pl.lit("name"))
        .when(tag.is_in([Tag.PRONOUN, Tag.RELATIVE]) | form.is_in(_PRONOUNS))
        .then(pl.lit("pronoun"))
        .when(is_noun)
        .then(pl.lit("noun"))
        .otherwise(pl.lit("other"))
    )
    filler = (
        pl.when(kind="noun")
        .then(pl.when(compound.is_in(_compounds())).then(compound).otherwise("lemma"))
        .when(kind="pronoun")
        .then(form.replace(_PERSONS))
        .when(kind="name")
        .then(tokens.form.gather(head))
        .when(tag >= Tag.BASE)
        .then(pl.coalesce(col("lemma").replace("", None), form))
        .otherwise(form)
    )
    return rows.with_columns(kind=kind).with_columns(filler=filler)


def _slots(tokens: Tokens, links: Links, rows: pl.DataFrame) -> pl.DataFrame:
    """The parser's slot; where it has not joined the head to the verb, the span's own place."""
    verb, first, head = (rows[name].to_numpy() for name in ("token", "first", "head"))
    owner, link = links.of(verb)
    same = links.noun[link] == head[owner]
    joined = np.full(rows.height, -1)
    joined[owner[same][::-1]] = link[same][::-1]
    slot, case, second = (
        np.append(one, -1)[joined] for one in (links.slot, links.case, links.second_case)
    )

    marked = (joined < 0) & (tokens.tag[first] == Tag.PREPOSITION) & (first < head)
    following = np.minimum(first + 1, head)
    case[marked] = first[marked]
    paired = marked & (following < head) & (tokens.tag[following] == Tag.PREPOSITION)
    second[paired] = following[paired]
    function = np.where(marked, Dep.OBLIQUE, np.where(head < verb, Dep.SUBJECT, Dep.OBJECT))
    by = (words.lower(tokens, case) == "by").fill_null(False).to_numpy()
    guess = slots_of(function, links.passive[verb], np.zeros_like(by), by)
    slot = np.where(joined >= 0, slot, guess)
    case[slot != INDIRECT] = second[slot != INDIRECT] = -1
    rows = rows.with_columns(
        slot=pl.Series(SLOTS).gather(slot),
        preposition=words.phrase(words.lower(tokens, case), words.lower(tokens, second)),
        sure=(joined >= 0) | marked,
    ).with_columns(col("sure") & col("kind").is_in([*_NOMINAL, "other"]) & words.IS_PREPOSITION)

    # "Last week" is no object, and a verb has one subject.
    free = ~col("sure").any().over("token", "slot") & col("is_core") & col("kind").is_in(_NOMINAL)
    rows = rows.with_columns(fits=col("sure") | (free & ~col("relative") & words.IS_PREPOSITION))
    places = pl.when("fits").then(col("slot", "preposition"))
    # "The bread that he cut" has the Item twice, in one slot.
    shared = places.drop_nulls().first().over("token", "element")
    return rows.with_columns(
        pl.when("relative", ~col("fits")).then(shared).otherwise(places).name.keep()
    )


def describe(tokens: Tokens, links: Links, arguments: pl.DataFrame) -> pl.DataFrame:
    """Add head, kind, filler, slot and preposition to rows of the verb's `token`, `first`, `last`,
    `element` and `is_core`. A `relative` pronoun repeats an element that another span has."""
    head = _heads(tokens, links, arguments["first"].to_numpy(), arguments["last"].to_numpy())
    rows = _kinds(tokens, links, arguments.with_columns(head=head))
    pronoun = col("form").is_in([*RELATIVES, "where", "when"]) & (col("last") - col("first") < 2)
    rows = rows.with_columns(relative=pronoun & (~pronoun).any().over("token", "element"))
    return _slots(tokens, links, rows).drop("form", "lemma", "sure", "fits")
