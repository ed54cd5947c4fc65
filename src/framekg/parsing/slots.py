"""The rules that find a verb's nouns in dependency parses.

They work on whole arrays. spaCy's scheme, where a preposition heads its noun, is first turned
into the Universal Dependencies one, so every rule is written once. An array of token numbers
holds -1 for "none".
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import polars as pl

from framekg.lexicon import wordnet
from framekg.parsing.tokens import Dep, Indices, Mask, Tag, Tokens, ranges
from framekg.parsing.words import keep_words, lemmas, lower, phrase
from framekg.schema import SLOTS

SUBJECT, OBJECT, INDIRECT = range(3)
PARTICLES = (
    "about across ahead along apart around aside away back by down forth forward in off on out "
    "over round through together up"
).split()
RELATIVES = ("that", "which", "who", "whom")
# "She used a knife to cut it": the subject cuts, although the verb has an object.
_SUBJECT_CONTROL = (
    "use uses used using promise promises promised promising spend spends spent spending "
    "take takes took taken taking"
).split()
# "The day he wrote": the noun is no object of the clause.
_ADVERBIAL_NOUNS = "way ways reason time times day days night year years moment place".split()
_CHAIN = 50  # how far a chain of conjuncts or controlled verbs is followed


def slot_of(function: int, passive: bool, has_object: bool, by: bool) -> int:
    """The slot of a verb's subject, object, dative or oblique, with passives turned active.

    Trees, RASP's relations and FrameNet's annotations all get their slots here.
    """
    if function == Dep.SUBJECT and passive:
        # "The girl was given a book": the passive subject is the one who receives.
        return INDIRECT if has_object else OBJECT
    if function == Dep.SUBJECT or (function == Dep.OBLIQUE and passive and by):
        return SUBJECT
    return OBJECT if function == Dep.OBJECT else INDIRECT


_SLOT_OF = np.fromfunction(np.vectorize(slot_of), (len(Dep), 2, 2, 2), dtype=int)


def slots_of(function: Indices, passive: Mask, has_object: Mask, by: Mask) -> Indices:
    slots: Indices = _SLOT_OF[function, 1 * passive, 1 * has_object, 1 * by]
    return slots


class _Clauses:
    """The parses in UD's shape, with each token's dependents of each kind at hand."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.tag, self.dep, self.head = tokens.tag, tokens.dep.copy(), tokens.head.copy()
        self.is_verb = self.tag >= Tag.BASE
        self.case = self.child(self.labelled(Dep.CASE), first=True)
        self.second_case = self._second_case()
        self._promote_prepositional_objects()
        self.subject = self.child(self.labelled(Dep.SUBJECT, Dep.PASSIVE_SUBJECT))
        self.object = self.child(self.labelled(Dep.OBJECT))
        self.has_auxiliary = self.has(Dep.AUXILIARY)
        self.passive = self._passives()

    def labelled(self, *deps: Dep) -> Indices:
        found = self.dep == deps[0].value
        for dep in deps[1:]:
            found |= self.dep == dep.value
        return np.flatnonzero(found)

    def child(self, dependents: Indices, *, first: bool = False) -> Indices:
        """For each token, the last (or first) of `dependents` that it heads."""
        children = np.full(len(self.head), -1)
        order = dependents[::-1] if first else dependents
        children[self.head[order]] = order
        return children

    def has(self, *deps: Dep) -> Mask:
        found = np.zeros(len(self.head), bool)
        found[self.head[self.labelled(*deps)]] = True
        return found

    def among(self, at: Indices, words: Collection[str]) -> Mask:
        return lower(self.tokens, at).is_in(list(words)).fill_null(False).to_numpy()

    def transitive(self, verbs: Indices) -> Mask:
        return (
            lemmas(self.tokens, verbs, "v").is_in(wordnet.transitive_verbs().implode()).to_numpy()
        )

    def _second_case(self) -> Indices:
        """The "of" of "out of", for the noun that it marks."""
        second = np.full(len(self.head), -1)
        words = self.labelled(Dep.CASE, Dep.FIXED)
        nouns = np.where(
            self.dep[words] == Dep.FIXED, self.head[self.head[words]], self.head[words]
        )
        follows = (self.case[nouns] == words - 1) & (words > 0)
        second[nouns[follows]] = words[follows]
        return second

    def _promote_prepositional_objects(self) -> None:
        dep, head = self.dep, self.head
        nouns = self.labelled(Dep.PREP_OBJECT, Dep.PREP_CLAUSE)
        nouns = nouns[(dep[nouns] == Dep.PREP_OBJECT) | self.is_verb[nouns]]
        last = head[nouns]
        paired = (head[last] == last - 1) & np.isin(dep[last - 1], (Dep.PREP, Dep.CONJUNCT))
        paired &= np.isin(dep[last], (Dep.PREP, Dep.PREP_CLAUSE)) & ~self.is_verb[last - 1]
        first = np.where(paired, last - 1, last)
        top = first.copy()
        for _ in range(_CHAIN):  # "in the kitchen and on the table"
            joined = (dep[top] == Dep.CONJUNCT) & (self.tag[head[top]] == Tag.PREPOSITION)
            if not joined.any():
                break
            top[joined] = head[top[joined]]
        attached = np.isin(dep[top], (Dep.PREP, Dep.DATIVE))
        dep[top[attached]] = Dep.CASE
        nouns, first, last, top = nouns[attached], first[attached], last[attached], top[attached]
        self.case[nouns] = first
        self.second_case[nouns] = np.where(first == last, -1, last)
        head[nouns] = head[top]
        dep[nouns] = np.where(dep[nouns] == Dep.PREP_CLAUSE, Dep.ADVERBIAL_CLAUSE, Dep.OBLIQUE)

    def _passives(self) -> Mask:
        passive = self.has(Dep.PASSIVE_SUBJECT, Dep.PASSIVE_AUXILIARY)
        bare = np.flatnonzero((self.tag == Tag.PAST_PARTICIPLE) & ~self.has_auxiliary)
        bare = bare[(self.subject[bare] < 0) & (self.object[bare] < 0)]
        joined = self.dep[bare] == Dep.CONJUNCT
        passive[bare[~joined]] = True
        conjuncts = bare[joined]
        for _ in range(_CHAIN):
            new = passive[self.head[conjuncts]] & ~passive[conjuncts]
            if not new.any():
                break
            passive[conjuncts[new]] = True
        return passive


def _antecedents(clauses: _Clauses) -> Indices:
    """Each token itself, but for a relative pronoun the noun that it stands for."""
    dep, head = clauses.dep, clauses.head
    referent = np.arange(len(head))
    words = clauses.labelled(Dep.SUBJECT, Dep.PASSIVE_SUBJECT, Dep.OBJECT, Dep.OBLIQUE)
    words = words[np.isin(dep[head[words]], (Dep.RELATIVE_CLAUSE, Dep.NOUN_CLAUSE))]
    words = words[(words < head[words]) & clauses.among(words, RELATIVES)]
    referent[words] = head[head[words]]
    return referent


def _surface_subjects(clauses: _Clauses) -> Indices:
    """Each verb's subject: its own, the noun that it modifies, or that of the verb above it."""
    dep, head, tag = clauses.dep, clauses.head, clauses.tag
    subject = clauses.subject.copy()
    verbs = np.flatnonzero(clauses.is_verb & (subject < 0))
    participle = tag[verbs] >= Tag.PRESENT_PARTICIPLE
    modifies = np.isin(dep[verbs], (Dep.NOUN_CLAUSE, Dep.RELATIVE_CLAUSE)) & participle
    modifiers = verbs[modifies & (clauses.case[verbs] < 0)]
    # UD hangs "the art of cutting" on its noun too, but a preposition then stands before the verb.
    modifiers = modifiers[(tag[modifiers - 1] != Tag.PREPOSITION) | (modifiers == 0)]
    subject[modifiers] = head[modifiers]

    controlled = verbs[(dep[verbs] == Dep.OPEN_CLAUSE) & clauses.is_verb[head[verbs]]]
    above = head[controlled]
    dative = clauses.child(clauses.labelled(Dep.DATIVE))
    controller = np.where(clauses.object[above] >= 0, clauses.object[above], dative[above])
    purpose = clauses.among(above, _SUBJECT_CONTROL)
    by_object = (controller >= 0) & (controller < controlled) & ~purpose
    subject[controlled[by_object]] = controller[by_object]

    adverbial = verbs[(dep[verbs] == Dep.ADVERBIAL_CLAUSE) & (tag[verbs] != Tag.FINITE)]
    # "The bread was cut to feed them": whoever feeds is not named.
    adverbial = adverbial[~clauses.passive[head[adverbial]] | clauses.passive[adverbial]]
    # "Fry the onions until browned" says nothing of the subject.
    adverbial = adverbial[~clauses.passive[adverbial] | (clauses.object[head[adverbial]] < 0)]
    heirs = np.concatenate(
        [
            verbs[dep[verbs] == Dep.CONJUNCT],
            controlled[~by_object & ~(purpose & clauses.passive[above])],
            adverbial,
        ]
    )
    for _ in range(_CHAIN):
        heirs = heirs[subject[heirs] < 0]
        inherited = subject[head[heirs]]
        if not (inherited >= 0).any():
            break
        subject[heirs] = inherited
    return subject


def _objects(clauses: _Clauses) -> tuple[Indices, Indices]:
    """Verbs and their direct objects, with the shared one of "peel and slice the onions"."""
    own = clauses.labelled(Dep.OBJECT)
    shared = clauses.object.copy()
    second = clauses.labelled(Dep.CONJUNCT)
    second = second[clauses.is_verb[second] & (clauses.subject[second] < 0)]
    first = clauses.head[second]
    forward = (shared[second] < 0) & (shared[first] > second)  # UD hangs it on the first verb
    shared[second[forward]] = shared[first[forward]]
    adjacent = clauses.is_verb[first] & (second > first) & (second - first <= 3)
    adjacent &= ~clauses.has(Dep.OBLIQUE, Dep.OPEN_CLAUSE)[first] & ~clauses.passive[first]
    first, second = first[adjacent], second[adjacent]
    transitive = clauses.transitive(first)  # "sit and read a book" shares nothing
    first, second = first[transitive], second[transitive]
    for _ in range(_CHAIN):
        backward = (shared[first] < 0) & (shared[second] > second)
        if not backward.any():
            break
        shared[first[backward]] = shared[second[backward]]
    sharing = np.flatnonzero(shared != clauses.object)
    return np.concatenate([clauses.head[own], sharing]), np.concatenate([own, shared[sharing]])


def _gaps(clauses: _Clauses, referent: Indices) -> tuple[Indices, Indices]:
    """Relative clauses with no pronoun ("the bread he cut"), and their stranded prepositions."""
    tag = clauses.tag
    marked = clauses.has(Dep.OPEN_CLAUSE, Dep.CLAUSE)
    pronouns = np.flatnonzero((referent != np.arange(len(tag))) | (tag == Tag.WH_ADVERB))
    marked[clauses.head[pronouns]] = True
    verbs = clauses.labelled(Dep.RELATIVE_CLAUSE)
    verbs = verbs[(clauses.subject[verbs] >= 0) & ~marked[verbs]]
    loose = clauses.labelled(Dep.PREP, Dep.OBLIQUE)
    stranded = clauses.child(loose[tag[loose] == Tag.PREPOSITION])[verbs]
    direct = (clauses.object[verbs] < 0) & ~clauses.passive[verbs] & clauses.transitive(verbs)
    direct &= ~clauses.among(clauses.head[verbs], _ADVERBIAL_NOUNS)
    keep = direct | (stranded >= 0)
    return verbs[keep], stranded[keep]


def _arguments(clauses: _Clauses) -> Indices:
    """Rows of verb, noun, slot, preposition and the preposition's second word."""

    def rows(verb: Indices, noun: Indices, *rest: Indices | int) -> Indices:
        return np.stack(np.broadcast_arrays(verb, noun, *(*rest, -1, -1)[:3]), axis=1)

    head = clauses.head
    referent, subject = _antecedents(clauses), _surface_subjects(clauses)
    verbs = np.flatnonzero(subject >= 0)
    datives = clauses.labelled(Dep.DATIVE)
    obliques = clauses.labelled(Dep.OBLIQUE)
    obliques = obliques[clauses.case[obliques] >= 0]
    prepositions = clauses.case[obliques], clauses.second_case[obliques]
    gaps, stranded = _gaps(clauses, referent)
    found: Indices = np.concatenate(
        [
            rows(verbs, subject[verbs], Dep.SUBJECT),
            rows(*_objects(clauses), Dep.OBJECT),
            rows(head[datives], datives, Dep.DATIVE),
            rows(head[obliques], obliques, Dep.OBLIQUE, *prepositions),
            rows(gaps, head[gaps], np.where(stranded >= 0, Dep.PREP, Dep.OBJECT), stranded),
        ]
    )
    found = found[clauses.is_verb[found[:, 0]]]
    verb, noun, function, case, _ = found.T
    passive = clauses.passive[verb]
    by = passive & (case >= 0)
    by[by] = clauses.among(case[by], ["by"])
    found[:, 1] = referent[noun]
    found[:, 2] = slots_of(function, passive, clauses.object[verb] >= 0, by)
    found[found[:, 2] != INDIRECT, 3:] = -1
    return found


def _with_conjuncts(clauses: _Clauses, arguments: Indices) -> Indices:
    """Add a row for each noun that is coordinated with an argument."""
    conjuncts = clauses.labelled(Dep.CONJUNCT)
    conjuncts = conjuncts[~clauses.is_verb[conjuncts] & (clauses.subject[conjuncts] < 0)]
    conjuncts = conjuncts[np.argsort(clauses.head[conjuncts], kind="stable")]
    sizes = np.bincount(clauses.head[conjuncts], minlength=len(clauses.head))
    ends = np.cumsum(sizes)
    found = [arguments]
    for _ in range(_CHAIN):
        before = found[-1][:, 1]
        row, conjunct = ranges(ends[before] - sizes[before], ends[before])
        rows, before = found[-1][row], before[row]
        if not len(rows):
            break
        rows[:, 1] = conjuncts[conjunct]
        own = (rows[:, 3] >= 0) & (clauses.case[rows[:, 1]] >= 0)
        rows[own, 3], rows[own, 4] = clauses.case[rows[own, 1]], clauses.second_case[rows[own, 1]]
        # In "a man cutting bread and a woman", the woman does not cut.
        found.append(rows[(clauses.head[rows[:, 0]] != before) | (rows[:, 1] < rows[:, 0])])
    return np.concatenate(found)


@dataclass(frozen=True)
class Links:
    """Every verb's arguments of any kind, in the order of the verbs."""

    verb: Indices
    noun: Indices
    slot: Indices
    case: Indices
    second_case: Indices
    # The rest is for each token.
    passive: Mask
    particle: Indices
    head: Indices  # as in UD, where a noun heads its preposition
    is_case: Mask

    def of(self, verbs: Indices) -> tuple[Indices, Indices]:
        """For each link of these verbs: the verb's place in `verbs`, and the link's number."""
        return ranges(np.searchsorted(self.verb, verbs), np.searchsorted(self.verb, verbs + 1))


def link(tokens: Tokens) -> Links:
    clauses = _Clauses(tokens)
    rows = _with_conjuncts(clauses, _arguments(clauses))
    verb, noun, slot, case, second = np.ascontiguousarray(rows[rows[:, 0].argsort(kind="stable")].T)
    particles = clauses.labelled(Dep.PARTICLE)
    particle = clauses.child(particles[clauses.among(particles, PARTICLES)], first=True)
    is_case = clauses.dep == Dep.CASE
    return Links(verb, noun, slot, case, second, clauses.passive, particle, clauses.head, is_case)


def verb_names(tokens: Tokens, links: Links, verbs: Indices) -> pl.Series:
    return phrase(lemmas(tokens, verbs, "v"), lower(tokens, links.particle[verbs]))


def extract(tokens: Tokens, links: Links) -> pl.DataFrame:
    """A row for each common noun in a slot of a verb: verb, slot, preposition and noun, and their
    places in `tokens`: the verb's `token` and the noun's `head`."""
    tags = tokens.tag[links.noun]
    rows = np.flatnonzero((tags == Tag.NOUN) | (tags == Tag.PLURAL))
    verb, noun = links.verb[rows], links.noun[rows]
    pairs = {
        "verb": verb_names(tokens, links, verb),
        "slot": pl.Series(SLOTS).gather(links.slot[rows]),
        "preposition": phrase(
            lower(tokens, links.case[rows]), lower(tokens, links.second_case[rows])
        ),
        "noun": lemmas(tokens, noun, "n"),
    }
    return keep_words(pl.DataFrame({**pairs, "token": verb, "head": noun}))
