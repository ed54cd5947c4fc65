"""Labels that were checked against FrameNet's definitions of the frames."""

import os
import subprocess
import sys

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import SENTENCES

import framekg
from framekg import schema
from framekg.labelling import labeller
from framekg.lexicon import framenet
from framekg.lexicon.packaged import table


def marked(rows):
    """{element: its words}"""
    return {
        row["element"]: row["sentence"][row["start"] : row["end"]]
        for row in rows.iter_rows(named=True)
    }


CASES = {
    "double object": ("She gave the boy a book.", "give", "Giving", {"Donor": "She", "Recipient": "the boy", "Theme": "a book"}),
    "passive": ("The car was sold by a dealer.", "sell", "Commerce_sell", {"Goods": "The car", "Seller": "by a dealer"}),
    "imperative": ("Cut the bread with a knife.", "cut", "Cutting", {"Item": "the bread", "Instrument": "with a knife"}),
    "phrasal verb": ("She took off her coat.", "take off", "Undressing", {"Wearer": "She", "Clothing": "her coat"}),
    "particle apart": ("He put his hat on.", "put on", "Dressing", {"Wearer": "He", "Clothing": "his hat"}),
    "relative clause": ("The book I bought was dull.", "buy", "Commerce_buy", {"Goods": "The book", "Buyer": "I"}),
    "subject control": ("Ann tried to steal a horse.", "steal", "Theft", {"Perpetrator": "Ann", "Goods": "a horse"}),
    "object control": ("She told the boy to eat his soup.", "eat", "Ingestion", {"Ingestor": "the boy", "Ingestibles": "his soup"}),
    "coordination": ("The thief ran home and hid the money.", "hide", "Hiding_objects", {"Agent": "The thief", "Hidden_object": "the money"}),
    "caption": ("a man riding a bike", "ride", "Operate_vehicle", {"Driver": "a man", "Vehicle": "a bike"}),
    "clause": ("He said that it was late.", "say", "Statement", {"Speaker": "He", "Message": "that it was late"}),
    "one sense": ("The company fired ten workers.", "fire", "Firing", {"Employer": "The company", "Employee": "ten workers"}),
    "another": ("The soldiers fired their rifles.", "fire", "Use_firearm", {"Agent": "The soldiers", "Firearm": "their rifles"}),
    "idiom": ("He kicked the bucket.", "kick the bucket", "Death", {"Protagonist": "He"}),
    "set phrase": ("The meeting took place in May.", "take place", "Event", {"Event": "The meeting", "Time": "in May"}),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_a_use_gets_its_frame_and_arguments(case):
    text, verb, frame, arguments = CASES[case]
    rows = framekg.label(texts=[text]).filter(verb=verb)
    assert (set(rows["frame"]), marked(rows)) == ({frame}, arguments)
    assert not rows["predicted"].any()


def test_the_columns():
    rows = framekg.label(texts=["Yes.", "  Hello.\nAnn  fried them in olive oil. "])
    assert rows.schema == pl.Schema(schema.OCCURRENCES)
    sentence = "Ann fried them in olive oil."
    assert set(rows["file", "line", "sentence", "verb", "verb_start", "verb_end"].rows()) == {
        (None, 2, sentence, "fry", 4, 9)
    }
    assert rows["start", "end", "slot", "preposition", "kind", "filler"].rows() == [
        (0, 3, "subject", None, "name", "Ann"),
        (10, 14, "object", None, "pronoun", "they"),
        (15, 27, "indirect", "in", "noun", "olive oil"),
    ]


@pytest.mark.parametrize(
    ("text", "element", "expected"),
    [
        ("The bread was eaten by the children.", "Ingestor", ("subject", None, "noun", "child")),
        ("She was given a book.", "Recipient", ("indirect", None, "pronoun", "she")),
        ("He bought a car last week.", "Time", (None, None, "noun", "week")),
        ("He walked slowly.", "Speed", (None, None, "other", "slowly")),
        ("She wants to leave.", "Event", (None, None, "clause", "leave")),
        ("He took it out of the box.", "Source", ("indirect", "out of", "noun", "box")),
        ("A young man laughed.", "Sound_source", ("subject", None, "noun", "man")),
    ],
)
def test_slots_kinds_and_fillers(text, element, expected):
    rows = framekg.label(texts=text).filter(element=element)
    assert rows["slot", "preposition", "kind", "filler"].rows() == [expected]


def test_a_sense_or_a_verb_that_framenet_lacks_is_predicted():
    rows = framekg.label(texts=["He raised his head.", "Preheat the oven."])
    assert set(rows["verb", "frame", "predicted"].rows()) == {
        ("raise", "Body_movement", True),
        ("preheat", "Cause_temperature_change", True),
    }


def test_a_metaphor_that_no_frame_fits_has_none():
    rows = framekg.label(texts="The news broke my heart.")
    assert rows["verb", "frame", "element", "predicted"].rows() == [("break", None, None, False)]


def test_be_the_modals_and_auxiliaries_are_no_uses():
    assert framekg.label(texts=["It is late.", "She can't.", "", "..."]).is_empty()
    assert set(framekg.label(texts="She has been eating, and he did not sleep.")["verb"]) == {
        "eat",
        "sleep",
    }


@pytest.mark.parametrize(
    ("text", "verbs"),
    [
        ("She is going to sell the house.", ["sell"]),
        ("I'm gonna sell the house.", ["sell"]),
        ("She is going to the market.", ["go"]),
        ("Thanks for the map.", []),
        ("Please shut the door.", ["shut"]),
    ],
)
def test_words_that_only_look_like_verbs_are_no_uses(text, verbs):
    assert framekg.label(texts=text)["verb"].unique().to_list() == verbs


def test_a_use_without_arguments_has_one_row():
    (row,) = framekg.label(texts="Run!").iter_rows(named=True)
    assert (row["verb"], row["frame"]) == ("run", "Self_motion")
    assert {
        row[name] for name in ("element", "confidence", "start", "end", "slot", "kind", "filler")
    } == {None}


def test_a_sentence_longer_than_the_window_loses_no_verb():
    text = ", ".join(f"the cook number {number} ate an apple" for number in range(100)) + "."
    rows = framekg.label(texts=text)
    assert rows.filter(verb="eat", frame="Ingestion").n_unique(["sentence", "verb_start"]) == 100
    assert rows.filter(element="Ingestibles", filler="apple").height >= 95


def test_a_sentences_labels_do_not_depend_on_its_neighbours(monkeypatch):
    together = framekg.label(texts=SENTENCES).drop("line")
    assert together.equals(pl.concat(framekg.label(texts=one) for one in SENTENCES).drop("line"))
    monkeypatch.setattr(labeller, "_AT_ONCE", 7)
    assert together.equals(framekg.label(texts=SENTENCES).drop("line"))


WORDS = "the cook cut cuts bread was by and that to with off took . , ( ) \" ' - é 日本 \U0001f600 \u200b \x00 \t 12 CUT".split(
    " "
)


@settings(max_examples=60)
@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=25).map(" ".join), max_size=4))
def test_any_text_gives_rows_that_agree_with_it_and_with_framenet(texts):
    elements, listed = (
        set(table("elements")["frame", "element"].rows()),
        set(framenet.verb_frames()["verb", "frame"].rows()),
    )
    rows = framekg.label(texts=texts)
    for row in rows.iter_rows(named=True):
        assert row["sentence"] in " ".join(texts[row["line"] - 1].split())
        assert row["sentence"][row["verb_start"] : row["verb_end"]].isalpha()
        assert row["predicted"] == (
            bool(row["frame"]) and (row["verb"], row["frame"]) not in listed
        )
        if row["element"]:
            assert (row["frame"], row["element"]) in elements
            assert 0 < row["confidence"] <= row["frame_confidence"] <= 1
            assert row["end"] <= row["verb_start"] or row["verb_end"] <= row["start"] < row[
                "end"
            ] <= len(row["sentence"])


def test_a_text_must_be_a_string():
    with pytest.raises(framekg.InputError, match="Text 2 is not a string"):
        framekg.label(texts=["He ran.", None])


def test_onnxruntime_is_told_not_to_report_before_it_starts():
    script = """
import os, sys
def watch(event, details):
    if event == "import" and details[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.addaudithook(watch)
import framekg
framekg.label(texts="He ran.")
"""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, env=environment
    )
    assert done.stdout == "1\n"
