import polars as pl
import pyoxigraph
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars import col, lit

from framekg.lexicon.packaged import table
from framekg.rdf import iris, turtle
from framekg.rdf.iris import PREFIXES, word_of

PM, FRAMESTER = "http://premon.fbk.eu/resource/", "https://w3id.org/framester/"


def minted(pattern, rows):
    return [triple.subject.value for triple in parsed(rows, turtle.iri(pattern, "", {}), lit("1"))]


@pytest.mark.parametrize(
    ("made", "expected"),
    [
        (iris.FRAME.iri(frame="Cause_harm"), PM + "fn17-cause_harm"),
        (iris.FRAME.iri(frame="Commerce_goods-transfer"), PM + "fn17-commerce_goods-transfer"),
        (
            iris.ELEMENT.iri(frame="Access_scenario", element="Useful_location"),
            PM + "fn17-access_scenario@useful_location",
        ),
        (
            iris.ELEMENT.iri(frame="Robbery", element="Co-participant"),
            PM + "fn17-robbery@co-participant",
        ),
        (
            iris.FRAMESTER_FRAME.iri(frame="Cause_harm"),
            FRAMESTER + "framenet/abox/frame/Cause_harm",
        ),
        (
            iris.FRAMESTER_ELEMENT.iri(frame="Being_at_risk", element="Harmful_event"),
            FRAMESTER + "framenet/abox/fe/Harmful_event.being_at_risk",
        ),
        (
            iris.FRAME_PAGE.iri(frame="Killing"),
            "https://framenet2.icsi.berkeley.edu/fnReports/data/frame/Killing.xml",
        ),
    ],
)
def test_frames_and_elements(made, expected):
    assert made == expected


@pytest.mark.parametrize(
    ("frame", "verb", "name"),
    [
        ("Killing", "kill", "kill"),
        ("Activity_start", "take up", "take+up"),
        ("Text_creation", "write down", "down+write"),
        ("Activity_start", "swing", "swing"),
        ("Giving_in", "fold", "fold"),
        ("Being_incarcerated", "serve time", "serve+time"),
        ("Personal_relationship", "sleep", "sleep"),
        ("Counterattack", "counter-attack", "counter-attack"),
        ("Work", "bang away", "peg+away"),
    ],
)
def test_premon_lexical_units(frame, verb, name):
    unit = table("units").filter(frame=frame, lemma=verb, pos="v")
    assert set(minted(iris.UNIT, unit.with_columns(col("lexemes").list.join("+")))) == {
        f"{PM}co-v-{name}-fn17-{frame.lower()}"
    }


def test_framester_has_framenet_1_5s_names():
    links = set(minted(iris.FRAMESTER_UNIT, table("units").drop_nulls("framester_name")))
    assert {
        f"{FRAMESTER}framenet/abox/lu/{name}.v"
        for name in ("kill", "band_together", "brush_((hair))")
    } <= links
    assert (
        not table("elements")
        .filter(frame="Robbery", element="Co-participant")["in_framester"]
        .item()
    )


def test_synsets():
    names = set(minted(iris.FRAMESTER_SYNSET, table("synsets")))
    expected = "kill-verb-1 AIDS-noun-1 Alzheimer_s_disease-noun-1 O.K.-noun-1 walk-in-noun-3 wash_one_s_hands-verb-1 9_11-noun-1"
    assert {f"{FRAMESTER}wn/wn30/instances/synset-{name}" for name in expected.split()} <= names
    concepts = dict(
        zip(*(minted(one, table("synsets")) for one in (iris.SYNSET, iris.CONCEPT)), strict=True)
    )
    for synset, number in (("01323958-v", 28306), ("00007846-n", 35562), ("10622053-n", 93136)):
        assert (
            concepts[f"http://wordnet-rdf.princeton.edu/wn30/{synset}"]
            == f"http://globalwordnet.org/ili/i{number}"
        )


def parsed(rows, subject, value):
    blocks = turtle.describe(
        rows.with_columns(subject=subject, **{"rdfs:label": value}), "owl:Thing", ["rdfs:label"]
    )
    document = turtle.header("https://example.org/") + "".join(blocks)
    return list(pyoxigraph.parse(document, pyoxigraph.RdfFormat.TURTLE))[1::2]


@given(st.lists(st.text(min_size=1) | st.text(" ._~%-5F", min_size=1), min_size=1))
def test_any_word_survives_the_trip_to_an_iri_and_turtle(words):
    rows = pl.DataFrame({"word": words})
    triples = parsed(
        rows, turtle.iri(iris.VERB, "", {"verb": "word"}), turtle.text(col("word"), "en")
    )
    assert [
        word_of(triple.subject.value.removeprefix(PREFIXES["verb"])) for triple in triples
    ] == words
    assert [triple.object.value for triple in triples] == words


@given(st.floats(-1e9, 1e9))
def test_any_number_is_a_rounded_decimal(number):
    (triple,) = parsed(
        pl.DataFrame({"number": [number]}), lit(":it"), turtle.decimal(col("number"))
    )
    assert triple.object.datatype.value == PREFIXES["xsd"] + "decimal"
    assert float(triple.object.value) == pytest.approx(number, abs=5.1e-5)
