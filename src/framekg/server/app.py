"""The web application, and running it."""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager
from ipaddress import ip_address
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from framekg.errors import FramekgError, InputError, UnknownWordError, require_at_least
from framekg.server import pages, protocol
from framekg.server.engine import Engine
from framekg.server.guard import Guard
from framekg.server.site import Site
from framekg.store.graph import Graph


async def _problem(request: Request, error: Exception) -> Response:
    status, message, headers = 404 if isinstance(error, UnknownWordError) else 500, str(error), None
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, InputError):  # such as an RDF file with no verbs in it
        status = 404
    message = message.replace(
        str(request.app.state.site.graph.path), request.app.state.site.graph.path.name
    )
    if "text/html" in request.headers.get("accept", "") and request.url.path != "/sparql":
        return pages.render("problem", status, message=message, missing=status == 404)
    return PlainTextResponse(message + "\n", status, headers)


def serve(
    graph: Graph,
    *,
    port: int = 8000,
    host: str = "127.0.0.1",
    allow_hosts: Collection[str] = (),
    allow_origins: Collection[str] = (),
    timeout: float = 30,
    memory: int = 1024,
    ready: Callable[[str], None] | None = None,
) -> None:
    """Serve the explorer at / and a read-only SPARQL endpoint at /sparql, until interrupted.

    A query is stopped after `timeout` seconds or `memory` megabytes. `ready` is called with the
    server's address once it listens.
    """
    require_at_least("timeout", timeout, 0.1)
    require_at_least("memory", memory, 100)
    site, origins = Site(graph), [origin.rstrip("/") for origin in allow_origins]
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on {host} port {port}: {error}. Choose another --port or --host."
        ) from None
    # asyncio only sets this on sockets that it made; without it, each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address, port = listener.getsockname()[:2]

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        app.state.site, app.state.engine, app.state.reopening = (
            site,
            Engine(timeout, memory),
            asyncio.Lock(),
        )
        if ready:
            ready(f"http://{f'[{host}]' if ':' in host else host}:{port}")
        yield
        await app.state.engine.close()

    app = Starlette(
        routes=[
            Route("/sparql", protocol.endpoint, methods=["GET", "POST"]),
            Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
            *pages.ROUTES,
        ],
        middleware=[
            Middleware(Guard, [host, *allow_hosts], origins, not ip_address(address).is_loopback),
            Middleware(CORSMiddleware, allow_origins=origins, allow_methods=["GET", "POST"]),
        ],
        exception_handlers=dict.fromkeys((HTTPException, FramekgError, ClientDisconnect), _problem),
        lifespan=lifespan,
    )
    config = uvicorn.Config(
        app,
        log_level="error",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=1,
    )
    with listener:
        uvicorn.Server(config).run([listener])
