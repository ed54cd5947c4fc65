import json

import pytest
import rdflib
from conftest import DATA, ODD_WORDS, run
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import Literal

import framekg


def test_the_four_forms_with_prefixes_declared(small):
    assert small.query("SELECT ?n ?unbound { verb:kill fkg:count ?n }").rows == [(22, None)]
    assert small.query("ASK { :dataset a void:Dataset }") is True
    assert (
        small.query("CONSTRUCT WHERE { verb:kill rdfs:label ?label }")
        .to_turtle()
        .endswith('\nverb:kill rdfs:label "kill"@en .\n')
    )
    described = small.query("DESCRIBE <http://premon.fbk.eu/resource/fn17-killing@victim>")
    assert "\\" not in described.to_turtle()
    assert set(rdflib.Graph().parse(data=described.to_turtle())) == set(described.to_rdflib())


@pytest.mark.parametrize("word", ODD_WORDS)
def test_a_bound_word_is_a_term_and_never_query_text(word, odd):
    assert odd.query("SELECT ?label { ?verb rdfs:label ?label }", {"verb": word}).rows == [(word,)]
    assert len(odd.query("SELECT ?it { ?it a fkg:Noun ; rdfs:label ?word }", {"word": word})) == 1


@given(st.text() | st.text('\\"u0022U}\n'))
def test_any_literal_comes_back_as_it_was_bound(small, text):
    assert small.query("SELECT ?x { }", {"x": Literal(text)}).rows == [(text,)]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT ?n { verb:kill fkg:count ?n FILTER (?n > ?least) }",
        "SELECT ?n { { verb:kill fkg:count ?n FILTER (?n > ?least) } UNION { verb:nothing fkg:count ?n } }",
        "select ?n { { select ?n { verb:kill fkg:count ?n filter (?n > $least) } } }",
        "# ?least {\nSELECT ?n { VALUES ?least { 99 } verb:kill fkg:count ?n FILTER (?n > ?least && '}' != '?least') }",
        "CONSTRUCT { verb:kill fkg:count ?least } WHERE { verb:kill fkg:count ?n FILTER (?n > ?least) }",
    ],
)
def test_a_binding_reaches_every_scope(query, small):
    assert [len(small.query(query, {"least": value})) for value in ("21", 22)] == [1, 0]


@pytest.mark.parametrize(
    ("query", "bindings", "message"),
    [
        ("SELECT ?s {\n  ?s ?p }", {}, "syntax error at line 2, column"),
        ("verb-fram", {}, "Did you mean: verb-frame"),
        ("verb-frame", {"verbs": "cut"}, r"no variable \?verbs"),
        ("selective-verbs", {"least": "many"}, "expected a number"),
        ("verb-frame", {"verb": "<a|b>"}, "cannot be bound"),
        ("DELETE WHERE { ?s ?p ?o }", {}, "read-only"),
        ("ASK " + "{" * 101 + "}" * 101, {}, "nested over 100"),
        ("ASK {}" + " " * 10**6, {}, "characters long"),
    ],
    ids=range(8),
)
def test_a_bad_query_is_explained(query, bindings, message, small):
    with pytest.raises(framekg.FramekgError, match=message):
        small.query(query, bindings)


def test_a_long_chain_does_not_overflow_the_stack(small):
    assert small.query("SELECT (" + "+".join("1" * 5000) + " AS ?sum) {}").rows == [(5000,)]


def test_with_joins_in_a_users_rdf_and_leaves_the_graph_alone(small):
    rows = json.loads(
        run(
            "query", small.path, "premon-join", "--with", DATA / "premon.ttl", "--format", "json"
        ).stdout
    )
    assert {(row["element"], row["semanticType"].rpartition("/")[2]) for row in rows} == {
        ("http://premon.fbk.eu/resource/fn17-killing@victim", "fn17-sentient_semType")
    }
    assert len(small.query("premon-join")) == 0


def test_a_query_comes_from_a_file_or_standard_input_and_runs_on_any_rdf_file(small, tmp_path):
    framekg.export(small, tmp_path / "graph.nq.gz")
    (tmp_path / "q.rq").write_bytes("SELECT ?n\r\n{ ?verb fkg:count ?n }".encode("utf-16"))
    assert (
        run(
            "query",
            tmp_path / "graph.nq.gz",
            tmp_path / "q.rq",
            "--set",
            "verb=take off",
            "--format",
            "csv",
        ).stdout
        == "n\n4\n"
    )
    assert run("query", small.path, "-", input="ASK {}").stdout == "true\n"


def test_rdf_xml_may_abbreviate_but_not_multiply(tmp_path):
    def graph(entities):
        (tmp_path / "a.rdf").write_text(
            f'<!DOCTYPE rdf:RDF [{entities}]><rdf:RDF xmlns:rdf="{rdflib.RDF}">'
            '<rdf:Description rdf:about="urn:a"><rdf:value>&b;</rdf:value></rdf:Description></rdf:RDF>'
        )
        return framekg.Graph(tmp_path / "a.rdf")

    assert graph('<!ENTITY b "ha">').query("SELECT ?o { ?s ?p ?o }").rows == [("ha",)]
    with pytest.raises(framekg.InputError, match="line 1: an XML entity is long or nested"):
        graph('<!ENTITY a "ha"><!ENTITY b "&a;&a;">').query("ASK {}")


def test_each_named_query_states_its_question_and_parameters():
    listed = json.loads(run("query", "--list", "--format", "json").stdout)
    assert len(listed) >= 15
    for query in framekg.named_queries().values():
        assert "?" in query.question
        stated = query.text.partition("# Parameters:")[2].partition("\n")[0]
        assert all(f"?{name}" in stated for name in query.parameters)
