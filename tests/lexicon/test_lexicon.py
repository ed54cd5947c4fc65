import polars as pl
import pytest

from framekg.lexicon import framenet, morphology, wordnet
from framekg.lexicon.packaged import table


@pytest.mark.parametrize(
    ("pos", "forms"),
    [
        ("v", "went:go hoping:hope hopping:hop singing:sing dying:die tries:try saw:see lay:lie"),
        (
            "v",
            "showcased:showcase reconfigured:reconfigure phosphorylated:phosphorylate ﬁlled:fill",
        ),
        (
            "n",
            "men:man mice:mouse leaves:leaf boxes:box species:species people:people glasses:glasses",
        ),
        ("n", "kinases:kinase cafés:cafe subgenres:subgenre"),
    ],
)
def test_inflected_forms_give_their_lemmas(pos, forms):
    expected = dict(pair.split(":") for pair in forms.split())
    assert {form: morphology.lemma(form, pos) for form in expected} == expected


def test_an_uninflected_word_is_its_own_lemma():
    assert morphology.lemma("saw", "v", inflected=False) == "saw"


def test_wordnet_is_version_3_0():
    assert wordnet.senses("v").filter(lemma="kill", sense=1)["synset"].item() == "01323958-v"
    assert wordnet.supersenses("n").filter(lemma="bread")["supersense"].item() == "noun.food"
    above = wordnet.ancestors(pl.Series(["10622053-n"]))  # soldier
    assert "00007846-n" in above["ancestor"]  # person


def test_framenet_is_version_1_7():
    assert (table("frames").height, table("elements").height) == (1221, 11428)
    victim = table("elements").filter(frame="Killing", element="Victim")
    assert victim["core_type", "semantic_type"].row(0) == ("Core", "Sentient")
    assert (
        table("frame_relations").filter(child="Killing", relation="Inheritance")["parent"].item()
        == "Transitive_action"
    )


def test_passive_fillers_are_turned_active():
    # Annotated as "her only daughter being killed ... by a drunken motorist".
    found = set(framenet.fillers().filter(verb="kill")["noun", "slot", "element"].iter_rows())
    assert {("daughter", "object", "Victim"), ("motorist", "subject", "Killer")} <= found


def test_a_held_out_verb_has_no_unit_and_no_filler():
    assert "kill" in framenet.verb_frames()["verb"]
    assert "kill" not in framenet.verb_frames(["kill"])["verb"]
    assert "kill" not in framenet.fillers(["kill"])["verb"]
