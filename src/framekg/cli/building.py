"""build, count, label"""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Option

import framekg
from framekg.cli import entries, marking
from framekg.cli.options import Format
from framekg.cli.output import print_tables, progress, say
from framekg.rdf.iris import DEFAULT_BASE
from framekg.schema import OCCURRENCES

if TYPE_CHECKING:
    from framekg.counting.corpus import Counts
    from framekg.counting.intake import Account, FileRead

Inputs = Annotated[
    list[str] | None,
    typer.Argument(metavar="[INPUT]...", help="Files or folders, or - for standard input."),
]
Captions = Annotated[
    list[str] | None, Option(metavar="PATH", help="Picture or video descriptions. Repeatable.")
]
Tags = Annotated[
    list[str] | None, Option(metavar="PATH", help="Picture or video tags. Repeatable.")
]
Column = Annotated[
    str | None, Option(help="The text or tag column: a name, a number or a dotted path.")
]
InputFormat = Annotated[
    str | None,
    Option(metavar="NAME", help="Read every input so: text, csv, html, conll and so on."),
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The inputs' encoding, such as cp1250.")
]
Parser = Annotated[
    str | None,
    Option(metavar="NAME_OR_FOLDER", help="A spaCy pipeline, instead of the packaged one."),
]
Jobs = Annotated[int | None, Option(metavar="N", help="Cores to work on. By default, all.")]
NoCache = Annotated[bool, Option("--no-cache", help="Neither use nor keep cached counts.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Work on this Dask cluster.")]
PairsOnly = Annotated[
    bool, Option("--pairs-only", help="Skip the labeller, for far more speed and no frames.")
]
_FILES_NAMED = 10


def _amounts(files: "list[FileRead]") -> str:
    names = {"records": "records", "pairs": "pairs", "uses": "uses of verbs"}
    totals = {name: sum(getattr(file, name) for file in files) for name in names}
    return ", ".join(
        f"{total:,} {names[name]}" for name, total in totals.items() if total or name == "records"
    )


def _counted(counts: "Counts") -> None:
    cached = f"; {counts.cached_shards:,} of {counts.shards:,} shards were cached"
    _account(
        counts, f" ({counts.table.height:,} rows of counts){cached * bool(counts.cached_shards)}"
    )


def _account(account: "Account", more: str = "") -> None:
    """Say what was read, and what was skipped and why."""
    files = account.files
    say(f"Read {len(files):,} file{'s' * (len(files) != 1)}: {_amounts(files)}{more}.")
    if len(files) <= _FILES_NAMED:
        for file in files:
            say(f"  {file.name} ({file.format}): {_amounts([file])}")
    else:
        for name, number in Counter(file.format for file in files).items():
            say(f"  {number:,} of {name}")
    for reason, number in account.skipped.items():
        say(f"Skipped {reason}: {number:,}.")
    for name, reason in account.skipped_files[:_FILES_NAMED]:
        say(f"Skipped {name}: {reason}.")
    for reason, number in Counter(
        reason for _, reason in account.skipped_files[_FILES_NAMED:]
    ).items():
        say(f"Skipped {number:,} more files: {reason}.")


def build(
    inputs: Inputs = None,
    captions: Captions = None,
    tags: Tags = None,
    output: Annotated[
        Path | None,
        Option(
            "-o", "--output", metavar="DIR", help="By default exports/ and the first input's name."
        ),
    ] = None,
    method: Annotated[
        Literal["default", "paper"], Option(help="Ours, or exactly the paper's.")
    ] = "default",
    nouns: Annotated[
        int | None, Option(metavar="N", help="Cover the N most frequent nouns.")
    ] = None,
    clusters: Annotated[int | None, Option(metavar="K", help="How many clusters to form.")] = None,
    top: Annotated[
        int, Option(metavar="N", help="Associations published for each verb and modality.")
    ] = 10,
    seed: Annotated[
        int, Option(metavar="N", help="The same input and seed give the same bytes.")
    ] = 0,
    base: Annotated[
        str, Option(metavar="IRI", help="Where the build's own IRIs start.")
    ] = DEFAULT_BASE,
    hold_out_verbs: Annotated[
        Path | None,
        Option(metavar="FILE", help="Build as if FrameNet lacked these verbs, one a line."),
    ] = None,
    background: Annotated[
        bool, Option(help="Draw on the English counts for clusters where evidence is thin.")
    ] = True,
    examples: Annotated[
        bool, Option("--examples", help="Keep a few source sentences for each role.")
    ] = False,
    show: Annotated[
        str | None, Option(metavar="WORD", help="Show this word when the graph is built.")
    ] = None,
    pairs_only: PairsOnly = False,
    column: Column = None,
    input_format: InputFormat = None,
    encoding: Encoding = None,
    parser: Parser = None,
    jobs: Jobs = None,
    no_cache: NoCache = False,
    scheduler: Scheduler = None,
) -> None:
    """Induce a graph from a corpus, or from the packaged English counts.

    Example: framekg build my-text.txt --captions my-captions.tsv -o exports/mine
    """
    from framekg.readers.formats import read_words

    with progress() as report:
        graph = framekg.build(
            inputs or (),
            captions=captions or (),
            tags=tags or (),
            output=output,
            method=method,
            nouns=nouns,
            clusters=clusters,
            top=top,
            seed=seed,
            base=base,
            hold_out_verbs=read_words(hold_out_verbs) if hold_out_verbs else (),
            background=background,
            progress=report,
            counted=_counted,
            examples=examples,
            pairs_only=pairs_only,
            column=column,
            input_format=input_format,
            encoding=encoding,
            parser=parser,
            jobs=jobs,
            cache=not no_cache,
            scheduler=scheduler,
        )
    sizes = ", ".join(
        f"{graph.table(name).height:,} {name}" for name in ("verbs", "nouns", "clusters")
    )
    where = (
        graph.path.relative_to(Path.cwd()) if graph.path.is_relative_to(Path.cwd()) else graph.path
    )
    say(f"Wrote {where}: {sizes}.")
    left = graph.require_build("build")["left_out"]
    if left["verbs"] or left["nouns"]:
        say(
            f"Left out as too rare: {left['verbs']:,} verbs and {left['nouns']:,} nouns. "
            "Their counts are kept."
        )
    if show:
        entries.show_word(graph, show)


def count(
    output: Annotated[
        Path, Option("-o", "--output", metavar="FILE", help="A .parquet, .csv or .tsv file.")
    ],
    inputs: Inputs = None,
    captions: Captions = None,
    tags: Tags = None,
    pairs_only: PairsOnly = False,
    column: Column = None,
    input_format: InputFormat = None,
    encoding: Encoding = None,
    parser: Parser = None,
    jobs: Jobs = None,
    no_cache: NoCache = False,
    scheduler: Scheduler = None,
) -> None:
    """Count verbs' frames, arguments and nouns into a table that `build` can read.

    Example: framekg count corpus/ -o counts.parquet
    """
    from framekg.counting.totals import check_target

    check_target(output, [*(inputs or ()), *(captions or ()), *(tags or ())])
    with progress() as report:
        counts = framekg.count(
            inputs or (),
            captions=captions or (),
            tags=tags or (),
            pairs_only=pairs_only,
            column=column,
            input_format=input_format,
            encoding=encoding,
            parser=parser,
            jobs=jobs,
            cache=not no_cache,
            scheduler=scheduler,
            progress=report,
        )
    counts.write(output)
    _counted(counts)


def label(
    inputs: Inputs = None,
    captions: Captions = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="A .parquet, .csv or .tsv file.")
    ] = None,
    form: Format = "table",
    column: Column = None,
    input_format: InputFormat = None,
    encoding: Encoding = None,
    parser: Parser = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Give each verb in each sentence its frame, and mark its arguments.

    Example: framekg label my-text.txt -o occurrences.csv
    """
    with progress() as report:
        labelling = framekg.Labelling(
            inputs or (),
            captions=captions or (),
            column=column,
            input_format=input_format,
            encoding=encoding,
            parser=parser,
            jobs=jobs,
            scheduler=scheduler,
            progress=report,
        )
        if output:
            labelling.write(output)
        elif form == "table":
            marking.print_marked(labelling)
        else:
            print_tables(labelling.tables(), list(OCCURRENCES), form)
    _account(labelling)


COMMANDS = (build, count, label)
