"""The English graph, read as a linguist would."""

import polars as pl
import pytest

import framekg


def role_of(graph, verb, position, noun):
    roles = (
        role
        for one in graph.verb(verb).associations
        if one.modality == "combined"
        for role in one.roles
    )
    return next(
        (role.frame, role.element)
        for role in roles
        if role.position == position and noun in role.nouns
    )


def test_the_readmes_command_shows_the_frame_of_kill(english):
    shown = (english.path.parents[1] / "shown.txt").read_text("utf-8")
    assert all(word in shown for word in ("Killing", "Killer", "Victim", "Text", "Visual"))


def test_coverage(english):
    assert english.table("verbs").height >= 4000
    assert english.table("nouns").height >= 6000
    associations = english.table("associations")
    assert (
        associations.filter(modality="combined")["verb"].n_unique() == english.table("verbs").height
    )
    totals = associations.group_by("verb", "modality").agg(pl.col("weight").sum())
    assert totals["weight"].to_list() == pytest.approx([1] * totals.height)


@pytest.mark.parametrize(
    ("verb", "position", "noun", "frame", "element"),
    [
        ("kill", "subject", "man", "Killing", "Killer"),
        ("kill", "object", "man", "Killing", "Victim"),
        ("buy", "object", "ticket", "Commerce_buy", "Goods"),
        ("fire", "object", "employee", "Firing", "Employee"),
        ("fire", "object", "shot", "Shoot_projectiles", "Projectile"),
        ("take off", "object", "hat", "Undressing", "Clothing"),
        ("take off", "subject", "plane", "Vehicle_departure_initial_stage", "Vehicle"),
        ("break", "object", "law", "Compliance", "Norm"),
        ("break", "object", "silence", None, None),
        ("hold", "object", "election", None, None),
    ],
)
def test_roles_are_sorted_among_frames_and_metaphors_stay_unnamed(
    english, verb, position, noun, frame, element
):
    if (verb, noun) == ("fire", "employee"):  # not among the ten strongest, so ask for it
        asked = pl.DataFrame({"verb": [verb], "slot": [position], "noun": [noun]})
        assert framekg.score(english, asked)["frame", "frame_element"].row(0) == (frame, element)
    else:
        assert role_of(english, verb, position, noun) == (frame, element)


def test_a_noun_with_two_senses_is_in_two_clusters(english):
    memberships = english.table("memberships")
    assert memberships.filter(pl.len().over("noun") == 2).height > 500
    totals = memberships.group_by("noun").agg(pl.col("weight").sum())["weight"]
    assert totals.to_list() == pytest.approx([1] * len(totals))


def test_verbs_that_framenet_lacks_get_up_to_three_predicted_frames(english):
    predicted = english.table("alignments").filter("predicted")
    assert predicted.group_by("verb").len()["len"].max() == 3
    assert predicted.filter(verb="drink up")["frame"][0] == "Ingestion"


def test_scores_follow_plausibility(english):
    rows = [
        ("drink", "object", "tea"),
        ("drink", "object", "cider"),
        ("drink", "object", "bicycle"),
        ("drink", "object", "xqzt"),
    ]
    scores = framekg.score(english, pl.DataFrame(rows, ["verb", "slot", "noun"], orient="row"))[
        "score"
    ].to_list()
    assert scores[0] > scores[1] > scores[2]
    assert scores[3] is None


def test_similar_verbs_and_communities(english):
    assert "purchase" in framekg.similar(english, "buy", limit=3)["verb"]
    assert "purchase" in framekg.communities(english, verb="buy")["verbs"].item()


def test_a_word_has_one_spelling_and_a_slip_is_no_verb(english):
    verbs = set(english.table("verbs")["verb"])
    assert verbs & {"realise", "realize", "sauté", "saute", "recieve"} == {"realize", "saute"}
