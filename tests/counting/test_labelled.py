"""Counts of format 2, and `label` over files."""

import csv
import io
import json

import polars as pl
import pytest
from conftest import DATA, pairs, run
from samples import CONLLU, write_text

import framekg
from framekg import schema
from framekg.counting import workers
from framekg.parsing import parser
from framekg.readers import plain

RASP = """(|Boys| |ate| |figs| |.|) 1 ; (-1.5)
gr-list: 1
(|ncsubj| |eat+ed:2_VVD| |Boy+s:1_NN2| _)
(|dobj| |eat+ed:2_VVD| |fig+s:3_NN2|)
"""
LABELS = ["noun", "slot", "element", "kind", "filler", "pattern", "count"]


def counted(folder, name, content, **options):
    (folder / name).write_text(content, "utf-8")
    return framekg.count(folder / name, **options)


def test_the_rows_of_one_sentence(tmp_path):
    table = counted(tmp_path, "a.txt", "Ann bought figs and nuts from him.\n" * 2).table
    assert table.schema == pl.Schema(schema.COUNTS)
    assert set(table["modality", "verb", "frame"].rows()) == {("text", "buy", "Commerce_buy")}
    assert table[LABELS].rows() == [
        ("", "", "", "use", "", "Buyer:subject, Goods:object, Seller:from", 2),
        ("", "indirect", "Seller", "pronoun", "he", "", 2),
        ("", "subject", "Buyer", "name", "", "", 2),
        ("fig", "object", "Goods", "noun", "fig", "", 2),
        ("nut", "object", "Goods", "noun", "nut", "", 2),
    ]
    assert table["expected"].is_between(1.6, 2).all()


def test_a_relative_pronoun_is_not_counted_beside_its_noun(tmp_path):
    table = counted(tmp_path, "a.txt", "I like the man who bought the car.").table
    assert table.filter(element="Buyer")["noun", "count"].rows() == [("man", 1)]


@pytest.mark.parametrize("name", ["story.txt", "captions.tsv"])
def test_the_pairs_are_those_of_pairs_only(name):
    labelled, bare = (framekg.count(DATA / name, pairs_only=only) for only in (False, True))
    assert pairs(labelled) == pairs(bare)
    assert (labelled.is_labelled, bare.is_labelled) == (True, False)
    assert (labelled.files[0].pairs, bare.files[0].uses) == (bare.files[0].pairs, 0)
    assert labelled.files[0].uses == framekg.label(DATA / name).n_unique(
        ["line", "sentence", "verb_start"]
    )


def test_a_set_phrase_leaves_its_pairs_with_the_plain_verb(tmp_path):
    counts = counted(tmp_path, "a.txt", "The meeting took place.")
    assert pairs(counts) == {("take", "subject", "meeting"): 1, ("take", "object", "place"): 1}
    assert counts.table.filter(element="Event")["verb", "noun", "filler"].rows() == [
        ("take place", "", "meeting")
    ]


def test_no_ones_name_is_stored(tmp_path):
    text = "Priscilla Okonkwo told Bartholomew to ring 5550123. She gave Dr Nakamura the keys."
    written = counted(tmp_path, "a.txt", text).table.write_csv().lower()
    assert "name" in written
    assert not [
        word
        for word in ("priscilla", "okonkwo", "bartholomew", "nakamura", "555")
        if word in written
    ]


@pytest.mark.parametrize("ending", ["parquet", "csv", "tsv"])
def test_both_formats_add_up(ending, counts, tmp_path):
    counts.write(new := tmp_path / f"new.{ending}")
    assert framekg.count(new).table.equals(counts.table)
    old = framekg.count(DATA / "format-1/counts.parquet")
    both = framekg.count([new, DATA / "format-1/counts.parquet"]).table
    summed = schema.bare_pairs(pl.concat([counts.table, old.table]))
    assert schema.bare_pairs(both).equals(summed)
    assert both.filter(pl.col("frame") != "").equals(counts.table.filter(pl.col("frame") != ""))


def test_a_build_keeps_the_labelled_counts_and_induces_from_their_pairs(small, counts, tmp_path):
    assert framekg.count(small.path / "counts.parquet").table.equals(counts.table)
    bare = framekg.build(schema.bare_pairs(counts.table), output=tmp_path / "bare")
    assert bare.pairs().collect().equals(small.pairs().collect())
    assert bare.table("roles").equals(small.table("roles"))


@pytest.mark.parametrize(
    "option", [{"method": "paper"}, {"hold_out_verbs": ["kill"]}, {"pairs_only": True}]
)
def test_these_builds_do_without_the_labeller(option, tmp_path):
    graph = framekg.build(DATA / "story.txt", output=tmp_path / "graph", background=False, **option)
    assert set(graph.table("counts")["frame"]) == {""}


def test_labels_as_a_spreadsheet_saves_them(tmp_path):
    text = "Verb;Slot;Noun;Count;Frame;Element;Expected\nbuy;object;fig;2;commerce buy;GOODS;1,5\nbuy;;;3;Commerce_buy;;\n"
    assert counted(tmp_path, "a.csv", text).table[
        "noun", "frame", "element", "expected"
    ].rows() == [
        ("", "Commerce_buy", "", 3),
        ("fig", "Commerce_buy", "Goods", 1.5),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("buy,object,fig,1,Buying,,,", "frame is 'Buying'"),
        ("buy,object,fig,1,Commerce_buy,Victim,,", "element is 'Victim'"),
        ("buy,object,fig,1,,Goods,,", "element is 'Goods'"),
        ("buy,object,,1,,,,", "noun is ''"),
        ("buy,,fig,1,Commerce_buy,,,", "slot is ''"),
        ("buy,object,fig,1,,,thing,", "kind is 'thing'"),
        ("buy,object,fig,1,Commerce_buy,,,2", "expected is '2'"),
    ],
)
def test_a_bad_label_is_named(row, message, tmp_path):
    with pytest.raises(framekg.InputError, match=f"line 2: {message}"):
        counted(tmp_path, "a.csv", f"verb,slot,noun,count,frame,element,kind,expected\n{row}\n")


def test_a_column_of_the_users_own_in_format_1_is_still_ignored(tmp_path):
    counts = counted(
        tmp_path, "a.csv", "verb,slot,noun,count,frame,kind\nbuy,object,fig,1,mine,odd\n"
    )
    assert not counts.is_labelled


@pytest.mark.parametrize(
    ("name", "content", "sentence"),
    [("a.conllu", CONLLU, "The boy didn't eat apples"), ("a.rasp", RASP, "Boys ate figs .")],
)
def test_parsed_input_is_labelled(name, content, sentence, tmp_path):
    table = counted(tmp_path, name, content).table
    assert table.filter(noun="boy")["frame", "element"].rows() == [("Ingestion", "Ingestor")]
    rows = framekg.label(tmp_path / name)
    assert rows["sentence", "element"].rows() == [(sentence, "Ingestor"), (sentence, "Ingestibles")]


def test_a_docbin_is_labelled_with_its_white_space_as_one_space(tmp_path):
    from spacy.tokens import DocBin

    DocBin(docs=parser.load(None).pipe(["", "The boy  ate\nfigs."])).to_disk(tmp_path / "a.spacy")
    assert set(framekg.label(tmp_path / "a.spacy")["line", "sentence", "verb_start"].rows()) == {
        (2, "The boy ate figs.", 8)
    }


def test_a_parse_without_its_sentence_keeps_its_pairs_and_is_reported(tmp_path):
    counts = counted(tmp_path, "a.rasp", RASP + "\n" + RASP.partition("\n")[2])
    assert counts.table.filter(noun="fig")["element", "count"].rows() == [
        ("", 1),
        ("Ingestibles", 1),
    ]
    assert counts.skipped == {"labelling parses that lack their sentence": 1}


def test_each_repeat_has_its_rows_and_a_wrapped_record_its_first_line(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n1,He ran.\n2,She slept.\n3,He ran.\n")
    assert framekg.label(tmp_path / "a.csv")["file", "line", "verb"].rows() == [
        ("a.csv", 2, "run"),
        ("a.csv", 3, "sleep"),
        ("a.csv", 4, "run"),
    ]


def test_batches_come_before_the_end_and_workers_change_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(plain, "SHARD_CHARACTERS", 1000)
    monkeypatch.setattr(workers, "POOL_WORTH", 1)
    text, shares = write_text(tmp_path / "a.txt", 40), []
    labelling = framekg.Labelling(text, jobs=2, progress=lambda stage, share: shares.append(share))
    batches = iter(labelling)
    first = next(batches)
    assert (len(shares), labelling.files) == (1, [])
    assert pl.concat([first, *batches]).equals(framekg.label(text, jobs=1))
    assert labelling.files[0].records == 40


def test_every_format_of_the_command_has_the_same_rows(tmp_path):
    (text := tmp_path / "a.txt").write_text("=She cut the bread.\nRun!\n")
    rows = framekg.label(text)
    assert json.loads(run("label", text, "--format", "json").stdout) == rows.to_dicts()
    printed = run("label", text, "--format", "csv").stdout
    assert next(csv.DictReader(io.StringIO(printed)))["sentence"].startswith("'=She")
    for name in ("out.csv", "out.parquet"):
        framekg.Labelling(text).write(tmp_path / name)
    assert (tmp_path / "out.csv").read_text("utf-8") == printed
    assert pl.read_parquet(tmp_path / "out.parquet").equals(rows)


def test_a_sentence_reads_at_a_glance():
    done = run("label", "-", input="The baker, as we know, sold the bread.")
    sentence, *uses = done.stdout.strip().splitlines()
    assert sentence == "The baker, as we know, sold the bread.  stdin:1"
    assert uses[-1].startswith("  sell: Commerce_sell (")
    assert uses[-1].endswith("%)  [Seller The baker] … sold [Goods the bread]")
    assert "1 records, 2 uses of verbs" in done.stderr


def test_input_without_sentences_is_refused_and_an_earlier_output_kept(tmp_path):
    (out := tmp_path / "out.csv").write_text("earlier")
    done = run("label", DATA / "story.txt", DATA / "tags.tsv", "-o", out, ok=False)
    assert "tags.tsv is without sentences" in done.stderr
    assert out.read_text() == "earlier"
    with pytest.raises(framekg.InputError, match="nothing to label"):
        framekg.label()
