import json

import polars as pl
import pytest
from conftest import run

import framekg
from framekg.lexicon import framenet


def test_rows_come_back_in_order_with_their_other_columns(small, tmp_path):
    rows = [
        "Line;Verb;Slot;Noun;Preposition;Frame",
        "a;Killed;Object;deer;;",
        "b;cut;indirect;knife;with;cutting",
        "c;kill;object;xqzt;;",
        "d;eat;none;cake;;",
    ]
    (tmp_path / "pairs.csv").write_text("\r\n".join(rows))
    found = json.loads(run("score", small.path, tmp_path / "pairs.csv", "--format", "json").stdout)
    assert [(row["line"], row["verb"], row["frame"], row["frame_element"]) for row in found] == [
        ("a", "Killed", "Killing", "Victim"),
        ("b", "cut", "Cutting", "Instrument"),
        ("c", "kill", None, None),
        ("d", "eat", "Ingestion", "Ingestibles"),
    ]
    assert [row["score"] is None for row in found] == [False, False, True, False]


def test_score_and_the_graph_agree(small):
    roles = (
        small.table("roles")
        .filter(pl.col("nouns").list.len() == 1, modality="text")
        .drop_nulls("element")
    )
    scored = framekg.score(
        small, roles.select("verb", "slot", "preposition", noun=pl.col("nouns").list.first())
    )
    assert scored["frame", "frame_element"].rows() == roles["frame", "element"].rows()
    shrunk = scored["confidence"] * roles["count"] / (roles["count"] + 0.15)
    assert shrunk.to_list() == pytest.approx(roles["confidence"].to_list(), abs=0.002)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("kill,dobj,deer,", "line 2: slot is 'dobj'"),
        ("kill,object,deer,Slaying", "line 2: frame is 'Slaying'"),
    ],
)
def test_a_bad_row_is_named(row, message, small, tmp_path):
    (tmp_path / "pairs.csv").write_text(f"verb,slot,noun,frame\n{row}\n")
    with pytest.raises(framekg.InputError, match=message):
        framekg.score(small, tmp_path / "pairs.csv")


def test_held_out_verbs_are_built_as_if_framenet_lacked_them(counts, tmp_path):
    held_out = framenet.verbs_in(
        framenet.TEST
    )  # as `evaluate` has them, so that one fit serves both
    (tmp_path / "verbs.txt").write_text("\n".join(held_out))
    counts.write(tmp_path / "counts.parquet")
    run(
        "build",
        tmp_path / "counts.parquet",
        "--hold-out-verbs",
        tmp_path / "verbs.txt",
        "-o",
        tmp_path / "graph",
    )
    graph = framekg.Graph(tmp_path / "graph")
    hidden = [verb for verb in graph.verbs() if verb.lemma in held_out]
    assert hidden
    for verb in hidden:
        assert verb.frames
        assert all(frame.predicted for frame in verb.frames)
        assert not graph.query(
            "ASK { ?verb fkg:frame|fkg:lexicalUnit|fkg:framester|rdfs:seeAlso ?any }",
            {"verb": verb.lemma},
        )
    asked = framenet.fillers().filter(pl.col("verb").is_in(held_out), kind="noun").head(300)
    scored = framekg.score(graph, asked)
    assert (scored["frame_element"] == asked["element"]).mean() > 0.7
    assert not scored["confidence"].equals(
        framekg.score(framekg.build(counts, output=tmp_path / "all"), asked)["confidence"]
    )
