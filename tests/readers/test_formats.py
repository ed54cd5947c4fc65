import bz2
import gzip
import json
import lzma
import shutil
import textwrap
import zipfile

import polars as pl
import pytest
from conftest import DATA, ODD_WORDS, pairs, run
from hypothesis import given
from hypothesis import strategies as st
from samples import CONLLU

import framekg
from framekg.parsing import parser
from framekg.readers import sources

ONE, TWO = "The cook cut the bread in the café.", "The boy ate an apple."
TEXT = f"{ONE}\n{TWO}\n"
EXPECTED = dict.fromkeys(
    [
        ("cut", "subject", "cook"),
        ("cut", "object", "bread"),
        ("cut", "in", "cafe"),
        ("eat", "subject", "boy"),
        ("eat", "object", "apple"),
    ],
    1,
)
RASP = """(|Bread| |and| |figs| |were| |cut| |up| |by| |men| |with| |knives|) 2 ; (-1.5 -2.5)
gr-list: 1
(|ncsubj| |cut+ed:5_VVN| |and:2_CC| _)
(|passive| |cut+ed:5_VVN|)
(|conj| |and:2_CC| |Bread:1_NN1|)
(|conj| |and:2_CC| |fig+s:3_NN2|)
(|ncmod| |prt| |cut+ed:5_VVN| |up:6_RP|)
(|iobj| |cut+ed:5_VVN| |by:7_II|)
(|dobj| |by:7_II| |man+s:8_NN2|)
(|ncmod| _ |cut+ed:5_VVN| |with:9_IW|)
(|dobj| |with:9_IW| |knife+s:10_NN2|)
gr-list: 2
(|dobj| |cut+ed:5_VVN| |man+s:8_NN2|)
"""
RASP_XML = """<rasp><sentence num='1'><lemma-list><lemma lem='boy' num='1' pos='NN2'/>
<lemma lem='eat' num='2' pos='VV0'/><lemma lem='apple' num='3' pos='NN2'/></lemma-list>
<gr-list><gr type='ncsubj' head='2' dep='1'/><gr type='dobj' head='2' dep='3'/></gr-list></sentence></rasp>"""
BOY_EATS = {("eat", "subject", "boy"): 1, ("eat", "object", "apple"): 1}


def bnc(*sentences):
    marked = (
        "".join(f'<w c5="UNC">{word} </w>' for word in text[:-1].split()) + "<c>.</c>"
        for text in sentences
    )
    body = "\n".join(f'<s n="1">{words}</s>' for words in marked)
    return f"<bncDoc><teiHeader><title>The dog chased cats</title></teiHeader><wtext>{body}</wtext></bncDoc>"


def read(folder, name, content, role="inputs", **options):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return framekg.count(**{role: folder / name}, cache=False, **options)


TWINS = {
    "plain.txt": TEXT,
    "crlf.txt": TEXT.replace("\n", "\r\n\r\n"),
    "cr.txt": TEXT.replace("\n", "\r"),
    "bom.txt": TEXT.encode("utf-8-sig"),
    "windows.txt": TEXT.encode("cp1252"),
    "late-windows.txt": (" \n" * 200_000 + TEXT).encode("cp1252"),
    "utf16.txt": TEXT.encode("utf-16"),
    "utf16be.txt": TEXT.encode("utf-16-be"),
    "decomposed.txt": TEXT.replace("é", "e\u0301"),
    "scraped.txt": f'<p class="a">{ONE.replace("é", "&eacute;")}</p>\n\x1b[1m{TWO}\x1b[0m\n'
    + "\n" * 300,
    "indented.txt": f"\t{ONE}\n\t{TWO}\n",
    "a.txt.gz": gzip.compress(TEXT.encode()),
    "a.txt.bz2": bz2.compress(TEXT.encode()),
    "no-ending": lzma.compress(TEXT.encode()),
    "a.csv": f'id,text\n1,"{ONE}"\n2,{TWO}\n',
    "excel.CSV": f"My corpus;;\n\nID; Text ;Year\n1;{ONE};2020\n;;\n2;{TWO};2021\n".encode(
        "cp1252"
    ),
    "unnamed.csv": f"key,utterance,year\n1,{ONE},2020\n2,{TWO},2021\n",
    "one-column.csv": f"text\n{ONE}\n{TWO}\n",
    "cell-with-lines.csv": f'id,text\n1,"{ONE}\n{TWO}"\n',
    "a.tsv": f"text\tid\n{ONE}\t1\n{TWO}\t2\n".encode("utf-16"),
    "a.jsonl": f"{json.dumps({'id': 1, 'Text': ONE})}\n\n{json.dumps({'id': 2, 'Text': TWO})}\n",
    "a.json": json.dumps([{"text": ONE}, {"text": TWO}], indent=1),
    "bnc.xml": bnc(ONE, TWO),
}
CAPTIONS = {
    "coco.json": json.dumps(
        {"images": [], "annotations": [{"image_id": 1, "caption": text} for text in (ONE, TWO)]}
    ),
    "flickr.token.txt": f"1.jpg#0\t{ONE}\n1.jpg#1\t{TWO}\n",
    "table.csv": f"image,caption\n1,{ONE}\n2,{TWO}\n",
}


@pytest.mark.parametrize("name", [*TWINS, *CAPTIONS])
def test_each_form_of_a_file_gives_the_same_pairs(name, tmp_path):
    counts = read(tmp_path, name, (TWINS | CAPTIONS)[name])
    assert pairs(counts) == EXPECTED
    assert set(counts.table["modality"]) == {"visual" if name in CAPTIONS else "text"}


@pytest.mark.parametrize(
    "content", [TEXT, f"7\t{ONE}\n\t{TWO}\n", f'a\t"Yes\nb\t{ONE}\nc\t{TWO}\n']
)
def test_captions_come_with_or_without_ids(content, tmp_path):
    assert pairs(read(tmp_path, "captions", content, "captions")) == EXPECTED


def test_parquet_docbin_zip_folder_and_standard_input(tmp_path):
    from spacy.tokens import DocBin

    (folder := tmp_path / "corpus").mkdir()
    pl.DataFrame({"year": [1, 2], "text": [ONE, TWO]}).write_parquet(folder / "a[1].parquet")
    DocBin(docs=parser.load(None).pipe([ONE, TWO])).to_disk(folder / "a.spacy")
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        archive.writestr("inner/a.txt.gz", gzip.compress(TEXT.encode()))
    (folder / "picture.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    done = run("count", folder, "-", "-o", tmp_path / "counts.csv", input=TEXT)
    assert pairs(framekg.count(tmp_path / "counts.csv")) == dict.fromkeys(EXPECTED, 4)
    assert "Read 4 files: 8 records, 20 pairs" in done.stderr
    assert "picture.png: not text" in done.stderr


@pytest.mark.parametrize("width", [40, 72])
def test_hard_wrapped_text_reads_as_its_paragraphs(width, tmp_path):
    paragraphs = (DATA / "story.txt").read_text().split("\n\n")
    wrapped = "\n\n".join(textwrap.fill(paragraph, width) for paragraph in paragraphs)
    counts = read(tmp_path, "wrapped.txt", wrapped, examples=True)
    assert pairs(counts) == pairs(framekg.count(DATA / "story.txt"))
    line = counts.examples.filter(verb="cure", noun="doctor")["line"].item()
    assert "cured" in wrapped.split("\n")[line - 1]


def test_unpunctuated_lines_are_not_joined(tmp_path):
    assert (
        read(tmp_path, "notes.txt", "add the salt to the pan\nput the lid on the pot\n" * 5)
        .files[0]
        .records
        == 10
    )


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (CONLLU, BOY_EATS),
        (CONLLU.rstrip().replace("\n", "\r\n"), BOY_EATS),
        (CONLLU.replace("\n\n", "\n \n") * 2, dict.fromkeys(BOY_EATS, 2)),
        (RASP_XML, BOY_EATS),
        (
            RASP,
            {
                ("cut up", *rest): 1
                for rest in [
                    ("object", "bread"),
                    ("object", "fig"),
                    ("subject", "man"),
                    ("with", "knife"),
                ]
            },
        ),
    ],
)
def test_parsed_formats(content, expected, tmp_path):
    assert pairs(read(tmp_path, "parsed", content)) == expected


def test_column_settles_an_ambiguous_table(tmp_path):
    table = f"question,answer\n{ONE},{TWO}\n{ONE},{TWO}\n"
    with pytest.raises(framekg.InputError, match="Give --column: question, answer"):
        read(tmp_path, "two.csv", table)
    assert pairs(read(tmp_path, "two.csv", table, column="Answer")) == dict.fromkeys(BOY_EATS, 2)


@pytest.mark.parametrize("ending", ["parquet", "csv", "tsv"])
def test_any_word_survives_a_counts_file_and_files_add_up(ending, odd, tmp_path):
    counts = framekg.Counts.of_table(odd.table("counts"))
    counts.write(path := tmp_path / f"counts.{ending}")
    assert set(counts.table["noun"]) == set(ODD_WORDS)
    assert framekg.count([path, shutil.copy(path, tmp_path / f"copy.{ending}")]).table.equals(
        counts.table.with_columns(pl.col("count") * 2)
    )
    if ending == "csv":
        assert ",'=1+1," in path.read_text("utf-8")
        assert ",=" not in path.read_text("utf-8")


def test_counts_as_a_spreadsheet_saves_them(tmp_path):
    table = "Verb counts\nVerb;Slot;Noun;Count\nEat;Subject;Boy;1,0\n\neat;object; apple ;1e+00\neat;object;pear;0\n"
    counts = read(tmp_path, "counts.csv", table)
    assert pairs(counts) == BOY_EATS
    assert counts.skipped == {"title lines above a table": 1, "counts of 0": 1}


LAUGHS = '<?xml version="1.0"?><!DOCTYPE bncDoc [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]><bncDoc><s><w>&b;</w></s></bncDoc>'
BAD = {
    "empty.txt": ("\n \n", "is empty"),
    "binary.txt": (bytes(range(256)) * 4, "is not text"),
    "german.txt": (
        "Der Koch schneidet das Brot mit einem Messer, während seine Kinder draußen spielen. " * 3,
        "not English",
    ),
    "french.txt": (
        "Le cuisinier coupe le pain avec un couteau pendant que les enfants jouent dans le jardin. "
        * 3,
        "not English",
    ),
    "no-verbs.txt": ("Yes. No. Perhaps.", "No verb was found"),
    "cut.txt.gz": (gzip.compress(TEXT.encode() * 99)[:-20], "cannot be read"),
    "cut.parquet": (b"PAR1" + bytes(40), "damaged"),
    "cut.zip": (b"PK\x03\x04" + bytes(40), "cannot be read"),
    "cut.spacy": (b"x\x9c" + bytes(40), "not a whole spaCy DocBin"),
    "columns.conllu": (CONLLU + "1\tboy\tboy\n", "line 11: expected more"),
    "spaces.conllu": (CONLLU.replace("\t", " "), "line 2: expected a token"),
    "head.conllu": (CONLLU.replace("\t5\tobj", "\t9\tobj"), "line 9: HEAD is not a token"),
    "unparsed.conllu": (CONLLU.replace("\t2\tdet", "\t_\t_"), "line 2: HEAD is not a number"),
    "broken.rasp": (
        RASP.replace("(|passive| |cut+ed:5_VVN|)", "(|passive"),
        "line 4: expected a relation",
    ),
    "broken.jsonl": ('{"text": "a"}\n{"text": \n', "line 2: broken JSON"),
    "deep.json": ("[" * 100_000, "nested too deeply"),
    "quote.csv": (f'id,text\n1,{ONE}\n2,"{TWO}\n', "line 3: a quote is not closed"),
    "short.csv": (f"id,year,text\n1,2,{ONE}\n3\n", "line 3: 1 cells where 3"),
    "slot.csv": ("verb,slot,noun,count\neat,dobj,fig,1\n", "line 2: slot is 'dobj'"),
    "thousand.csv": ("verb,slot,noun,count\neat,object,fig,1.000\n", "line 2: count is '1.000'"),
    "negative.csv": ("verb,slot,noun,count\neat,object,fig,-1\n", "line 2: count is '-1'"),
    "control.csv": ("verb,slot,noun,count\neat,object,f\x01g,1" + "\n" * 200, "line 2: noun is"),
    "no-count.csv": ("verb,slot,noun\neat,object,fig\n", "no column named count"),
    "broken.xml": ("<bncDoc>\n<s></bncDoc>", "line 2: broken XML"),
    "entities.xml": (LAUGHS, "entities, which are never expanded"),
    "deep.xml": ("<bncDoc>" + "<a>" * 999, "line 1: broken XML"),
    "long.txt.gz": (gzip.compress(b"a" * (sources.MAX_RECORD + 9)), "line 1: a record is over"),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_input_is_named_with_its_cause(name, tmp_path):
    content, message = BAD[name]
    with pytest.raises(framekg.InputError, match=message) as error:
        read(tmp_path, name, content)
    assert name in str(error.value)


def test_an_external_entity_is_never_fetched(tmp_path):
    from servers import mock

    with mock() as (url, seen):
        with pytest.raises(framekg.InputError, match="entities"):
            read(
                tmp_path,
                "a.xml",
                f'<!DOCTYPE bncDoc [<!ENTITY x SYSTEM "{url}">]><bncDoc>&x;</bncDoc>',
            )
        assert (
            pairs(read(tmp_path, "b.xml", f'<!DOCTYPE bncDoc SYSTEM "{url}">{bnc(TWO)}'))
            == BOY_EATS
        )
    assert not seen


SEEDS = {
    **{name: text for name, text in (TWINS | CAPTIONS).items() if isinstance(text, str)},
    "a.conllu": CONLLU,
    "a.rasp": RASP,
    "rasp.xml": RASP_XML,
    "counts.csv": "modality,verb,slot,preposition,noun,count\ntext,eat,object,,fig,1\n",
    "tags.tsv": "id\tuser\ttags\n1\tann\teat,cake\n",
}
EDITS = st.lists(
    st.tuples(
        st.integers(0, 999), st.integers(0, 9), st.sampled_from([*'\t\n,;"|<>{}[]_0-#:\\\x00é', ""])
    ),
    min_size=1,
    max_size=4,
)


@given(
    name=st.sampled_from(sorted(SEEDS)),
    edits=EDITS,
    role=st.sampled_from(["inputs", "inputs", "captions", "tags"]),
)
def test_a_mangled_file_gives_counts_or_our_own_error(name, edits, role, tmp_path_factory):
    text = SEEDS[name]
    for at, length, new in edits:
        at %= len(text) + 1
        text = text[:at] + new + text[at + length :]
    try:
        assert read(tmp_path_factory.mktemp("fuzz"), name, text, role).table["count"].min() > 0
    except framekg.InputError as error:
        assert name in str(error)
