"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

BuildFolder = Annotated[Path, typer.Argument(metavar="GRAPH", help="A build folder.")]
AnyGraph = Annotated[Path, typer.Argument(metavar="GRAPH", help="A build folder or an RDF file.")]
Verb = Annotated[str, typer.Argument(metavar="VERB", help="Any form of a verb.")]
TableFormat = Literal["table", "csv", "tsv", "json"]
Format = Annotated[
    TableFormat, typer.Option("--format", case_sensitive=False, help="How to print the result.")
]
Modality = Annotated[
    Literal["text", "visual", "combined"] | None,
    typer.Option(
        case_sensitive=False, help="Which evidence to use. By default, all that the graph has."
    ),
]
By = Annotated[
    Literal["cluster", "element"], typer.Option(help="Match roles by cluster or by frame element.")
]
Measure = Annotated[
    Literal["jaccard", "weighted_jaccard", "cosine"], typer.Option(help="The measure of overlap.")
]
Limit = Annotated[
    int | None,
    typer.Option(min=1, help="The most rows to print. By default 25 as a table, and else all."),
]
