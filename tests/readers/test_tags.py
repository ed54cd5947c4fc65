import bz2
import json

import numpy as np
import polars as pl
import pytest
from conftest import pairs
from hypothesis import given
from hypothesis import strategies as st

import framekg
from framekg.parsing import picture_tags
from framekg.readers import pictures

EXPECTED = {("eat", "none", "ice cream"): 1, ("eat", "none", "girl"): 1}


def yfcc(owner, tags, columns):
    row = ["1", owner, *["x"] * 6, tags, *["y"] * 14]
    return "\t".join(row if columns == 23 else ["0", row[0], "hash", *row[1:]]) + "\n"


FORMS = {
    "yfcc23": yfcc("ann", "eat,ice+cream,%47irls,img%2C12", 23).encode(),
    "yfcc25.bz2": bz2.compress(yfcc("ann", "eat,ice+cream,girls,dsc12", 25).encode()),
    "plain.tsv": b"p1\tann\tEat,Ice Cream,girls\n",
    "header.csv": b'id,user,tags\np1,ann,"eat, ice cream, girls"\n',
    "unquoted.csv": b"id,user,tags\np1,ann,eat,ice cream,girls\n",
    "semicolons.csv": b"ID,Tags\np1,eat;ice cream;girls\n",
    "hashtags.tsv": b"id\ttags\np1\t#eat #ice_cream #girls\n",
    "long.csv": b"photo,tag\np1,eat\np1,ice cream\np1,girls\np2,sky\n",
    "lists.jsonl": json.dumps({"id": 1, "tags": ["eat", "ice cream", "girls"]}).encode(),
}


@pytest.mark.parametrize("role", ["tags", "inputs"])
@pytest.mark.parametrize("name", FORMS)
def test_each_layout_gives_the_same_pairs(name, role, tmp_path):
    (tmp_path / name).write_bytes(FORMS[name])
    assert pairs(framekg.count(**{role: tmp_path / name})) == EXPECTED


@pytest.mark.parametrize(
    "row",
    ["eat,ice cream,girls\tp1", "p1\tann\teat,ice cream,girls\t2020", "p1;ann;eat,ice cream,girls"],
)
def test_with_no_header_the_tags_are_the_column_of_lists(row, tmp_path):
    (tmp_path / "tags.tsv").write_text(row)
    assert pairs(framekg.count(tags=tmp_path / "tags.tsv")) == EXPECTED


def test_one_owners_identical_tag_set_counts_once(tmp_path):
    (tmp_path / "a.tsv").write_text(
        "1\tann\teat,cake\n" * 50 + "2\tbob\teat,cake\n3\t\teat,cake\n4\t\teat,cake\n5\tann\t\n"
    )
    (tmp_path / "b.tsv").write_text("6\tann\tCake,eat,eat\n")
    counts = framekg.count(tags=tmp_path)
    assert pairs(counts) == {("eat", "none", "cake"): 4}
    assert counts.skipped == {
        "pictures whose owner used the same tags before": 50,
        "pictures without tags": 1,
    }


@given(st.lists(st.lists(st.integers(0, 30), max_size=9), max_size=9))
def test_uploads_remembers_as_a_set_does(batches):
    uploads, seen = pictures.Uploads(), set()
    for batch in batches:
        expected = [not (value in seen or seen.add(value)) for value in batch]
        assert uploads.first_seen(pl.Series(batch, dtype=pl.UInt64)).tolist() == expected


@pytest.mark.parametrize(
    ("tag", "others", "reading"),
    [
        ("park", "car street", picture_tags.VERB),
        ("park", "child play grass", picture_tags.NOUN),
        ("water", "woman plant hose", picture_tags.VERB),
        ("water", "dog swim", picture_tags.NOUN),
        ("light", "sunset sky cloud canon", picture_tags.NOUN),
    ],
)
def test_the_other_tags_decide_a_part_of_speech(tag, others, reading):
    tags = pl.DataFrame({"tag": [tag, *others.split()]}).with_columns(picture=0)
    assert picture_tags.choose(tags, picture_tags.packaged())["reading"][0] == reading


def test_pictures_do_not_see_each_others_tags():
    others = picture_tags.from_others(np.float32([[1], [2], [4], [8]]), np.array([0, 0, 1, 2]))
    assert others.ravel().tolist() == [2, 1, 0, 0]


def test_a_picture_with_too_many_tags_is_refused(tmp_path):
    (tmp_path / "a.tsv").write_text("1\tann\ta,b\n2\tann\t" + ",".join(map(str, range(1001))))
    with pytest.raises(framekg.InputError, match="line 2: a picture has over 1,000 tags"):
        framekg.count(tags=tmp_path / "a.tsv")


def test_tags_alone_give_a_graph_with_roles_named_from_the_nouns(tmp_path):
    sets = [
        "eat,cake,girl",
        "eat,pizza,restaurant",
        "eat,bread,cheese",
        "swim,pool,fish",
        "swim,lake,dog",
    ]
    (tmp_path / "tags.txt").write_text("\n".join(sets * 3))
    graph = framekg.build(tags=tmp_path / "tags.txt", output=tmp_path / "graph")
    roles = {
        noun: role
        for one in graph.verb("eat").associations
        for role in one.roles
        for noun in role.nouns
    }
    assert (roles["cake"].slot, roles["cake"].element, roles["girl"].element) == (
        "none",
        "Ingestibles",
        "Ingestor",
    )
    assert graph.modalities == ["visual"]
    assert not graph.query("ASK { ?role fkg:slot ?slot }")
