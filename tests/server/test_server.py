import signal
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest
import rdflib
import servers
from conftest import ODD_WORDS
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from SPARQLWrapper import JSON, POST, SPARQLWrapper

import framekg
from framekg.server.pages import link

COUNT = "SELECT ?n { verb:kill fkg:count ?n }"
FOREVER = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
KILL = rdflib.URIRef("https://w3id.org/framekg/verb/kill")


@pytest.fixture(scope="module")
def server(small):
    with servers.served(
        small.path, "--timeout", 3, "--memory", 200, "--allow-origin", "https://friend.example"
    ) as found:
        yield found


@pytest.fixture
def client(server):
    with httpx.Client(base_url=server[0], timeout=60) as client:
        yield client


def ask(client, query, accept="text/csv", **headers):
    return client.post(
        "/sparql",
        content=query,
        headers={"Content-Type": "application/sparql-query", "Accept": accept, **headers},
    )


def test_get_and_both_kinds_of_post(client):
    csv = {"Accept": "text/csv"}
    answers = [
        client.get("/sparql", params={"query": COUNT}, headers=csv),
        client.post("/sparql", data={"query": COUNT}, headers=csv),
        ask(client, COUNT),
    ]
    assert [answer.text for answer in answers] == ["n\r\n22\r\n"] * 3


@pytest.mark.parametrize(
    ("query", "accept", "media"),
    [
        (COUNT, "*/*", "application/sparql-results+json"),
        (COUNT, "text/csv;q=0.5, application/sparql-results+xml", "application/sparql-results+xml"),
        (COUNT, "text/tab-separated-values, */*", "text/tab-separated-values"),
        ("DESCRIBE verb:kill", "*/*", "text/turtle"),
        ("DESCRIBE verb:kill", "text/turtle;q=0, */*", "application/ld+json"),
    ],
)
def test_content_negotiation(query, accept, media, client):
    answer = ask(client, query, accept)
    assert answer.headers["Content-Type"].startswith(media)
    assert "22" in answer.text


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({"data": {"query": "SELECT"}}, 400),
        ({"data": {"query": [COUNT, COUNT]}}, 400),
        ({"data": {"query": COUNT, "default-graph-uri": "not an iri"}}, 400),
        ({"data": {"other": "x"}}, 400),
        ({"data": {"query": "DROP ALL"}}, 400),
        ({"data": {"update": "DROP ALL"}}, 403),
        ({"content": "DROP ALL", "headers": {"Content-Type": "application/sparql-update"}}, 403),
        ({"content": b"\xff", "headers": {"Content-Type": "application/sparql-query"}}, 400),
        ({"method": "PUT"}, 405),
        ({"data": {"query": COUNT}, "headers": {"Accept": "image/png"}}, 406),
        ({"data": {"query": "#" * 1_100_000}}, 413),
        ({"json": {"query": COUNT}}, 415),
        ({"data": {"query": "ASK " + "{" * 50_000}}, 400),
    ],
)
def test_status_codes(request_, status, client):
    assert client.request(**{"method": "POST", "url": "/sparql", **request_}).status_code == status
    assert ask(client, COUNT).text == "n\r\n22\r\n"


def test_a_query_that_overflows_the_engines_stack_ends_only_its_worker(client):
    # Either the stack or the memory limit gives way first.
    assert ask(client, "ASK { FILTER (" + "!" * 900_000 + "true) }").status_code in (400, 503)
    assert ask(client, COUNT).text == "n\r\n22\r\n"


def test_a_dataset_in_the_request_is_honoured(client):
    assert (
        client.get("/sparql", params={"query": COUNT, "default-graph-uri": "urn:none"}).json()[
            "results"
        ]["bindings"]
        == []
    )


def test_the_service_description(client, server):
    description = rdflib.Graph().parse(data=client.get("/sparql").text)
    assert (
        None,
        rdflib.URIRef("http://www.w3.org/ns/sparql-service-description#endpoint"),
        rdflib.URIRef(server[0] + "/sparql"),
    ) in description


def test_real_clients(server, tmp_path):
    endpoint = server[0] + "/sparql"
    wrapper = SPARQLWrapper(endpoint, returnFormat=JSON)
    wrapper.setMethod(POST)
    wrapper.setQuery(COUNT)
    assert wrapper.queryAndConvert()["results"]["bindings"][0]["n"]["value"] == "22"
    assert rdflib.Graph(SPARQLStore(endpoint)).value(KILL, rdflib.RDFS.label) == rdflib.Literal(
        "kill", "en"
    )
    with servers.oxigraph(tmp_path) as (_, theirs):
        assert framekg.query_endpoint(
            theirs, f"SELECT ?n {{ SERVICE <{endpoint}> {{ verb:kill fkg:count ?n }} }}"
        ).rows == [(22,)]


def test_each_node_has_a_page_that_also_answers_as_rdf(client, small):
    one = small.verb("kill").associations[0]
    own = {
        "cluster": f"cluster-{one.cluster.id}",
        "association": f"kill-{one.modality}-{one.cluster.id}",
    }
    pages = {
        f"/{kind}/{name.removeprefix('cluster-')}": small.manifest["namespace"] + name
        for kind, name in own.items()
    }
    for page, iri in {
        "/verb/kill": str(KILL),
        "/noun/knife": "https://w3id.org/framekg/noun/knife",
        **pages,
    }.items():
        assert client.get(page).headers["Content-Type"].startswith("text/html")
        for media in ("text/turtle", "application/ld+json"):
            graph = rdflib.Graph().parse(
                data=client.get(page, headers={"Accept": media}).text, format=media
            )
            assert (rdflib.URIRef(iri), rdflib.RDF.type, None) in graph
    assert client.get("/verb/Killed").headers["Location"] == "/verb/kill"
    assert client.get("/verb/xqzt").status_code == 404


def test_odd_words_have_pages(odd):
    with servers.served(odd.rdf_path) as (url, _):
        for page in (link(kind, word) for word in ODD_WORDS for kind in ("verb", "noun")):
            answer = httpx.get(url + page)
            assert (answer.status_code, "<img" in answer.text) == (200, False)
            assert len(rdflib.Graph().parse(data=httpx.get(url + page + "?format=ttl").text)) > 2


def test_other_hosts_and_origins_are_refused(client, server):
    assert {
        connection.laddr.ip for connection in psutil.Process(server[1].pid).net_connections()
    } == {"127.0.0.1"}
    for host in (
        "stranger.example",
        "127.0.0.1.stranger.example",
        "stranger.example@localhost",
        "localhost/x",
    ):
        assert ask(client, COUNT, Host=host).status_code == 400
    assert ask(client, COUNT, Host="localhost:1").status_code == 200
    for headers in (
        {"Origin": "https://stranger.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
    ):
        answer = ask(client, COUNT, **headers)
        assert (answer.status_code, "Access-Control-Allow-Origin" in answer.headers) == (403, False)
    assert (
        ask(client, COUNT, Origin="https://friend.example").headers["Access-Control-Allow-Origin"]
        == "https://friend.example"
    )


REACHING = [
    "SELECT * { SERVICE <URL> { ?s ?p ?o } }",
    "ASK{sErViCeSILENT<URL>{}}",
    "ASK { VALUES ?u { <URL> } SERVICE#\n?u { } }",
    r"ASK { \u0053ERVICE <URL> { } }",
    r"ASK { SERV\U00000049CE <URL> { } }",
    "PREFIX : <URL> ASK { service: { } }",
    "PREFIX : <URL> ASK { ?s ?p trueSERVICE:x { } }",
    "ASK { ?s ?p 22SERVICE<URL>{ } }",
    "PREFIX : <URL> ASK { FILTER(1<2)SERVICE:x#>\n{ } }",
    "ASK { FILTER EXISTS { SERVICE <URL> { } } }",
    "LOAD <URL>",
]


def test_no_query_reaches_the_network_or_a_file(client, small, tmp_path):
    (secret := tmp_path / "secret.ttl").write_text("<urn:a> <urn:b> 'hidden' .")
    with servers.mock() as (url, seen):
        with pytest.raises(framekg.QueryError):
            small.query(REACHING[0].replace("URL", url))
        assert seen.pop()  # without the guard, the engine does make the call
        for query in REACHING:
            assert ask(client, query.replace("URL", url + "/")).status_code == 400, query
        for source in (url, secret.as_uri()):
            assert (
                ask(client, f"SELECT ?o FROM <{source}> FROM NAMED <{source}> {{ ?s ?p ?o }}").text
                == "o\r\n"
            )
    assert not seen


def test_the_word_service_is_fine_in_strings_names_and_comments(client):
    query = """PREFIX service: <urn:SERVICE:> # SERVICE <urn:x> {}
        SELECT ?service { BIND ("SERVICE <urn:x> {}" AS ?service) OPTIONAL { noun:service service:service <urn:service> } }"""
    assert ask(client, query).text == "service\r\nSERVICE <urn:x> {}\r\n"


def test_a_runaway_query_is_stopped_while_others_are_answered(client):
    with ThreadPoolExecutor() as pool:
        runaway = pool.submit(ask, client, FOREVER)
        time.sleep(0.2)
        assert ask(client, COUNT).status_code == 200
        assert (runaway.result().status_code, "time limit of 3 s" in runaway.result().text) == (
            503,
            True,
        )


def test_a_greedy_query_is_stopped_and_a_large_result_comes_whole(small):
    with (
        servers.served(small.path, "--memory", 150) as (url, _),
        httpx.Client(base_url=url, timeout=60) as client,
    ):
        assert (
            "memory limit of 150 MB"
            in ask(client, "SELECT * { ?a ?b ?c . ?d ?e ?f } ORDER BY ?c").text
        )
        assert (
            ask(client, "SELECT ?a { ?a ?b ?c . ?d ?e ?f } LIMIT 200000").text.count("\n")
            == 200_001
        )


def test_sixteen_clients_are_all_answered(client):
    with ThreadPoolExecutor(16) as pool:
        assert set(pool.map(lambda _: ask(client, COUNT).text, range(400))) == {"n\r\n22\r\n"}


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_edit_is_served_and_no_worker_outlives_the_server(how, copy):
    with servers.served(copy) as (url, process), httpx.Client(base_url=url) as client:
        assert ask(client, COUNT).text == "n\r\n22\r\n"
        with (copy / "frames.ttl").open("a") as file:
            file.write("verb:kill fkg:count 23 .")
        assert "23" in ask(client, COUNT).text
        workers = psutil.Process(process.pid).children()
        assert workers
        process.send_signal(how)
        servers.wait_until(lambda: not any(map(servers.is_alive, workers)))
