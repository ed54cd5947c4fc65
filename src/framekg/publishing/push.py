"""Loading a graph into a triple store by the Graph Store Protocol.

Virtuoso can damage a load while answering 200, so each load is counted and sampled afterwards.
"""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import httpx
import polars as pl
import pyoxigraph

from framekg.errors import InputError, QueryError, StoreError
from framekg.progress import Progress, silent
from framekg.rdf import iris, syntaxes
from framekg.sparql.remote import address_of, connect
from framekg.sparql.results import Solutions
from framekg.store.graph import Graph

# How the stores that we know pair a Graph Store address with a query address.
_QUERY_PATHS = {
    "/store": "/query",
    "/sparql-graph-crud-auth": "/sparql",
    "/sparql-graph-crud": "/sparql",
    "/data": "/sparql",
    "/rdf-graphs/service": "",
}
_CHUNK, _SAMPLE = 1 << 20, 20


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
    report, store = progress or silent, address_of(url)
    name = name or store.params.get("graph")
    if name and default_graph:
        raise InputError("Give a graph name or --default-graph, not both.")
    if "default" in store.params and not default_graph:
        raise InputError(
            "The address names the default graph. Give --default-graph to load into it."
        )
    if not (name or default_graph):
        name = iris.DATASET.iri(graph.require_build("a push without --graph")["namespace"])
    try:
        scope = f"GRAPH {pyoxigraph.NamedNode(name)}" if name else ""
    except ValueError:
        raise InputError(f"A graph's name must be an absolute IRI; got {name!r}.") from None
    store = store.copy_remove_param("graph").copy_remove_param("default")
    endpoint = address_of(query_url) if query_url else _query_address(store)
    target = (
        store.copy_add_param("graph", name)
        if name
        else store.copy_with(query=b"&".join(filter(None, [store.query, b"default"])))
    )

    with connect(timeout, True) as connection, tempfile.TemporaryDirectory() as scratch:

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
        syntaxes.write_ntriples(graph.rdf_path, file := Path(scratch, "graph.nt"))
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
