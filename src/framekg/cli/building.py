"""build, count"""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Option

import framekg
from framekg.cli import entries
from framekg.cli.output import progress, say
from framekg.rdf.iris import DEFAULT_BASE

if TYPE_CHECKING:
    from framekg.counting.corpus import Counts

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
Column = Annotated[str | None, Option(help="The name or number of a table's text or tag column.")]
Parser = Annotated[
    str | None,
    Option(metavar="NAME_OR_FOLDER", help="A spaCy pipeline, instead of the packaged one."),
]
Jobs = Annotated[int | None, Option(metavar="N", help="Cores to count on. By default, all.")]
NoCache = Annotated[bool, Option("--no-cache", help="Neither use nor keep cached counts.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Count on this Dask cluster.")]
_FILES_NAMED = 10


def _account(counts: "Counts") -> None:
    """Say what was read, and what was skipped and why."""
    files = counts.files
    records, pairs = sum(file.records for file in files), sum(file.pairs for file in files)
    cached = f"; {counts.cached_shards:,} of {counts.shards:,} shards were cached" * bool(
        counts.cached_shards
    )
    say(
        f"Read {len(files):,} file{'s' * (len(files) != 1)}: {records:,} records, "
        f"{pairs:,} pairs ({counts.table.height:,} distinct){cached}."
    )
    if len(files) <= _FILES_NAMED:
        for file in files:
            say(f"  {file.name} ({file.format}): {file.records:,} records, {file.pairs:,} pairs")
    else:
        for name, number in Counter(file.format for file in files).items():
            say(f"  {number:,} of {name}")
    for reason, number in counts.skipped.items():
        say(f"Skipped {reason}: {number:,}.")
    for name, reason in counts.skipped_files[:_FILES_NAMED]:
        say(f"Skipped {name}: {reason}.")
    for reason, number in Counter(
        reason for _, reason in counts.skipped_files[_FILES_NAMED:]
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
    column: Column = None,
    parser: Parser = None,
    jobs: Jobs = None,
    no_cache: NoCache = False,
    scheduler: Scheduler = None,
) -> None:
    """Induce a graph from a corpus, or from the packaged English counts.

    Example: framekg build my-text.txt --captions my-captions.tsv -o exports/mine
    """
    from framekg.readers.tables import read_words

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
            counted=_account,
            examples=examples,
            column=column,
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
    column: Column = None,
    parser: Parser = None,
    jobs: Jobs = None,
    no_cache: NoCache = False,
    scheduler: Scheduler = None,
) -> None:
    """Count verb–noun pairs into a table that `build` can read.

    Example: framekg count corpus/ -o counts.parquet
    """
    from framekg.counting.table import check_target

    check_target(output, [*(inputs or ()), *(captions or ()), *(tags or ())])
    with progress() as report:
        counts = framekg.count(
            inputs or (),
            captions=captions or (),
            tags=tags or (),
            column=column,
            parser=parser,
            jobs=jobs,
            cache=not no_cache,
            scheduler=scheduler,
            progress=report,
        )
    counts.write(output)
    _account(counts)


COMMANDS = (build, count)
