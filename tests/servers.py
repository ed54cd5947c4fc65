"""Real servers and a mock, all on loopback."""

import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import psutil
from conftest import COMMAND, program

VIRTUOSO_INI = """[Database]
DatabaseFile = virtuoso.db
ErrorLogFile = virtuoso.log
LockFile = virtuoso.lck
TransactionFile = virtuoso.trx
xa_persistent_file = virtuoso.pxa
[Parameters]
ServerPort = 127.0.0.1:{sql}
DisableUnixSocket = 1
NumberOfBuffers = {buffers}
[HTTPServer]
ServerPort = 127.0.0.1:{http}
ServerThreads = 4
[SPARQL]
ResultSetMaxRows = {rows}
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return value


@contextmanager
def running(command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def _answering(command, url, folder):
    def answers():
        try:
            return httpx.get(url, params={"query": "ASK {}"}).is_success
        except httpx.TransportError:
            return False

    with running(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        wait_until(answers)
        yield


@contextmanager
def oxigraph(folder):
    """Gives the Graph Store and query addresses."""
    address = f"127.0.0.1:{free_port()}"
    with _answering(
        [program("oxigraph"), "serve", "--location", "data", "--bind", address],
        f"http://{address}/query",
        folder,
    ):
        yield f"http://{address}/store", f"http://{address}/query"


@contextmanager
def virtuoso(folder, rows=1000, buffers=10_000):
    port = free_port()
    (folder / "virtuoso.ini").write_text(
        VIRTUOSO_INI.format(sql=free_port(), http=port, rows=rows, buffers=buffers)
    )
    with _answering(
        [program("virtuoso-t"), "+foreground", "+configfile", "virtuoso.ini"],
        f"http://127.0.0.1:{port}/sparql",
        folder,
    ):
        yield f"http://127.0.0.1:{port}/sparql-graph-crud-auth", f"http://127.0.0.1:{port}/sparql"


@contextmanager
def served(graph, *options):
    """`framekg serve`; gives its address and its process."""
    with running(
        [*COMMAND, "serve", graph, "--port", 0, *options], stderr=subprocess.PIPE, text=True
    ) as process:
        yield process.stderr.readline().split()[-1].rstrip("/"), process
        process.terminate()
        errors = process.communicate()[1]
        assert "Traceback" not in errors, errors[-2000:]


@contextmanager
def mock(respond=lambda request: (200, {}, "")):
    """Gives an address, and the requests that reached it."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            seen.append(self)
            status, headers, body = respond(self)
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(body)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

        do_GET = do_POST = do_PUT = answer

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", seen
        server.shutdown()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
