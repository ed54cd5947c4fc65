import json

import numpy as np
import polars as pl
import pytest
from conftest import run

import framekg
from framekg.labelling import pair_model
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
    held_out = framenet.verbs_in(framenet.TEST)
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


def test_each_held_out_verb_is_named_by_models_that_never_saw_it(counts, tmp_path):
    verbs = ["kill", "cut", "buy", "eat"]
    assert len({framenet.fold(verb) for verb in verbs}) > 1
    together = framekg.build(counts, hold_out_verbs=verbs, output=tmp_path / "together")
    for verb in verbs:
        blind = pair_model.load(pair_model.fold_folder(framenet.fold(verb)))
        assert verb in blind.held_out
        assert {one.frame for one in together.verb(verb).frames if one.predicted} <= set(
            blind.predicted.filter(verb=verb)["frame"]
        )
        assert np.array_equal(
            pair_model.without(verbs).blind[verb].of_elements.weights["targets"],
            blind.roles.of_elements.weights["targets"],
        )


def test_a_verb_that_only_the_corpus_has_gets_frames_from_its_nouns_and_its_stem(tmp_path):
    nouns = {"gloop": "soup tea beer wine milk coffee juice cake", "flash-bake": "bread cake"}
    rows = [(verb, noun, "object", 5) for verb in nouns for noun in nouns[verb].split()]
    pl.DataFrame(rows, ["verb", "noun", "slot", "count"], orient="row").write_csv(
        tmp_path / "new.csv"
    )
    graph = framekg.build(tmp_path / "new.csv", output=tmp_path / "graph")
    frames = {verb: graph.verb(verb).frames[0] for verb in nouns}
    assert all(frame.predicted for frame in frames.values())
    assert frames["gloop"].frame == "Ingestion"
    assert frames["flash-bake"].frame in ("Cooking_creation", "Apply_heat")
