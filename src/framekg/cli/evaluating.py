"""evaluate"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import framekg
from framekg.cli.options import Format
from framekg.cli.output import print_table, progress, say
from framekg.errors import InputError


def evaluate(
    graph: Annotated[
        Path | None,
        Argument(metavar="[GRAPH]", help="A build folder. By default, the English counts."),
    ] = None,
    ratings: Annotated[
        Path | None, Option(metavar="FILE", help="Plausibility ratings: verb, slot, noun, rating.")
    ] = None,
    concreteness: Annotated[
        Path | None, Option(metavar="FILE", help="Concreteness norms: word, conc.")
    ] = None,
    split: Annotated[
        Literal["test", "tuning"], Option(help="Which fifth of the verbs to hold out.")
    ] = "test",
    sheet: Annotated[
        Path | None,
        Option(metavar="FILE", help="Instead, write GRAPH's pairings as a CSV sheet to judge."),
    ] = None,
    judged: Annotated[
        Path | None, Option(metavar="FILE", help="Instead, score a filled sheet.")
    ] = None,
    form: Format = "table",
) -> None:
    """Measure the default method, the paper's and random clusters on held-out verbs.

    Example: framekg evaluate --ratings sp10k.tsv --concreteness mrc.csv
    """
    opened = framekg.Graph(graph) if graph else None
    if judged:
        print_table(framekg.score_sheet(judged), form)
    elif sheet:
        from framekg.spreadsheet import write_table

        if opened is None:
            raise InputError("--sheet needs a GRAPH, such as exports/english.")
        if sheet.exists():
            raise InputError(f"{sheet} exists, and may hold judgements. Give --sheet a new file.")
        write_table(framekg.judging_sheet(opened, concreteness=concreteness), sheet)
        say(
            f'Wrote {sheet}. Fill in judged_role with frame elements or "none", then give '
            "it to --judged."
        )
    else:
        with progress() as report:
            found = framekg.evaluate(
                opened, ratings=ratings, concreteness=concreteness, split=split, progress=report
            )
        print_table(found, form)
        say("The automatic stand-in is not the paper's measure, which people judged: see --sheet.")
        for option, given in (("--ratings", ratings), ("--concreteness", concreteness)):
            if not given:
                say(f"The rows that need {option} are left out.")


COMMANDS = (evaluate,)
