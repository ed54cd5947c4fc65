"""Triple stores over HTTP: querying an endpoint, and loading by the Graph Store Protocol.

Virtuoso can damage a load or cut a result while answering 200, so no status is taken on trust.
"""

import os
import re
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import httpx
import polars as pl
import pyoxigraph

from framekg.errors import InputError, QueryError, StoreError
from framekg.graph import rdf, sparql
from framekg.graph.model import Graph
from framekg.graph.results import IRI, Answer, Solutions, Triples, Value, literal_value
from framekg.progress import Progress, silent

# How the stores that we know pair a Graph Store address with a query address.
_QUERY_PATHS = {
    "/store": "/query",
    "/sparql-graph-crud-auth": "/sparql",
    "/sparql-graph-crud": "/sparql",
    "/data": "/sparql",
    "/rdf-graphs/service": "",
}
_JSON_RESULTS = "application/sparql-results+json"
_CHUNK, _SAMPLE = 1 << 20, 20


def _address(url: str) -> httpx.URL:
    try:
        address = httpx.URL(url)
    except httpx.InvalidURL:
        raise InputError("The store's address is not a valid URL.") from None
    if address.userinfo:
        raise InputError("Keep credentials out of the URL: set FRAMEKG_USER and FRAMEKG_PASSWORD.")
    if address.scheme not in ("http", "https") or not address.host:
        raise InputError("The store's address must start with http:// or https:// and a host.")
    return address


def _shown(address: httpx.URL) -> str:
    return str(address.copy_with(query=None))  # a query string may hold an access token


class _Connection:
    def __init__(self, client: httpx.Client, authenticate: bool) -> None:
        self._client = client
        names = ("FRAMEKG_USER", "FRAMEKG_PASSWORD", "FRAMEKG_TOKEN")
        self._user, self._password, self._token = (
            os.environ.get(name, "") * authenticate for name in names
        )
        self._secrets = [secret for secret in (self._password, self._token) if secret]
        if self._token:
            if not re.fullmatch(r"[!-~]+", self._token):
                raise InputError("FRAMEKG_TOKEN may hold only visible ASCII characters.")
            client.headers["Authorization"] = f"Bearer {self._token}"

    def send(self, method: str, address: httpx.URL, **options: Any) -> httpx.Response:
        """Credentials go out only in the scheme that the store asks for."""
        try:
            response = self._client.request(method, address, **options)
            challenge = response.headers.get("WWW-Authenticate", "").lower()
            if response.status_code == 401 and self._user and self._client.auth is None:
                scheme = httpx.DigestAuth if "digest" in challenge else httpx.BasicAuth
                self._client.auth = scheme(self._user, self._password)
                response = self._client.request(method, address, **options)
        except httpx.TimeoutException:
            raise StoreError(
                f"{_shown(address)} did not answer in time. Check it, or raise --timeout."
            ) from None
        except httpx.HTTPError as error:
            raise StoreError(
                f"{_shown(address)} cannot be reached: {self.scrubbed(str(error))}."
            ) from None
        return response

    def scrubbed(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())[:300]

    def check(self, response: httpx.Response) -> httpx.Response:
        where = f"{_shown(response.url)} answered {response.status_code}"
        if response.status_code in (401, 403):
            raise StoreError(
                f"{where}. Set FRAMEKG_USER and FRAMEKG_PASSWORD, or FRAMEKG_TOKEN; a "
                "query also needs --auth."
            )
        if response.is_redirect:
            raise StoreError(f"{where}, a redirect. Give the address that it leads to.")
        if not response.is_success:
            raise (QueryError if response.status_code == 400 else StoreError)(
                f"{where}: {self.scrubbed(response.text)}"
            )
        return response

    def _post(
        self, address: httpx.URL, text: str, graph: str | None, accept: str
    ) -> httpx.Response:
        fields = {"query": text} | ({"default-graph-uri": graph} if graph else {})
        response = self.check(self.send("POST", address, data=fields, headers={"Accept": accept}))
        if "X-SQL-State" in response.headers:
            raise _cut_short(address, "its time limit")
        return response

    def _triples(self, address: httpx.URL, text: str, graph: str | None, form: str) -> Triples:
        response = self._post(address, text, graph, "application/n-triples, text/turtle;q=0.9")
        triples = [
            quad.triple for quad in pyoxigraph.parse(response.content, pyoxigraph.RdfFormat.TURTLE)
        ]
        size = len(triples if form == "CONSTRUCT" else {triple.subject for triple in triples})
        if size and response.headers.get("Server", "").startswith("Virtuoso"):
            # Virtuoso cuts a graph with no header, so see if it would cut a table of that size.
            probe = f"SELECT ?s {{ ?s ?p ?o . ?a ?b ?c }} LIMIT {size}"
            response = self._post(address, probe, None, _JSON_RESULTS)
        if limit := response.headers.get("X-SPARQL-MaxRows"):
            raise _cut_short(address, f"{limit} rows")
        return Triples(triples)

    def query(self, address: httpx.URL, text: str, graph: str | None) -> Answer:
        words = [token[0].upper() for token in sparql.tokens(text)]
        forms = ("SELECT", "ASK", "CONSTRUCT", "DESCRIBE")
        if (form := next((word for word in words if word in forms), None)) is None:
            raise QueryError("Expected a SELECT, ASK, CONSTRUCT or DESCRIBE query.")
        try:
            if form in ("CONSTRUCT", "DESCRIBE"):
                return self._triples(address, text, graph, form)
            response = self._post(address, text, graph, _JSON_RESULTS)
            limit = response.headers.get("X-SPARQL-MaxRows")
            if limit and ("LIMIT", limit) not in pairwise(words[-4:]):
                raise _cut_short(address, f"{limit} rows")
            return _solutions(response.json(), form == "ASK")
        except (SyntaxError, ValueError, KeyError, TypeError):
            raise StoreError(
                f"{_shown(address)} did not give a whole SPARQL result. Is it a query endpoint?"
            ) from None


def _cut_short(address: httpx.URL, limit: str) -> StoreError:
    return StoreError(
        f"{_shown(address)} cut the result short, at {limit}. "
        "Narrow the query, or raise the store's limit (ResultSetMaxRows in Virtuoso)."
    )


def _value(cell: Mapping[str, str] | None) -> Value:
    if cell is None:
        return None
    if cell["type"] == "bnode":
        return "_:" + cell["value"]
    return (
        IRI(cell["value"])
        if cell["type"] == "uri"
        else literal_value(cell["value"], cell.get("datatype"))
    )


def _solutions(document: Any, is_ask: bool) -> Solutions | bool:
    if "boolean" in document:
        return bool(document["boolean"])
    columns = list(document["head"]["vars"])
    rows = [
        tuple(_value(row.get(column)) for column in columns)
        for row in document["results"]["bindings"]
    ]
    return (
        bool(rows and rows[0][0]) if is_ask else Solutions(columns, rows)
    )  # Virtuoso's ASK is a row or none


@contextmanager
def _connection(timeout: float, authenticate: bool) -> Iterator[_Connection]:
    with httpx.Client(timeout=httpx.Timeout(timeout, connect=min(timeout, 10))) as client:
        yield _Connection(client, authenticate)


def query_endpoint(
    url: str,
    query: str | Path,
    bindings: Mapping[str, Any] | None = None,
    *,
    graph: str | None = None,
    authenticate: bool = False,
    timeout: float = 60,
) -> Answer:
    """As `Graph.query`, on a SPARQL endpoint; `graph` names the default graph.

    The environment's credentials are used only with `authenticate`, so that they never reach a
    public endpoint by accident.
    """
    text = sparql.with_prefixes(sparql.bind(sparql.text_of(query), bindings or {}))
    with _connection(timeout, authenticate) as connection:
        return connection.query(_address(url), text, graph)


class _Upload:
    """A file's content, which can be sent again if the store asks for credentials."""

    def __init__(self, path: Path, progress: Progress) -> None:
        self._path, self._progress, self.size = path, progress, path.stat().st_size

    def __iter__(self) -> Iterator[bytes]:
        with self._path.open("rb") as file:
            while chunk := file.read(_CHUNK):
                yield chunk
                done = file.tell() == self.size
                self._progress(
                    "Waiting for the store" if done else "Uploading", file.tell() / self.size
                )


def _query_address(store: httpx.URL) -> httpx.URL:
    for path, query_path in _QUERY_PATHS.items():
        if store.path.rstrip("/").endswith(path):
            return store.copy_with(path=store.path.rstrip("/").removesuffix(path) + query_path)
    return store


def push(
    graph: Graph,
    url: str,
    *,
    name: str | None = None,
    default_graph: bool = False,
    replace: bool = False,
    query_url: str | None = None,
    timeout: float = 900,
    progress: Progress | None = None,
) -> tuple[str | None, int]:
    """Load the graph into a store, check the load, and give the graph's name and its triples.

    `url` is the Graph Store address. The graph is named `name`, by default the IRI of the build's
    dataset. Credentials come from FRAMEKG_USER and FRAMEKG_PASSWORD, or FRAMEKG_TOKEN.
    """
    report, store = progress or silent, _address(url)
    name = name or store.params.get("graph")
    if name and default_graph:
        raise InputError("Give a graph name or --default-graph, not both.")
    if "default" in store.params and not default_graph:
        raise InputError(
            "The address names the default graph. Give --default-graph to load into it."
        )
    if not (name or default_graph):
        name = graph.require_build("a push without --graph")["namespace"] + "dataset"
    try:
        scope = f"GRAPH {pyoxigraph.NamedNode(name)}" if name else ""
    except ValueError:
        raise InputError(f"A graph's name must be an absolute IRI; got {name!r}.") from None
    store = store.copy_remove_param("graph").copy_remove_param("default")
    endpoint = _address(query_url) if query_url else _query_address(store)
    target = (
        store.copy_add_param("graph", name)
        if name
        else store.copy_with(query=b"&".join(filter(None, [store.query, b"default"])))
    )

    with _connection(timeout, True) as connection, tempfile.TemporaryDirectory() as scratch:

        def triples() -> int:
            answer = connection.query(
                endpoint, f"SELECT (COUNT(*) AS ?n) {{ {scope} {{ ?s ?p ?o }} }}", None
            )
            return (
                int(answer.rows[0][0] or 0) if isinstance(answer, Solutions) and answer.rows else 0
            )

        try:
            before = triples()
        except (StoreError, QueryError) as error:
            raise StoreError(
                f"Nothing was loaded, as the store's triples cannot be counted. {error} "
                "--query-url sets that address."
            ) from None
        if before and not replace:
            raise StoreError(
                f"{name or 'The default graph'} has {before:,} triples already. Give "
                "--replace to replace them."
            )
        report("Converting to N-Triples", 0)
        rdf.write_ntriples(graph.rdf_path, file := Path(scratch, "graph.nt"))
        if not file.stat().st_size:
            raise InputError(f"{graph.rdf_path} has no triples, so nothing was loaded.")
        lines = pl.scan_lines(file, name="line", glob=False)
        expected: int = lines.select(pl.col("line").hash().n_unique()).collect().item()
        # Ask for a graph that cannot exist: the challenge then comes before the upload does.
        connection.send("GET", store.copy_add_param("graph", "urn:framekg:no-such-graph"))
        upload = _Upload(file, report)
        headers = {"Content-Type": "text/turtle", "Content-Length": str(upload.size)}
        connection.check(connection.send("PUT", target, content=upload, headers=headers))
        report("Counting the triples", 1)
        earlier, after = -1, triples()
        while earlier < after < expected:  # a store may still be committing after it has answered
            time.sleep(1)
            earlier, after = after, triples()
        if after != expected:
            raise StoreError(
                f"The store accepted the load but holds {after:,} triples, not {expected:,}. "
                "Do not use that graph; see the store's log, then push again with --replace."
            )
        odd = lines.filter(
            pl.col("line").str.contains(r"^<[^>]*> <[^>]*> <[^>]*[@+%(][^>]*> \.$")
        ).head(_SAMPLE)
        for line in odd.collect()["line"]:
            if not connection.query(endpoint, f"ASK {{ {scope} {{ {line} }} }}", None):
                raise StoreError(
                    f"The store changed an IRI while loading: it lacks {line} Do not use "
                    "that graph."
                )
    return name, expected
