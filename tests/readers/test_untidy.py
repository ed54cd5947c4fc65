"""Files as people have them, each beside a clean twin with the same content."""

import csv

import pytest
from conftest import DATA

import framekg

UNTIDY = DATA / "untidy"
CASES = {
    row["case"]: row
    for row in csv.DictReader(
        (UNTIDY / "cases.tsv").read_text("utf-8").splitlines(), delimiter="\t"
    )
}


def counted(arguments, **options):
    given, role = {"inputs": [], "captions": [], "tags": []}, "inputs"
    for word in arguments.split():
        if word.startswith("--"):
            role = word[2:]
        else:
            given[role].append(UNTIDY / word)
            role = "inputs"
    return framekg.count(**given, cache=False, **options)


@pytest.mark.parametrize("case", sorted(CASES.keys() - {"one-bad-byte"}))
def test_the_pairs_are_the_twins(case):
    ours, twin = (
        counted(CASES[case][side], pairs_only=True).table
        for side in ("arguments", "twin_arguments")
    )
    assert ours.height > 10
    assert ours.rows() == twin.rows()


@pytest.mark.parametrize(
    "case",
    [
        "all-caps",
        "title-case",
        "british-spelling",
        "accents",
        "rolling-vtt",
        "pdf-document",
        "vertical",
    ],
)
def test_the_labels_are_the_twins_too(case):
    ours, twin = (
        counted(CASES[case][side]).table.drop("expected")
        for side in ("arguments", "twin_arguments")
    )
    assert ours.rows() == twin.rows()


def test_one_bad_byte_is_named_and_not_guessed_at():
    with pytest.raises(
        framekg.InputError, match=r"menu.txt, line 6: it mixes encodings.*--encoding"
    ):
        counted(CASES["one-bad-byte"]["arguments"])


def test_metadata_stays_out_of_the_examples():
    for case in ("jsonl-nested-metadata", "twitter-v2-pages"):
        assert "@" not in "".join(
            counted(CASES[case]["arguments"], examples=True, pairs_only=True).examples["sentence"]
        )
