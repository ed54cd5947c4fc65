"""export, validate, push, serve"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

import framekg
from framekg.cli.options import AnyGraph, BuildFolder, Format, Modality
from framekg.cli.output import print_table, progress, say


def export(
    graph: BuildFolder,
    output: Annotated[
        Path,
        Option(
            "-o",
            "--output",
            metavar="FILE",
            help="Ends in .ttl .nt .nq .trig .jsonld .rdf .graphml .gexf .csv .tsv or "
            ".parquet; add .gz to compress.",
        ),
    ],
    verb: Annotated[list[str] | None, Option(help="Keep this verb. Repeatable.")] = None,
    frame: Annotated[list[str] | None, Option(help="Keep this frame's verbs. Repeatable.")] = None,
    modality: Modality = None,
    max_rank: Annotated[
        int | None, Option(metavar="N", help="Keep each verb's N best associations.")
    ] = None,
    min_confidence: Annotated[
        float | None,
        Option(min=0, max=1, help="Keep the roles and predicted frames that reach this."),
    ] = None,
    examples: Annotated[
        bool, Option("--examples", help="Include sentences from the corpus.")
    ] = False,
    network: Annotated[
        Literal["verb-cluster", "verb-verb", "typed"], Option(help="What GraphML and GEXF hold.")
    ] = "verb-cluster",
) -> None:
    """Write the graph, or a part of it, as RDF, a network or a table.

    Example: framekg export exports/english -o killing.jsonld --frame Killing
    """
    framekg.export(
        framekg.Graph(graph),
        output,
        verbs=verb or (),
        frames=frame or (),
        modality=modality,
        max_rank=max_rank,
        min_confidence=min_confidence,
        examples=examples,
        network=network,
    )
    say(f"Wrote {output}.")


def validate(graph: AnyGraph, form: Format = "table") -> None:
    """Check a graph against the SHACL shapes. Exits with 1 if it breaks any.

    Example: framekg validate exports/english
    """
    violations = framekg.validate(framekg.Graph(graph))
    if violations.height or form != "table":
        print_table(violations, form)
    say(f"{graph} {'does not conform' if violations.height else 'conforms'} to the shapes.")
    raise Exit(bool(violations.height))


def push(
    graph: AnyGraph,
    url: Annotated[str, Argument(metavar="URL", help="The store's Graph Store Protocol address.")],
    name: Annotated[
        str | None,
        Option(
            "--graph", metavar="IRI", help="The named graph. By default the build's dataset IRI."
        ),
    ] = None,
    default_graph: Annotated[
        bool, Option("--default-graph", help="Load into the store's default graph.")
    ] = False,
    replace: Annotated[
        bool, Option("--replace", help="Replace the graph even if it has triples.")
    ] = False,
    query_url: Annotated[
        str | None,
        Option(metavar="URL", help="The store's query address, if it is not the usual one."),
    ] = None,
    timeout: Annotated[float, Option(min=0, help="Seconds to wait for the store.")] = 900,
) -> None:
    """Load the graph into a triple store, and check the load.

    Credentials come from FRAMEKG_USER and FRAMEKG_PASSWORD, or FRAMEKG_TOKEN.

    Example: framekg push exports/english http://localhost:7878/store
    """
    with progress() as report:
        loaded, triples = framekg.push(
            framekg.Graph(graph),
            url,
            name=name,
            default_graph=default_graph,
            replace=replace,
            query_url=query_url,
            timeout=timeout,
            progress=report,
        )
    say(f"Loaded and counted {triples:,} triples in {loaded or 'the default graph'}")


def serve(
    graph: AnyGraph,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 picks a free one.")] = 8000,
    host: Annotated[
        str, Option(help="The address to listen on. Others than loopback publish the graph.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="Another name that clients may call this server by. Repeatable."
        ),
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        Option(metavar="ORIGIN", help="A web origin that may read the graph. Repeatable."),
    ] = None,
    timeout: Annotated[float, Option(help="Seconds that a query may take.")] = 30,
    memory: Annotated[int, Option(help="Megabytes that a query may use.")] = 1024,
) -> None:
    """Serve a read-only SPARQL endpoint and the explorer.

    Example: framekg serve exports/english --port 8000
    """
    framekg.serve(
        framekg.Graph(graph),
        port=port,
        host=host,
        allow_hosts=allow_host or (),
        allow_origins=allow_origin or (),
        timeout=timeout,
        memory=memory,
        ready=lambda url: say(f"Explorer: {url}/\nSPARQL:   {url}/sparql\nPress Ctrl-C to stop."),
    )


COMMANDS = (export, validate, push, serve)
