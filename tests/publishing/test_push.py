"""Loading and querying real stores."""

import base64
import json
from decimal import Decimal

import httpx
import pytest
import rdflib
import servers
from conftest import DATA, run

import framekg
from framekg.rdf import syntaxes

NAME = "https://example.org/graphs/joined"


@pytest.fixture(scope="module", params=["oxigraph", "virtuoso"])
def store(request, tmp_path_factory):
    with (
        getattr(servers, request.param)(tmp_path_factory.mktemp("store")) as addresses,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("FRAMEKG_USER", "dba")  # a new Virtuoso database's own login
        patch.setenv("FRAMEKG_PASSWORD", "dba")
        yield addresses


@pytest.fixture(scope="module")
def joined(small, tmp_path_factory):
    path = tmp_path_factory.mktemp("joined") / "joined.ttl"
    path.write_bytes(small.rdf_path.read_bytes() + (DATA / "premon.ttl").read_bytes())
    return framekg.Graph(path)


@pytest.fixture(scope="module")
def endpoint(store, joined):
    framekg.push(joined, store[0], name=NAME)
    return store[1]


@pytest.fixture(scope="module")
def in_rdflib(joined):
    return joined.to_rdflib()


def plain(value):
    """Stores spell numbers and booleans in their own ways, so compare by value."""
    if isinstance(value, rdflib.term.Node):
        value = value.toPython()
    return (
        round(float(value), 6) if isinstance(value, int | float | Decimal) else value and str(value)
    )


def normal(answer):
    if isinstance(answer, bool) or getattr(answer, "type", "") == "ASK":
        return bool(answer)
    if isinstance(answer, framekg.Triples):
        return {tuple(map(plain, triple)) for triple in answer.to_rdflib()}
    rows = [tuple(map(plain, row)) for row in getattr(answer, "rows", answer)]
    return set(rows) if getattr(answer, "type", "") == "CONSTRUCT" else rows


def text_of(name):
    query = framekg.named_queries()[name].text
    return query.replace("{ 100 }", "{ 5 }").replace(
        "{ 0.5 }", "{ 0.2 }"
    )  # the test graph is small


@pytest.mark.parametrize("name", framekg.named_queries())
def test_named_queries_agree_with_rdflib(name, joined, in_rdflib):
    expected = normal(joined.query(text_of(name)))
    assert expected
    assert normal(in_rdflib.query(text_of(name))) == expected


@pytest.mark.parametrize("name", framekg.named_queries())
def test_named_queries_agree_with_real_stores(name, joined, endpoint):
    assert normal(framekg.query_endpoint(endpoint, text_of(name), graph=NAME)) == normal(
        joined.query(text_of(name))
    )


def test_the_command_line_binds_and_asks_on_an_endpoint(endpoint):
    for frame, answer in (("Cutting", "true\n"), ("Killing", "false\n")):
        assert (
            run(
                "query",
                endpoint,
                "evokes",
                "--graph",
                NAME,
                "--set",
                "verb=cut",
                "--set",
                f"frame={frame}",
            ).stdout
            == answer
        )


def test_a_graph_is_replaced_only_on_request(store, small, odd):
    name, triples = framekg.push(odd, store[0])
    assert (name, triples) == (
        odd.manifest["namespace"] + "dataset",
        len(set(syntaxes.parse(odd.rdf_path))),
    )
    assert "Give --replace" in run("push", small.path, store[0], "--graph", name, ok=False).stderr
    assert framekg.query_endpoint(store[1], "ASK { verb:null a fkg:Verb }", graph=name)
    run("push", small.path, store[0], "--graph", name, "--replace")
    assert not framekg.query_endpoint(store[1], "ASK { verb:null a fkg:Verb }", graph=name)


def test_broken_turtle_never_reaches_the_store(store, endpoint, small, tmp_path):
    (tmp_path / "broken.ttl").write_bytes(small.rdf_path.read_bytes()[:5000] + b" <<< ")
    with pytest.raises(framekg.InputError, match="not valid Turtle"):
        framekg.push(framekg.Graph(tmp_path / "broken.ttl"), store[0], name=NAME, replace=True)
    assert framekg.query_endpoint(endpoint, "evokes", graph=NAME)


def test_a_cut_result_is_an_error_and_the_default_graph_is_untouched(store, endpoint):
    if endpoint.endswith("/sparql"):  # Virtuoso, set to 1,000 rows
        with pytest.raises(framekg.StoreError, match="cut the result short, at 1000 rows"):
            framekg.query_endpoint(endpoint, "SELECT * { ?s ?p ?o }", graph=NAME)
        with pytest.raises(framekg.StoreError, match="cut the result short"):
            framekg.query_endpoint(
                endpoint, "CONSTRUCT { ?s ?p ?o } WHERE { ?s ?p ?o }", graph=NAME
            )
    else:
        assert httpx.get(store[0] + "?default").text == ""


def counting(*counts, asked=True, challenge=None):
    """A store that accepts any load, and then reports these numbers of triples."""
    left = list(counts)

    def respond(request):
        if challenge and request.headers["Authorization"] != challenge[1]:
            return (
                401,
                {"WWW-Authenticate": challenge[0]},
                f"no: {request.headers['Authorization']}",
            )
        if "COUNT" in request.body:
            cell = {
                "type": "typed-literal",
                "datatype": str(rdflib.XSD.integer),
                "value": str(left.pop(0)),
            }
            return (
                200,
                {},
                json.dumps({"head": {"vars": ["n"]}, "results": {"bindings": [{"n": cell}]}}),
            )
        return 200, {}, json.dumps({"boolean": asked})

    return servers.mock(respond)


def test_a_load_that_lost_triples_or_changed_an_iri_fails(small):
    with (
        counting(0, 5, 7, 7) as (url, seen),
        pytest.raises(framekg.StoreError, match="holds 7 triples"),
    ):
        framekg.push(small, url + "/store")
    (upload,) = (request for request in seen if request.command == "PUT")
    assert "Transfer-Encoding" not in upload.headers
    with (
        counting(0, upload.body.count("\n"), asked=False) as (url, _),
        pytest.raises(framekg.StoreError, match="changed an IRI"),
    ):
        framekg.push(small, url + "/store")


@pytest.mark.parametrize(
    ("environment", "header"),
    [
        (
            {"FRAMEKG_USER": "ann", "FRAMEKG_PASSWORD": "hush-hush"},
            "Basic " + base64.b64encode(b"ann:hush-hush").decode(),
        ),
        ({"FRAMEKG_TOKEN": "hush-hush"}, "Bearer hush-hush"),
    ],
)
def test_credentials_are_used_and_never_echoed(environment, header, small, monkeypatch):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    with counting(
        0, len(set(syntaxes.parse(small.rdf_path))), challenge=(header.split()[0], header)
    ) as (url, seen):
        assert "hush" not in run("push", small.path, url + "/store").stderr
        seen.clear()
        assert "needs --auth" in run("query", url, "ASK {}", ok=False).stderr
        assert [request.headers["Authorization"] for request in seen] == [None]
        assert (
            "hush" not in run("push", small.path, url.replace("//", "//ann:hush@"), ok=False).stderr
        )
