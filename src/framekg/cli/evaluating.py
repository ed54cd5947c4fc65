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
    framenet: Annotated[
        Path | None, Option(metavar="DIR", help="FrameNet 1.7's folder, for the labeller.")
    ] = None,
    crowdtruth: Annotated[
        Path | None,
        Option(metavar="FILE", help="CrowdTruth's frames: sentence, start, end, lemma, frames."),
    ] = None,
    only: Annotated[
        Literal["graph", "labeller"] | None, Option(help="Measure just this part.")
    ] = None,
    split: Annotated[
        Literal["test", "tuning"], Option(help="Which held-out verbs and documents to use.")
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
    """Measure the labeller and the graph on held-out data, beside their baselines.

    Example: framekg evaluate --ratings sp10k.tsv --concreteness mrc.csv
    """
    opened = framekg.Graph(graph) if graph else None
    if judged:
        print_table(framekg.score_sheet(judged), form)
    elif sheet:
        from framekg.spreadsheet import write_tables

        if opened is None:
            raise InputError("--sheet needs a GRAPH, such as exports/english.")
        if sheet.exists():
            raise InputError(f"{sheet} exists, and may hold judgements. Give --sheet a new file.")
        write_tables([framekg.judging_sheet(opened, concreteness=concreteness)], sheet)
        say(
            f'Wrote {sheet}. Fill in judged_role with frame elements or "none", then give '
            "it to --judged."
        )
    else:
        with progress() as report:
            found = framekg.evaluate(
                opened,
                ratings=ratings,
                concreteness=concreteness,
                framenet=framenet,
                crowdtruth=crowdtruth,
                only=only,
                split=split,
                progress=report,
            )
        print_table(found, form)
        needed: dict[str, Path | None] = {}
        if only != "labeller":
            say(
                "The automatic stand-in is not the paper's measure, which people judged: "
                "see --sheet."
            )
            needed |= {"--ratings": ratings, "--concreteness": concreteness}
        if only != "graph":
            needed |= {"--framenet": framenet, "--crowdtruth": crowdtruth}
        for option in (option for option, given in needed.items() if not given):
            say(f"The rows that need {option} are left out.")


COMMANDS = (evaluate,)
