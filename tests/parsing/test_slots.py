"""The rules, on trees written out in spaCy's scheme and in UD's. A word is form/tag/head/label."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from framekg.parsing import slots, treebank

CASES = {
    "subject, object and prepositional object": (
        "cooks/NNS/2/nsubj cut/VBP/0/ROOT bread/NN/2/dobj with/IN/2/prep knives/NNS/4/pobj",
        "cooks/NNS/2/nsubj cut/VBP/0/root bread/NN/2/obj with/IN/5/case knives/NNS/2/obl",
        "cut subject cook, cut object bread, cut with knife",
    ),
    "indirect object": (
        "she/PRP/2/nsubj gave/VBD/0/ROOT girls/NNS/2/dative books/NNS/2/dobj",
        "she/PRP/2/nsubj gave/VBD/0/root girls/NNS/2/iobj books/NNS/2/obj",
        "give indirect girl, give object book",
    ),
    "passive with agent": (
        "bread/NN/3/nsubjpass was/VBD/3/auxpass cut/VBN/0/ROOT by/IN/3/agent men/NNS/4/pobj",
        "bread/NN/3/nsubj:pass was/VBD/3/aux:pass cut/VBN/0/root by/IN/5/case men/NNS/3/obl:agent",
        "cut object bread, cut subject man",
    ),
    "passive of a ditransitive": (
        "girls/NNS/3/nsubjpass were/VBD/3/auxpass given/VBN/0/ROOT books/NNS/3/dobj",
        "girls/NNS/3/nsubj:pass were/VBD/3/aux:pass given/VBN/0/root books/NNS/3/obj",
        "give indirect girl, give object book",
    ),
    "by with an active verb": (
        "men/NNS/2/nsubj travel/VBP/0/ROOT by/IN/2/prep train/NN/3/pobj",
        "men/NNS/2/nsubj travel/VBP/0/root by/IN/4/case train/NN/2/obl",
        "travel subject man, travel by train",
    ),
    "coordinated nouns": (
        "eat/VB/0/ROOT figs/NNS/1/dobj nuts/NNS/2/conj and/CC/3/cc dates/NNS/3/conj",
        "eat/VB/0/root figs/NNS/1/obj nuts/NNS/2/conj and/CC/5/cc dates/NNS/2/conj",
        "eat object fig, eat object nut, eat object date",
    ),
    "coordinated prepositions": (
        "sleep/VB/0/ROOT in/IN/1/prep beds/NNS/2/pobj or/CC/2/cc on/IN/2/conj mats/NNS/5/pobj",
        "sleep/VB/0/root in/IN/3/case beds/NNS/1/obl or/CC/6/cc on/IN/6/case mats/NNS/3/conj",
        "sleep in bed, sleep on mat",
    ),
    "coordinated verbs": (
        "cooks/NNS/2/nsubj peel/VBP/0/ROOT and/CC/2/cc slice/VBP/2/conj onions/NNS/4/dobj",
        "cooks/NNS/2/nsubj peel/VBP/0/root and/CC/4/cc slice/VBP/2/conj onions/NNS/2/obj",
        "peel subject cook, slice subject cook, peel object onion, slice object onion",
    ),
    "an intransitive verb shares no object": (
        "men/NNS/2/nsubj sit/VBP/0/ROOT and/CC/2/cc read/VBP/2/conj books/NNS/4/dobj",
        "men/NNS/2/nsubj sit/VBP/0/root and/CC/4/cc read/VBP/2/conj books/NNS/4/obj",
        "sit subject man, read subject man, read object book",
    ),
    "coordinated passives": (
        "figs/NNS/3/nsubjpass are/VBP/3/auxpass picked/VBN/0/ROOT and/CC/3/cc dried/VBN/3/conj",
        "figs/NNS/3/nsubj:pass are/VBP/3/aux:pass picked/VBN/0/root and/CC/5/cc dried/VBN/3/conj",
        "pick object fig, dry object fig",
    ),
    "present participle": (
        "a/DT/2/det man/NN/0/ROOT cutting/VBG/2/acl bread/NN/3/dobj",
        "a/DT/2/det man/NN/0/root cutting/VBG/2/acl bread/NN/3/obj",
        "cut subject man, cut object bread",
    ),
    "a gerund after a preposition has no subject": (
        "art/NN/0/ROOT of/IN/1/prep cutting/VBG/2/pcomp bread/NN/3/dobj",
        "art/NN/0/root of/IN/3/mark cutting/VBG/1/acl bread/NN/3/obj",
        "cut object bread",
    ),
    "past participle": (
        "bread/NN/0/ROOT cut/VBN/1/acl by/IN/2/agent men/NNS/3/pobj",
        "bread/NN/0/root cut/VBN/1/acl by/IN/4/case men/NNS/2/obl",
        "cut object bread, cut subject man",
    ),
    "relative pronoun": (
        "bread/NN/0/ROOT that/WDT/4/dobj he/PRP/4/nsubj cut/VBD/1/relcl",
        "bread/NN/0/root that/WDT/4/obj he/PRP/4/nsubj cut/VBD/1/acl:relcl",
        "cut object bread",
    ),
    "relative clause with no pronoun": (
        "bread/NN/0/ROOT men/NNS/3/nsubj cut/VBD/1/relcl",
        "bread/NN/0/root men/NNS/3/nsubj cut/VBD/1/acl:relcl",
        "cut object bread, cut subject man",
    ),
    "stranded preposition": (
        "knife/NN/0/ROOT he/PRP/3/nsubj cut/VBD/1/relcl with/IN/3/prep",
        "knife/NN/0/root he/PRP/3/nsubj cut/VBD/1/acl:relcl with/IN/3/obl",
        "cut with knife",
    ),
    "a relative adverb gives no object": (
        "room/NN/0/ROOT where/WRB/4/advmod men/NNS/4/nsubj eat/VBP/1/relcl",
        "room/NN/0/root where/WRB/4/advmod men/NNS/4/nsubj eat/VBP/1/acl:relcl",
        "eat subject man",
    ),
    "subject control": (
        "men/NNS/2/nsubj try/VBP/0/ROOT to/TO/4/aux swim/VB/2/xcomp",
        "men/NNS/2/nsubj try/VBP/0/root to/TO/4/mark swim/VB/2/xcomp",
        "try subject man, swim subject man",
    ),
    "object control": (
        "men/NNS/2/nsubj ask/VBP/0/ROOT boys/NNS/2/dobj to/TO/5/aux swim/VB/2/xcomp",
        "men/NNS/2/nsubj ask/VBP/0/root boys/NNS/2/obj to/TO/5/mark swim/VB/2/xcomp",
        "ask subject man, ask object boy, swim subject boy",
    ),
    "phrasal verb and two-word preposition": (
        "took/VBD/0/ROOT off/RP/1/prt hats/NNS/1/dobj out/IN/1/prep of/IN/4/prep respect/NN/5/pobj",
        "took/VBD/0/root off/RP/1/compound:prt hats/NNS/1/obj out/IN/6/case of/IN/6/case respect/NN/1/obl",
        "take off object hat, take off out of respect",
    ),
    "a domain's own noun stays; names, pronouns and the copula do not count": (
        "Ann/NNP/2/nsubj mixed/VBD/0/ROOT plasmids/NNS/2/dobj with/IN/2/prep something/NN/4/pobj",
        "Ann/NNP/2/nsubj mixed/VBD/0/root plasmids/NNS/2/obj with/IN/5/case something/NN/2/obl",
        "mix object plasmid",
    ),
}


def found(words):
    lines = [
        f"{at}\t{form}\t_\t_\t{tag}\t_\t{head}\t{label}\t_\t_"
        for at, (form, tag, head, label) in enumerate(words, 1)
    ]
    tokens = treebank.read("\n".join(lines).encode(), "tree")[0]
    rows = slots.extract(tokens, slots.link(tokens)).iter_rows(named=True)
    return sorted(
        f"{row['verb']} {row['preposition'] or row['slot']} {row['noun']}" for row in rows
    )


@pytest.mark.parametrize("scheme", [0, 1], ids=["spacy", "ud"])
@pytest.mark.parametrize("case", CASES)
def test_both_schemes_give_the_same_pairs(case, scheme):
    assert found(word.split("/") for word in CASES[case][scheme].split()) == sorted(
        CASES[case][2].split(", ")
    )


LABELS = "nsubj nsubjpass dobj dative prep pobj pcomp conj xcomp acl relcl advcl obl case fixed prt".split()
WORDS = [("cut", "VBN"), ("cutting", "VBG"), ("bread", "NN"), ("by", "IN"), ("that", "WDT")]


@given(
    st.lists(
        st.tuples(st.sampled_from(WORDS), st.integers(0, 11), st.sampled_from(LABELS)),
        min_size=1,
        max_size=11,
    )
)
def test_any_graph_of_heads_ends_with_verbs_and_nouns_only(words):
    tree = [(form, tag, head % (len(words) + 1), label) for (form, tag), head, label in words]
    assert all(pair.startswith("cut ") and pair.endswith(" bread") for pair in found(tree))
