"""Triple stores over HTTP: connecting, and querying an endpoint.

Virtuoso can cut a result while answering 200, so no status is taken on trust.
"""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import httpx
import pyoxigraph

from framekg.errors import InputError, QueryError, StoreError
from framekg.sparql import queries
from framekg.sparql.results import IRI, Answer, Solutions, Triples, Value, literal_value

_JSON_RESULTS = "application/sparql-results+json"


def address_of(url: str) -> httpx.URL:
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
        words = [token[0].upper() for token in queries.tokens(text)]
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
def connect(timeout: float, authenticate: bool) -> Iterator[_Connection]:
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
    text = queries.with_prefixes(queries.bind(queries.text_of(query), bindings or {}))
    with connect(timeout, authenticate) as connection:
        return connection.query(address_of(url), text, graph)
