"""show, query, score"""

import os
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import framekg
from framekg.cli import entries
from framekg.cli.options import AnyGraph, BuildFolder, Format, Modality, TableFormat
from framekg.cli.output import print_rows, print_table, say, write
from framekg.errors import InputError
from framekg.rdf.iris import compress


def show(
    graph: AnyGraph,
    word: Annotated[str, Argument(metavar="WORD", help="Any form of a verb or a noun.")],
    pos: Annotated[Literal["verb", "noun"] | None, Option(help="For a word that is both.")] = None,
    modality: Modality = None,
    examples: Annotated[
        bool, Option("--examples", help="Print source sentences, if the build kept them.")
    ] = False,
    form: Format = "table",
) -> None:
    """Show a verb's frame, or a noun's cluster and verbs.

    Example: framekg show exports/english kill
    """
    entries.show_word(
        framekg.Graph(graph), word, pos=pos, modality=modality, examples=examples, form=form
    )


def _print_answer(answer: "framekg.Solutions | framekg.Triples | bool", form: TableFormat) -> None:
    from framekg.sparql.results import IRI, value_of

    if isinstance(answer, bool):
        write(str(answer).lower()) if form == "table" else print_rows(["answer"], [[answer]], form)
    elif isinstance(answer, framekg.Solutions):
        short = (
            [compress(cell) if isinstance(cell, IRI) else cell for cell in row]
            for row in answer.rows
        )
        print_rows(answer.columns, short if form == "table" else answer.rows, form)
    elif form == "table":
        sys.stdout.write(answer.to_turtle())
    else:
        rows = (
            [value_of(term) for term in (one.subject, one.predicate, one.object)]
            for one in answer.triples
        )
        print_rows(["subject", "predicate", "object"], rows, form)


def query(
    graph: Annotated[
        str | None,
        Argument(metavar="GRAPH", help="A build folder, an RDF file or an endpoint's URL."),
    ] = None,
    sparql: Annotated[
        str | None,
        Argument(metavar="NAME_OR_FILE_OR_TEXT", help="The query; - reads standard input."),
    ] = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="VAR=VALUE", help="Bind a variable to a term. Repeatable."),
    ] = None,
    with_files: Annotated[
        list[Path] | None,
        Option("--with", metavar="FILE", help="More RDF to join with. Repeatable."),
    ] = None,
    list_queries: Annotated[bool, Option("--list", help="List the named queries.")] = False,
    name: Annotated[
        str | None, Option("--graph", metavar="IRI", help="The endpoint's graph to query.")
    ] = None,
    auth: Annotated[
        bool, Option("--auth", help="Send the endpoint the environment's credentials.")
    ] = False,
    timeout: Annotated[float, Option(min=0, help="Seconds to wait for an endpoint.")] = 60,
    form: Format = "table",
) -> None:
    """Run a SPARQL query. CONSTRUCT and DESCRIBE print Turtle.

    Example: framekg query exports/english verb-frame --set verb=cut
    """
    if list_queries:
        named = framekg.named_queries().values()
        rows = [
            (one.name, one.question, [f"{var}={value}" for var, value in one.parameters.items()])
            for one in named
        ]
        print_rows(["name", "question", "parameters"], rows, form)
        return
    if graph is None or sparql is None:
        raise InputError("Give a graph and a query, or --list. See `framekg query --help`.")
    bindings: dict[str, str] = {}
    for setting in settings or ():
        variable, equals, value = setting.partition("=")
        if not equals or variable in bindings:
            raise InputError(f"--set takes VAR=VALUE, once for each variable; got {setting!r}.")
        bindings[variable] = value
    text = Path(sparql) if sparql == "-" or os.path.isfile(sparql) else sparql  # noqa: PTH113  # Path.is_file fails on long text
    remote = graph.lower().startswith(("http://", "https://"))
    if with_files if remote else name or auth:
        raise InputError("--with is for a local graph, and --graph and --auth are for an endpoint.")
    if remote:
        answer = framekg.query_endpoint(
            graph, text, bindings, graph=name, authenticate=auth, timeout=timeout
        )
    else:
        local = framekg.Graph(graph)
        if not local.is_indexed and local.rdf_path.stat().st_size > 10_000_000:
            say("Indexing the graph; later queries will not need to...")
        answer = local.query(text, bindings, with_files=with_files or ())
    _print_answer(answer, form)


def score(
    graph: BuildFolder,
    pairs: Annotated[
        str,
        Argument(
            metavar="PAIRS_FILE",
            help="A table of verb, slot and noun; optionally preposition and frame.",
        ),
    ],
    modality: Modality = None,
    form: Format = "table",
) -> None:
    """Score how plausible nouns are in verbs' slots, and name their roles.

    Example: framekg score exports/english pairs.csv --format csv
    """
    print_table(framekg.score(framekg.Graph(graph), pairs, modality=modality), form)


COMMANDS = (show, query, score)
