"""A process that runs one query at a time, so that the server can end a runaway one.

It reads a job as a line of JSON, writes the result to the job's file, and answers with a line.
"""

import json
import os
import queue
import re
import secrets
import signal
import sys
import threading
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyoxigraph
from pyoxigraph import NamedNode, QueryResultsFormat, QueryTriples, RdfFormat

from framekg.errors import FramekgError, QueryError
from framekg.sparql import queries, results
from framekg.store.graph import Graph

# Each letter may also be written as a \u or \U escape.
_SERVICE = re.compile(
    "".join(
        rf"(?:{letter}|\\u0*(?:{ord(letter):x}|{ord(letter.upper()):x}))" for letter in "service"
    ),
    re.IGNORECASE,
)


def refuse_service(text: str, namespace: str | None) -> None:
    """Refuse a query that calls another endpoint; pyoxigraph has no switch for it.

    A scan for the keyword could disagree with the engine on where a string or a name ends. So the
    engine decides: every "service" is respelt at random, which leaves strings, names and comments
    valid, and turns the keyword into a syntax error.
    """
    spellings: dict[str, str] = {}
    respelt = _SERVICE.sub(
        lambda word: spellings.setdefault(
            word[0], "x" + "".join(secrets.choice("bcdfghjklmpqvwz") for _ in range(6))
        ),
        text,
    )
    if spellings:
        try:
            results.evaluate(pyoxigraph.Store(), respelt, namespace)
        except QueryError as error:
            if any(token[0].upper() == "SERVICE" for token in queries.tokens(text)):
                raise QueryError(
                    "SERVICE is refused: this endpoint never reaches the network."
                ) from None
            message = str(error)
            for word, spelling in spellings.items():
                message = message.replace(spelling, word)
            raise QueryError(message) from None


@lru_cache(maxsize=1)
def _graph(path: str, stamp: str) -> Graph:
    return Graph(path)


def run(job: dict[str, Any]) -> dict[str, Any]:
    try:
        graph, text = _graph(job["graph"], job["stamp"]), queries.checked(job["query"])
        namespace = graph.manifest["namespace"] if graph.manifest else None
        refuse_service(text, namespace)
        dataset = [[*map(NamedNode, names)] or None for names in job["dataset"]]
        found = results.evaluate(graph.store(), text, namespace, *dataset)
        media = job["graph_type" if isinstance(found, QueryTriples) else "solutions_type"]
        if media is None:
            return {
                "status": 406,
                "message": "This query's result has no format that the Accept header allows.",
            }
        if not isinstance(found, QueryTriples):
            found.serialize(job["file"], QueryResultsFormat.from_media_type(media))
        elif media == "text/turtle":
            Path(job["file"]).write_text(results.Triples(list(found)).to_turtle(), "utf-8")
        else:
            found.serialize(job["file"], RdfFormat.from_media_type(media))
    except (QueryError, ValueError) as error:
        return {"status": 400, "message": str(error)}
    except (FramekgError, OSError, RuntimeError) as error:
        return {"status": 500, "message": f"The query failed: {error}"}
    return {"status": 200, "message": media}


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    jobs: queue.SimpleQueue[str] = queue.SimpleQueue()

    def work() -> None:
        while True:
            sys.stdout.write(json.dumps(run(json.loads(jobs.get()))) + "\n")
            sys.stdout.flush()

    def read() -> None:
        for line in sys.stdin:
            jobs.put(line)
        os._exit(0)  # the server is gone, even if it was killed

    threading.Thread(target=read, daemon=True).start()
    results.on_deep_stack(work)


if __name__ == "__main__":
    main()
