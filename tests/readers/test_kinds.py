"""Other files of the kinds in tests/data/untidy, and the limits on archives."""

import gzip
import io
import json
import tarfile
import textwrap
import zipfile
from collections import Counter

import polars as pl
import pytest
from conftest import DATA, pairs, run
from hypothesis import given
from hypothesis import strategies as st
from samples import SENTENCES
from servers import mock

import framekg
from framekg.readers import sources, wrapping
from framekg.readers.dispatch import Reader
from framekg.readers.gathering import Gatherer

UNTIDY = DATA / "untidy"
ONE, TWO = "The cook cut the bread.", "The boy ate an apple."


def saved(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def texts(path, role="input", **options):
    """The records that the parser would be given."""
    with Gatherer() as gatherer:
        opened = (Reader(**options).open(source, role)[1] for source in gatherer.expand(path))
        return [
            " ".join(text.split())
            for shards in opened
            for shard in shards
            for text in shard.records
        ]


def counted(*paths, **options):
    return framekg.count(paths, pairs_only=True, cache=False, **options)


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, inner in members.items():
            archive.writestr(name, inner)
    return content.getvalue()


BOTH = {
    "menus.html": f"""<body class="has-sidebar"><div id="top-menu"><a href="/">Buy a hat</a> Join the club.</div>
        <ul><li><a href="a">Read the news</a> | <a href="b">Visit the shop</a></li></ul><div class="content">The cook<br>cut
        the <b>br</b>ead.<sup><a href="#n">1</a></sup><p>{TWO}<!-- Fix the page. --></div><pre><code>print the name</code></pre>
        <footer>We store cookies.</footer>""",
    "fragment.txt": f"<!DOCTYPE html><title>Buy a hat</title><p>{ONE}<p>{TWO}",
    "edition.xml": """<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><p>The <choice><sic>cok</sic><corr>cook</corr></choice> cut the
        br<lb break="no"/>
        ead.<note>An editor wrote this.</note></p><sp><speaker>Ann</speaker><lg><l>The boy ate</l><l>an <del>pear </del>apple.</l></lg></sp></text></TEI>""",
    "front.md": f"---\ntitle: Buy a hat\n---\nThe cook\ncut the ![A man rides](a.png)bread.\n\n    print the name\n\n| {TWO} |\n|---|\n",
    "film.srt": f"1\n00:00:01,000 --> 00:00:02,000\n[door slams]\n- <i>The cook cut...</i>\n\n2\n00:00:02,000 --> 00:00:03,000\n...the bread.\n\n3\n00:00:04,000 --> 00:00:05,000\nANN: {TWO}\n",
    "notes.vtt": f"WEBVTT\n\nfirst\n00:01.000 --> 00:02.000\n<v Ann>{ONE}\n\nNOTE Fix the timing.\n\nsecond\n00:02.000 --> 00:03.000\n{TWO}\n",
    "tagged.txt": "The\tDT\tthe\ncook\tNN\tcook\ncut\tVVD\tcut\nthe\tDT\tthe\nbread\tNN\tbread\n.\tSENT\t.\n\nThe\tDT\tthe\nboy\tNN\tboy\nate\tVVD\teat\nan\tDT\tan\napple\tNN\tapple\n.\tSENT\t.\n",
    "deep.json": json.dumps({"meta": {"about": "We sell hats to men."}, "items": [{"post": {"body": text, "author": {"bio": {"text": "I grow figs."}}}} for text in (ONE, TWO)]}),
    "tweets-1.jsonl": "".join(json.dumps({"full_text": text, "user": {"description": "I grow figs."}, "quoted_status": {"full_text": "We sell hats."}}) + "\n" for text in (ONE, TWO)),
    "array.jsonl": json.dumps([{"text": ONE}, {"text": TWO}], indent=1),
    "list.json": json.dumps([{"sentences": [ONE, TWO]}]),
    "no-ending": f"id,text\n1,{ONE}\n2,{TWO}\n",
    "first-row.csv": f"text,{ONE}\nbody,{TWO}\n",
    "nested.zip": zipped({"a.zip": zipped({"one.txt": ONE}), "b/two.txt.gz": gzip.compress(TWO.encode())}),
}  # fmt: skip


@pytest.mark.parametrize("name", BOTH)
def test_just_the_text_is_read(name, tmp_path):
    assert texts(saved(tmp_path, name, BOTH[name])) == [ONE, TWO]


def test_a_dotted_path_or_its_end_picks_a_nested_field(tmp_path):
    path = saved(tmp_path, "a.jsonl", json.dumps({"a": {"Note": ONE, "b": {"note": TWO}}}))
    with pytest.raises(framekg.InputError, match=r"Give --column: a\.note, a\.b\.note"):
        texts(path)
    assert (texts(path, column="a.b.note"), texts(path, column="note")) == ([TWO], [ONE])
    pl.DataFrame({"doc": [{"text": ONE, "by": "ann@example.org"}]}).write_parquet(
        tmp_path / "a.parquet"
    )
    assert texts(tmp_path / "a.parquet") == [ONE]


def test_a_word_documents_tables_and_insertions_are_read_and_its_deletions_not(tmp_path):
    import docx
    from docx.oxml import parse_xml

    document, space = (
        docx.Document(),
        'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"',
    )
    paragraph = document.add_paragraph("The cook ")._p
    paragraph.append(parse_xml(f"<w:del {space}><w:r><w:delText>sold</w:delText></w:r></w:del>"))
    paragraph.append(
        parse_xml(f"<w:ins {space}><w:r><w:t>cut</w:t><w:tab/><w:t>the bread.</w:t></w:r></w:ins>")
    )
    document.add_table(1, 1).cell(0, 0).text = TWO
    document.save(tmp_path / "a.docx")
    assert texts(tmp_path / "a.docx") == [ONE, TWO]


def test_every_sheet_with_text_is_read(tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    sheets = {
        "A": [["Our survey"], [], ["ID", "Text"], [1, ONE]],
        "Sums": [["n"], [2]],
        "B": [[7, TWO]],
    }
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    counts = counted(tmp_path / "a.xlsx")
    assert {verb for verb, *_ in pairs(counts)} >= {"cut", "eat"}
    assert counts.skipped["title lines above a table"] == 1


def test_a_scan_gets_a_clear_message(tmp_path):
    import pypdfium2

    (document := pypdfium2.PdfDocument.new()).new_page(100, 100)
    document.save(tmp_path / "scan.pdf")
    with pytest.raises(framekg.InputError, match=r"a PDF without text, such as a scan\. Run OCR"):
        counted(tmp_path / "scan.pdf")


@pytest.mark.parametrize("name", ["page.html", "edition.xml"])
def test_no_document_fetches_anything(name, tmp_path):
    with mock() as (url, seen):
        content = {
            "page.html": f'<!DOCTYPE html SYSTEM "{url}"><link rel=stylesheet href="{url}"><img src="{url}"><p>{ONE}',
            "edition.xml": f'<!DOCTYPE TEI SYSTEM "{url}"><TEI xmlns:xi="http://www.w3.org/2001/XInclude"><text><xi:include href="{url}"/><p>{ONE}</p></text></TEI>',
        }
        assert texts(saved(tmp_path, name, content[name])) == [ONE]
    assert not seen


def test_no_member_of_an_archive_is_written_by_its_name_or_followed(tmp_path):
    secret = saved(tmp_path, "secret.txt", TWO)
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        for name in (f"../../../..{tmp_path}/out.txt", f"{tmp_path}/out.txt"):
            (member := tarfile.TarInfo(name)).size = len(ONE)
            archive.addfile(member, io.BytesIO(ONE.encode()))
        link = tarfile.TarInfo("link.txt")
        link.type, link.linkname = tarfile.SYMTYPE, str(secret)
        archive.addfile(link)
    counts = counted(tmp_path / "a.tar")
    assert pairs(counts) == {("cut", "subject", "cook"): 2, ("cut", "object", "bread"): 2}
    assert [reason for _, reason in counts.skipped_files] == ["not a file"]
    assert not (tmp_path / "out.txt").exists()


LINES = b"a b\n" * 500_000
REFUSED = {
    "bomb.txt.gz": (gzip.compress(LINES), "unpacks to over 300 times"),
    "bomb.zip": (zipped({"a.txt": LINES}), "unpacks to over 300 times"),
    "bomb.docx": (zipped({"[Content_Types].xml": "", "word/document.xml": LINES}), "unpacks to over 300 times"),
    "deep.zip": (zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"a.txt": ONE})})})}), "nested over 3 deep"),
    "deep.html": ("<div>" * 5000 + ONE, "broken HTML"),
    "cut.zst": ((UNTIDY / "zstandard/part-00.jsonl.zst").read_bytes()[:-9], "cannot be read"),
    "cut.tar.gz": ((UNTIDY / "tar-gz/texts.tar.gz").read_bytes()[:-40], "cannot be read"),
    "cut.pdf": (b"%PDF-1.4\n", "damaged or has a password"),
    "empty.docx": (zipped({"[Content_Types].xml": "", "word/a": ""}), "not a whole Word document"),
    "empty.xlsx": (zipped({"[Content_Types].xml": "", "xl/a": ""}), "not a whole Excel workbook"),
    "old.doc": (b"\xd0\xcf\x11\xe0" + bytes(99), "Save it as .docx"),
    "book.epub": (zipped({"mimetype": "application/epub+zip"}), "a document of an unknown kind"),
    "feed.xml": (f"<rss>{ONE}</rss>", "Give --input-format"),
    "tagged.conllup": ("# global.columns = ID FORM UPOS\n1\tHi\tINTJ\n", "no column HEAD, DEPREL"),
    "other.conll": ("1\tcooks\tcook\tN\tNNS\t_\t0\tsuj\t_\t_\n\n" * 30, "such as 'suj', are not those of UD"),
    "tags.csv": ("album,place,tag\na,b,eat\n", "which column names the picture"),
}  # fmt: skip


@pytest.mark.parametrize("name", REFUSED)
def test_these_are_refused_with_their_cause(name, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "FREELY_UNPACKED", 100_000)
    with pytest.raises(framekg.InputError, match=REFUSED[name][1]) as error:
        counted(saved(tmp_path, name, REFUSED[name][0]))
    assert name in str(error.value)


def test_the_options_settle_a_format_and_an_encoding(tmp_path):
    path = saved(tmp_path, "a.csv", f"Note, body\n{ONE[:-1]} in Plzeň.\n".encode("cp1250"))
    done = run("label", path, "--input-format", "TXT", "--encoding", "cp1250")
    assert "bread in Plzeň." in done.stdout
    assert "a.csv (text, cp1250)" in done.stderr
    for option, message in (
        ({"encoding": "utf-8"}, "line 2: it mixes encodings"),
        ({"encoding": "hex"}, "is unknown"),
        ({"input_format": "doc"}, "must be one of bnc"),
    ):
        with pytest.raises(framekg.InputError, match=message):
            counted(path, **option)


def test_a_file_is_read_once_and_our_own_outputs_not_at_all(tmp_path):
    (folder := tmp_path / "corpus").mkdir()
    text = saved(folder, "a.txt", ONE)
    (folder / "link.txt").symlink_to(text)
    counted(text).write(folder / "counts.csv")
    framekg.Labelling(text).write(folder / "labels.csv")
    counts = counted(folder, text, folder)
    assert set(pairs(counts).values()) == {1}
    assert Counter(reason.partition(";")[0] for _, reason in counts.skipped_files) == {
        "read already": 3,
        "counts beside texts": 1,
        "the output of `label`": 1,
    }
    assert set(pairs(counted(folder, folder / "counts.csv")).values()) == {2}
    (alone := tmp_path / "counts").mkdir()
    for name in "ab":
        counted(text).write(alone / f"{name}.parquet")
    assert set(pairs(counted(alone)).values()) == {2}


def test_small_files_share_shards_and_keep_their_own_account(tmp_path, monkeypatch):
    monkeypatch.setenv("FRAMEKG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("framekg.readers.plain.SHARD_CHARACTERS", 1200)
    (folder := tmp_path / "corpus").mkdir()
    paths = [saved(folder, f"{at:02}.txt", f"{text}\n\n{ONE}") for at, text in enumerate(SENTENCES)]
    counts = framekg.count(folder, examples=True)
    assert 2 < counts.shards < len(paths) / 4
    for path, file in list(zip(paths, counts.files, strict=True))[::9]:
        (alone,) = framekg.count(path, cache=False).files
        assert (file.name, file.records, file.pairs, file.uses) == (
            f"corpus/{path.name}",
            2,
            alone.pairs,
            alone.uses,
        )
    assert counts.examples.filter(noun="deer")["file", "line"].rows() == [("corpus/00.txt", 1)]
    assert framekg.label(folder).filter(sentence=ONE)["file", "line"].unique(
        maintain_order=True
    ).rows() == [(file.name, 3) for file in counts.files]
    saved(folder, "10a.txt", TWO)
    again = framekg.count(folder, examples=True)
    assert 0 < again.shards - again.cached_shards <= 3


@given(
    width=st.integers(35, 100),
    spacing=st.sampled_from(["\n", "\n\n"]),
    case=st.sampled_from([str, str.upper]),
    start=st.integers(0, 20),
)
def test_any_wrapping_gives_whole_sentences(width, spacing, case, start):
    paragraphs = [case(" ".join(SENTENCES[at : at + 6])) for at in range(start, start + 24, 6)]
    lines = (
        (spacing * 2)
        .join(spacing.join(textwrap.wrap(one, width)) for one in paragraphs)
        .split("\n")
    )
    found = [" ".join(text.split()) for _, text in wrapping.paragraphs(enumerate(lines))]
    assert " ".join(found) == " ".join(paragraphs)
    assert all(text.endswith(".") for text in found)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("well-", "known", "well-known"),
        ("sta-", "ble", "stable"),
        ("with-", "out", "without"),
        ("Anglo-", "Saxon", "Anglo-Saxon"),
        ("plas\xad", "mid", "plasmid"),
    ],
)
def test_a_hyphen_stays_only_in_a_compound(first, second, expected):
    lines = [f"They went to the very {first}", f"{second} place and sat down there."]
    ((_, text),) = wrapping.paragraphs(enumerate(lines))
    assert text.split()[5] == expected


def test_lists_and_headings_are_not_joined():
    lines = [
        "Things to do before the guests come",
        "- Wash the plates and the glasses",
        "- Put the bread on the table.",
        "",
        "A Short Heading",
        "The cook cut the bread with a long knife.",
    ]
    assert [text for _, text in wrapping.paragraphs(enumerate(lines))] == [
        line for line in lines if line
    ]


def test_english_with_many_citations_is_english(tmp_path):
    cited = "Kinases bind substrates (Nakamura, Okonkwo, Zhang, Kowalski 2004; Schneider, Gutierrez, Yamamoto 2011; Ivanov, Dubois 2019). "
    assert ("bind", "object", "substrate") in pairs(counted(saved(tmp_path, "a.txt", cited * 5)))


def test_an_action_among_tags_is_a_verb(tmp_path):
    found = pairs(
        counted(tags=saved(tmp_path, "tags.txt", "boy,eating,melon,spoon\nbuilding,city,night\n"))
    )
    assert set(found) == {("eat", "none", noun) for noun in ("boy", "melon", "spoon")}


LTH = {
    "coordination and an auxiliary": ("Cooks/NNS/2/SBJ will/MD/0/ROOT cut/VB/2/VC figs/NNS/3/OBJ and/CC/4/COORD nuts/NNS/5/CONJ", "cut subject cook, cut object fig, cut object nut"),
    "control and two objects": ("Men/NNS/2/SBJ tried/VBD/0/ROOT to/TO/2/OPRD give/VB/3/IM boys/NNS/4/OBJ hats/NNS/4/OBJ", "try subject man, give subject man, give indirect boy, give object hat"),
    "a perfect passive in a relative clause": ("figs/NNS/0/ROOT that/WDT/3/SBJ have/VBP/1/NMOD been/VBN/3/VC cut/VBN/4/VC by/IN/5/LGS men/NNS/6/PMOD", "cut object fig, cut subject man"),
    "a noun's own phrase": ("Men/NNS/2/SBJ said/VBD/0/ROOT that/IN/2/OBJ boys/NNS/5/SBJ ate/VBD/3/SUB bags/NNS/5/OBJ of/IN/6/NMOD figs/NNS/7/PMOD", "say subject man, eat subject boy, eat object bag"),
}  # fmt: skip


@pytest.mark.parametrize("case", LTH)
def test_lth_trees(case, tmp_path):
    words = (word.split("/") for word in LTH[case][0].split())
    lines = [
        f"{at}\t{form}\t_\t{tag}\t{tag}\t_\t{head}\t{label}\t_\t_\n"
        for at, (form, tag, head, label) in enumerate(words, 1)
    ]
    assert {
        " ".join(pair) for pair in pairs(counted(saved(tmp_path, "a.conll", "".join(lines))))
    } == set(LTH[case][1].split(", "))


@pytest.mark.parametrize(
    "stray", ["\x1b[31m{}\x1b[0m", "{}\0", "{}\u200b", "{}&nbsp;", "&gt;&gt; {}"]
)
def test_a_rolling_caption_is_read_once_whatever_clings_to_one_copy(stray, tmp_path):
    clean, line = UNTIDY / "rolling-vtt/video.en.vtt", "The cook sliced the bread with a long"
    marked = clean.read_text("utf-8").replace(line, stray.format(line), 1)
    assert texts(saved(tmp_path, "video.vtt", marked)) == texts(clean)
