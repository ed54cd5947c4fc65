"""One word, however it is spelt."""

import polars as pl
import pytest
from conftest import DATA, pairs

import framekg
from framekg.lexicon import framenet, morphology, spelling
from framekg.lexicon.packaged import table


@pytest.mark.parametrize(
    ("pos", "forms"),
    [
        (
            "v",
            "realised:realize analyses:analyze travelled:travel sautéed:saute practising:practice ploughs:plow advised:advise surprises:surprise",
        ),
        (
            "n",
            "analyses:analysis colours:color tyres:tire cafés:cafe theatre:theater dialogs:dialogue timbre:timbre hours:hour",
        ),
    ],
)
def test_lemmas(pos, forms):
    expected = dict(pair.split(":") for pair in forms.split())
    assert {form: morphology.lemma(form, pos) for form in expected} == expected


def test_a_usual_spelling_is_its_own_and_the_lexicon_has_only_those():
    for words in (table("spellings")["usual"], table("units")["lemma"], framenet.fillers()["verb"]):
        assert spelling.respelt(words).equals(words)


def test_both_spellings_parse_alike_and_stay_as_written():
    british, american = (
        framekg.label(texts=f"The driver changed the {word} with a jack.")
        for word in ("tyre", "tire")
    )
    assert british.drop("sentence").equals(american.drop("sentence"))
    assert "tire" in british["filler"]
    assert "tyre" in british["sentence"][0]
    assert framekg.label(texts="THE COOK CUT THE BREAD.")["sentence", "filler"].row(0) == (
        "THE COOK CUT THE BREAD.",
        "cook",
    )


def test_either_spelling_leads_to_the_one_word(tmp_path):
    graph = framekg.build(
        DATA / "untidy/british-spelling/letters.txt", output=tmp_path / "graph", pairs_only=True
    )
    assert (
        graph.verb("realised").lemma,
        graph.verb("realize").count,
        graph.noun("Colours").lemma,
    ) == ("realize", 6, "color")
    assert graph.query(
        "ASK { verb:realise owl:sameAs verb:realize . noun:colour owl:sameAs/rdfs:label 'color'@en }"
    )
    assert (
        graph.query("verb-frame", {"verb": "realise"}).rows
        == graph.query("verb-frame", {"verb": "realize"}).rows
        != []
    )
    asked = pl.DataFrame(
        {"verb": ["analyse", "analyze"], "slot": "object", "noun": ["colour", "color"]}
    )
    first, second = framekg.score(graph, asked)["score", "frame"].rows()
    assert first == second != (None, None)


def test_counts_files_are_respelt_too(tmp_path):
    (tmp_path / "a.csv").write_text(
        "verb,slot,noun,count\nsauté,object,colour,1\nsaute,object,color,2\n", "utf-8"
    )
    assert pairs(framekg.count(tmp_path / "a.csv")) == {("saute", "object", "color"): 3}


def test_a_slip_is_no_verb_but_a_technical_verb_is(counts, tmp_path):
    more = [
        (verb, "letter", "object", times)
        for verb, times in (
            ("receive", 90),
            ("recieve", 2),
            ("miniprep", 2),
            ("grip", 90),
            ("grep", 2),
        )
    ]
    rows = pl.concat(
        [
            counts.table["verb", "noun", "slot", "count"].filter(pl.col("noun") != ""),
            pl.DataFrame(more, ["verb", "noun", "slot", "count"], orient="row"),
        ]
    )
    verbs = set(
        framekg.build(rows, output=tmp_path / "graph", background=False).table("verbs")["verb"]
    )
    assert verbs & {"receive", "recieve", "miniprep", "grep"} == {"receive", "miniprep", "grep"}
