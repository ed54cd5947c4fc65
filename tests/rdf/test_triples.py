import gzip
import json
import re
import subprocess

import networkx as nx
import polars as pl
import pyoxigraph
import pyshacl
import pytest
import rdflib
from conftest import DATA, ODD_WORDS, ROOT, program, run

import framekg
from framekg import schema
from framekg.rdf import mapping, syntaxes
from framekg.rdf.iris import FKG
from framekg.rdf.values import Decimal


def triples(path):
    return set(syntaxes.parse(path))


@pytest.fixture(params=["small", "odd"])
def graph(request):
    return request.getfixturevalue(request.param)


def test_rdflib_reads_the_same_triples(graph):
    assert set(rdflib.Graph().parse(graph.rdf_path)) == set(graph.to_rdflib())


def test_serdi_reads_the_same_triples(graph):
    lines = subprocess.run(
        [program("serdi"), graph.rdf_path], capture_output=True, check=True
    ).stdout
    assert {
        quad.triple for quad in pyoxigraph.parse(lines, pyoxigraph.RdfFormat.N_TRIPLES)
    } == triples(graph.rdf_path)


def test_the_turtle_is_plain(graph):
    text = graph.rdf_path.read_text("utf-8")
    assert "\\" not in re.sub(r'"(?:[^"\\]|\\.)*"', "", text)
    assert len(list(syntaxes.parse(graph.rdf_path))) == len(triples(graph.rdf_path))
    assert not graph.query(
        "ASK { ?s ?p ?o FILTER (isBlank(?s) || isBlank(?o) || DATATYPE(?o) = xsd:double) }"
    )
    assert str(DATA) not in text + (graph.path / "manifest.json").read_text()
    assert "The hunter killed" not in text


def test_odd_words_stay_text(odd):
    assert {
        row["word"] for row in odd.query("SELECT ?word { ?verb a fkg:Verb ; rdfs:label ?word }")
    } == set(ODD_WORDS)
    for word in ODD_WORDS:
        assert odd.verb(word).lemma == word


def test_the_designs_example_holds(small):
    assert small.query("""ASK {
        verb:kill a fkg:Verb, ontolex:LexicalEntry ; rdfs:label "kill"@en ; fkg:frame pm:fn17-killing ;
            fkg:lexicalUnit pm:co-v-kill-fn17-killing ; fkg:synset wn30:01323958-v ; fkg:ili ili:i28306 .
        ?cluster a fkg:ArgumentCluster, skos:Concept ; fkg:member noun:knife, noun:sword ; fkg:synset ?synset .
        ?association a fkg:Association ; fkg:verb verb:kill ; fkg:cluster ?cluster ; fkg:modality fkg:Text ;
            fkg:weight ?weight ; fkg:rank ?rank ; fkg:count 2 ; fkg:role ?role .
        ?role a fkg:Role ; fkg:slot fkg:Indirect ; fkg:preposition "with" ; fkg:count 2 ; fkg:confidence ?sure ;
            fkg:frameElement ?element .
        VALUES ?element { <http://premon.fbk.eu/resource/fn17-killing@instrument> }
        ?element rdfs:label "Instrument"@en ; fkg:elementOf pm:fn17-killing ; fkg:coreType fkg:Core .
        ?alignment a fkg:FrameAlignment ; fkg:verb verb:kill ; fkg:predicted false ; fkg:alignedFrame pm:fn17-killing .
    }""")


def test_a_predicted_frame_is_never_stated_as_framenets(small):
    assert small.query("ASK { ?alignment fkg:verb verb:download ; fkg:predicted true }")
    assert not small.query("ASK { ?alignment fkg:predicted true ; fkg:verb/fkg:frame ?frame }")


def test_the_same_input_gives_the_same_bytes_and_another_its_own_iris(small, counts, tmp_path):
    inputs = [DATA / "story.txt", "--captions", DATA / "captions.tsv", "--tags", DATA / "tags.tsv"]
    run("build", *inputs, "--examples", "--jobs", 1, "--no-cache", "-o", tmp_path / "again")
    assert (
        json.loads((tmp_path / "again/manifest.json").read_text()) == small.manifest
    )  # with every file's hash
    other = framekg.build(counts, top=9, output=tmp_path / "small")
    query = "SELECT ?node { VALUES ?class { fkg:Association fkg:ArgumentCluster fkg:Role } ?node a ?class }"
    assert not set(small.query(query).rows) & set(other.query(query).rows)


def test_every_term_is_defined_and_documented(small, tmp_path):
    framekg.export(small, tmp_path / "all.nt", examples=True)
    ontology = rdflib.Graph().parse(ROOT / "ontology/framekg.ttl")
    defined = {
        term.removeprefix(FKG): str(comment)
        for term, comment in ontology.subject_objects(rdflib.RDFS.comment)
    }
    assert (
        set(re.findall(rf"<{FKG}(\w+)>", (tmp_path / "all.nt").read_text("utf-8")))
        <= defined.keys()
    )
    for file in [
        ROOT / "ontology/shapes.ttl",
        ROOT / "src/framekg/rdf/mapping.py",
        *ROOT.glob("queries/*.rq"),
    ]:
        assert set(re.findall(r"\bfkg:(\w+)", file.read_text("utf-8"))) <= defined.keys()
    page = (ROOT / "docs/vocabulary.md").read_text("utf-8")
    assert dict(re.findall(r"^\| `fkg:(\w+)` \| (.*) \|$", page, re.MULTILINE)) == defined


def test_a_turtle_file_opens_as_its_build_does(graph):
    opened = framekg.Graph(graph.rdf_path)

    def outline(verb):
        roles = [
            (
                one.modality,
                one.rank,
                one.cluster,
                round(one.weight, 3),
                role.slot,
                role.preposition,
                role.count,
                role.element,
                role.nouns[:3],
            )
            for one in verb.associations
            for role in one.roles
        ]
        return (
            verb.lemma,
            verb.count,
            verb.community,
            {(one.frame, one.predicted) for one in verb.frames},
            roles,
        )

    assert [outline(verb)[:4] for verb in opened.verbs()] == [
        outline(verb)[:4] for verb in graph.verbs()
    ]
    for ours, theirs in zip(opened.verbs(), graph.verbs(), strict=True):
        for left, right in zip(outline(ours)[4], outline(theirs)[4], strict=True):
            assert (left[:3], left[4:]) == (right[:3], right[4:])
            assert left[3] == pytest.approx(right[3], abs=0.0011)


def test_a_verb_renders_in_a_notebook_with_its_words_as_text(small, odd):
    assert "<th>Victim</th>" in small.verb("Killed")._repr_html_()
    assert "<img" not in odd.verb("<img src=x onerror=alert(1)>")._repr_html_()


@pytest.mark.parametrize("packed", ["", ".gz"])
@pytest.mark.parametrize("ending", syntaxes.FORMATS)
def test_each_rdf_format_reads_back_the_same(graph, ending, packed, tmp_path):
    framekg.export(graph, path := tmp_path / f"graph{ending}{packed}")
    assert triples(path) == triples(graph.rdf_path)
    if packed:
        content = gzip.decompress(path.read_bytes())
        theirs = rdflib.Dataset(default_union=True)
        theirs.parse(data=content, format=rdflib.util.guess_format(path.stem))
        assert set(theirs.triples((None, None, None))) == set(graph.to_rdflib())


@pytest.mark.parametrize(
    ("filters", "holds"),
    [
        ({"verbs": "killed"}, lambda rows: set(rows["verb"]) == {"kill"}),
        ({"frames": ["cutting"]}, lambda rows: set(rows["verb"]) == {"cut", "slice", "chop"}),
        (
            {"modality": "visual", "max_rank": 2},
            lambda rows: set(rows["modality", "rank"].rows()) == {("visual", 1), ("visual", 2)},
        ),
        ({"min_confidence": 0.8}, lambda rows: rows["confidence"].min() >= 0.8),
    ],
)
def test_a_filtered_export_has_no_dangling_node(filters, holds, small, tmp_path):
    framekg.export(small, tmp_path / "part.ttl", **filters)
    part = framekg.Graph(tmp_path / "part.ttl")
    assert holds(
        part.table("roles").join(part.table("associations"), on=["verb", "modality", "cluster"])
    )
    assert framekg.validate(part).is_empty()
    assert not part.query(
        'ASK { ?s ?p ?o FILTER (isIRI(?o) && REGEX(STR(?o), "framekg/(build|verb|noun)/")) FILTER NOT EXISTS { ?o a ?class } }'
    )


def test_sentences_are_exported_only_on_request(small, tmp_path):
    framekg.export(small, tmp_path / "with.ttl", examples=True)
    assert "The hunter killed a deer with a rifle." in (tmp_path / "with.ttl").read_text()
    assert (
        "The hunter killed a deer with a rifle. (story.txt:1)"
        in run("show", small.path, "kill", "--examples", "--format", "json").stdout
    )


def test_tables_hold_every_association(small, odd, tmp_path):
    framekg.export(small, tmp_path / "all.parquet")
    assert pl.read_parquet(tmp_path / "all.parquet")["weight"].equals(
        small.table("associations")["weight"]
    )
    assert not small.table("associations")["published"].all()
    framekg.export(odd, tmp_path / "odd.csv")
    assert {"'=1+1", "'@home", "null"} <= set(pl.read_csv(tmp_path / "odd.csv")["verb"])


@pytest.mark.parametrize("network", ["verb-cluster", "verb-verb", "typed"])
@pytest.mark.parametrize(
    ("ending", "read"), [(".graphml", nx.read_graphml), (".gexf", nx.read_gexf)]
)
def test_networks_have_labels_and_weights(ending, read, network, small, tmp_path):
    framekg.export(small, path := tmp_path / f"graph{ending}", network=network)
    written, expected = read(path), framekg.to_networkx(small, network)
    assert written.nodes["verb:kill"]["label"] == "kill"
    assert written.number_of_edges() == expected.number_of_edges() > 0
    assert written.size("weight") == pytest.approx(expected.size("weight"))


BREAKS = {
    "fkg:weight": (r"fkg:weight [\d.]+", 'fkg:weight "heavy"'),
    "fkg:rank": (r"fkg:rank 2 ", "fkg:rank 0 "),
    "fkg:confidence": (r"fkg:confidence [\d.]+", "fkg:confidence 1.5"),
    "fkg:modality": (r"fkg:modality fkg:Visual", "fkg:modality fkg:Object"),
    "fkg:cluster": (r"fkg:cluster :cluster-\w+", "fkg:cluster :nowhere"),
    "fkg:verb": (r"fkg:verb verb:kill ;", "fkg:verb verb:kill, verb:cut ;"),
    "fkg:slot": (r"fkg:slot fkg:Indirect ;\n    fkg:prep", "fkg:slot fkg:Object ;\n    fkg:prep"),
    "rdfs:label": (r'rdfs:label "knife"@en ;', ""),
}


@pytest.mark.parametrize("broken", BREAKS)
def test_one_broken_node_among_many_fails_the_shapes(broken, small, tmp_path):
    (tmp_path / "broken.ttl").write_text(
        re.sub(*BREAKS[broken], small.rdf_path.read_text("utf-8"), count=1), "utf-8"
    )
    assert set(
        framekg.validate(framekg.Graph(tmp_path / "broken.ttl"))["property", "nodes_alike"].rows()
    ) == {(broken, 1)}


def test_builds_pass_the_shapes_also_when_every_node_is_checked(graph):
    assert framekg.validate(graph).is_empty()
    assert pyshacl.validate(graph.to_rdflib(), shacl_graph=str(ROOT / "ontology/shapes.ttl"))[0]


@pytest.mark.parametrize("name", ["sample.ttl", "english.ttl.gz"])
def test_the_published_exports_pass_the_shapes(name):
    assert "conforms" in run("validate", ROOT / "exports" / name).stderr
    assert (ROOT / "exports" / name).stat().st_size <= 15_000_000


def test_a_new_property_takes_one_line_of_the_mapping(small, tmp_path, monkeypatch):
    monkeypatch.setitem(mapping.NODES["alignments"].properties, "fkg:share", Decimal("share"))
    framekg.export(small, tmp_path / "kill.ttl", verbs="kill")
    assert sorted(framekg.Graph(tmp_path / "kill.ttl").table("alignments")["share"]) == sorted(
        small.table("alignments").filter(verb="kill")["share"]
    )


def test_tables_have_the_schemas_columns_in_a_build_and_in_its_turtle(small):
    for name, columns in schema.GRAPH_TABLES.items():
        assert small.table(name).schema == pl.Schema(columns)
        assert framekg.Graph(small.rdf_path).table(name).schema == pl.Schema(columns)
