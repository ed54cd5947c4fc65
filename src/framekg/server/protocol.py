"""The SPARQL 1.1 Protocol, and content negotiation."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import IO
from urllib.parse import parse_qsl

import pyoxigraph
from pyoxigraph import QueryResultsFormat, RdfFormat
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response, StreamingResponse

from framekg.server.site import current
from framekg.sparql.queries import MAX_LENGTH

SOLUTION_TYPES = (
    *("application/sparql-results+json", "application/sparql-results+xml", "text/csv"),
    *("text/tab-separated-values", "application/json", "application/xml"),
)
GRAPH_TYPES = ("text/turtle", "application/ld+json", "application/n-triples", "application/rdf+xml")
_MAX_BODY = 3 * MAX_LENGTH  # a form spends up to three bytes on a character
_READ_ONLY = "This endpoint is read-only."


def negotiate(request: Request, offered: Sequence[str]) -> str | None:
    """The offered type that the Accept header rates highest; of equals, the one named exactly."""
    rated: dict[str, float] = {}
    for choice in (request.headers.get("accept") or "*/*").lower().split(","):
        quality = re.search(r";\s*q\s*=\s*(\d(?:\.\d*)?)", choice)
        rated[choice.partition(";")[0].strip()] = float(quality[1]) if quality else 1

    def rating(media: str) -> tuple[float, bool]:
        ranges = (media, media.partition("/")[0] + "/*", "*/*")
        return next((rated[name] for name in ranges if name in rated), 0), media in rated

    best = max(offered, key=rating)
    return best if rating(best)[0] else None


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        yield from iter(lambda: file.read(1 << 20), b"")


async def answer(
    request: Request,
    query: str,
    dataset: Sequence[list[str]] = ([], []),
    graph_type: str | None = None,
) -> Response:
    site = await current(request)
    job = {
        "graph": str(site.graph.path),
        "stamp": site.stamp,
        "query": query,
        "dataset": dataset,
        "solutions_type": negotiate(request, SOLUTION_TYPES),
        "graph_type": graph_type or negotiate(request, GRAPH_TYPES),
    }
    path, media = await request.app.state.engine.run(job, request.is_disconnected)
    size = path.stat().st_size
    try:
        if size < 1 << 20:
            return Response(path.read_bytes(), media_type=media)
        return StreamingResponse(
            _chunks(path.open("rb")), media_type=media, headers={"Content-Length": str(size)}
        )
    finally:
        with suppress(OSError):  # Windows keeps an open file until the server stops
            path.unlink()


def _description(request: Request) -> Response:
    media = negotiate(request, (*GRAPH_TYPES, "text/html"))
    if media == "text/html":
        return RedirectResponse("/query", 303)
    if media is None:
        raise HTTPException(400, "The request has no `query` parameter.")
    formats = [
        *(RdfFormat.from_media_type(name) for name in GRAPH_TYPES),
        *(QueryResultsFormat.from_media_type(name) for name in SOLUTION_TYPES[:4]),
    ]
    endpoint = pyoxigraph.NamedNode(str(request.url.replace(query="")))
    turtle = f"""@prefix sd: <http://www.w3.org/ns/sparql-service-description#> .
        {endpoint} a sd:Service ; sd:endpoint {endpoint} ; sd:supportedLanguage sd:SPARQL11Query ;
            sd:feature sd:UnionDefaultGraph ;
            sd:resultFormat {", ".join(f"<{one.iri}>" for one in formats if one)} ."""
    content = pyoxigraph.serialize(
        pyoxigraph.parse(turtle, RdfFormat.TURTLE), format=RdfFormat.from_media_type(media)
    )
    return Response(content, media_type=media)


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MAX_BODY:
            raise HTTPException(
                413, f"The query is over {MAX_LENGTH:,} characters long. Shorten it."
            )
    return bytes(body)


async def _fields(request: Request) -> list[tuple[str, str]]:
    def parsed(form: bytes) -> list[tuple[str, str]]:
        return parse_qsl(
            form.decode(), keep_blank_values=True, errors="strict", max_num_fields=1000
        )

    fields = parsed(request.scope["query_string"])
    if request.method != "POST":
        return fields
    media = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media == "application/sparql-query":
        return [*fields, ("query", (await _body(request)).decode())]
    if media == "application/x-www-form-urlencoded":
        return fields + parsed(await _body(request))
    if media == "application/sparql-update":
        raise HTTPException(403, _READ_ONLY)
    raise HTTPException(415, "POST a query as application/sparql-query, or as a form.")


async def endpoint(request: Request) -> Response:
    try:
        fields = await _fields(request)
    except ValueError:
        raise HTTPException(
            400, "The request is not valid UTF-8, or has too many parameters."
        ) from None
    queries, updates, *dataset = (
        [value for name, value in fields if name == wanted]
        for wanted in ("query", "update", "default-graph-uri", "named-graph-uri")
    )
    if updates:
        raise HTTPException(403, _READ_ONLY)
    if not queries and request.method != "POST":
        return _description(request)
    if len(queries) != 1:
        raise HTTPException(400, "The request must have exactly one `query` parameter.")
    if len(queries[0]) > MAX_LENGTH:
        raise HTTPException(413, f"The query is over {MAX_LENGTH:,} characters long. Shorten it.")
    return await answer(
        request, queries[0], [[name for name in names if name] for names in dataset]
    )
