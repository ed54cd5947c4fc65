"""overlap, similar, communities, compare, roles, selectivity, gaps"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import framekg
from framekg.cli.options import AnyGraph, BuildFolder, By, Format, Limit, Measure, Modality, Verb
from framekg.cli.output import print_first, print_grid, print_table, write
from framekg.errors import InputError

_ROLES_SHOWN = 10


def overlap(
    graph: AnyGraph,
    verbs: Annotated[
        list[str] | None, Argument(metavar="VERB VERB...", help="Two or more verbs.")
    ] = None,
    by: By = "cluster",
    modality: Modality = None,
    top: Annotated[
        int | None, Option(metavar="N", help="Use each verb's N best associations only.")
    ] = None,
    scores: Annotated[
        bool, Option("--scores", help="Print only the measures for each pair.")
    ] = False,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Write a heat map (.png, .svg or .pdf).")
    ] = None,
    every_pair: Annotated[
        bool, Option("--all", help="Every pair of the graph's verbs, by --measure.")
    ] = False,
    measure: Measure = "jaccard",
    least: Annotated[float, Option(help="With --all, the lowest overlap to print.")] = 0,
    form: Format = "table",
) -> None:
    """The roles that verbs share, and those that set them apart.

    Example: framekg overlap exports/english buy sell --by element
    """
    opened = framekg.Graph(graph)
    if every_pair:
        if verbs or plot:
            raise InputError("--all takes no verbs and no --plot.")
        pairs = framekg.all_overlaps(
            opened, measure=measure, least=least, by=by, modality=modality, top=top
        )
        print_first(
            pairs.sort(measure, descending=True, maintain_order=True) if form == "table" else pairs,
            form,
            None,
        )
        return
    found = framekg.overlap(opened, *verbs or (), by=by, modality=modality, top=top)
    if plot:
        framekg.plot_overlap(found, plot)
    if scores or form != "table":
        print_table(found.scores if scores else found.roles, form)
        return
    for title, shared in (("Shared", True), ("Apart", False)):
        rows = [
            (label, *weights)
            for label, weights in found.side_by_side()
            if (None not in weights) == shared
        ]
        print_grid(
            [f"{title} ({min(len(rows), _ROLES_SHOWN)} of {len(rows)} roles)", *found.verbs],
            rows[:_ROLES_SHOWN],
        )
        write("")
    print_table(found.scores, form)


def similar(
    graph: AnyGraph,
    verb: Verb,
    limit: Annotated[int, Option(help="How many verbs.")] = 10,
    measure: Measure = "weighted_jaccard",
    by: By = "cluster",
    modality: Modality = None,
    form: Format = "table",
) -> None:
    """A verb's nearest verbs, with the shared roles that explain each.

    Example: framekg similar exports/english slice
    """
    print_table(
        framekg.similar(
            framekg.Graph(graph), verb, limit=limit, measure=measure, by=by, modality=modality
        ),
        form,
    )


def communities(
    graph: AnyGraph,
    verb: Annotated[str | None, Option(help="Only this verb's community.")] = None,
    modality: Modality = None,
    limit: Limit = None,
    form: Format = "table",
) -> None:
    """Groups of verbs that share roles, with their nearest FrameNet frames.

    Example: framekg communities exports/english --verb buy
    """
    found = framekg.communities(framekg.Graph(graph), verb=verb, modality=modality)
    print_first(found.drop("label", "clusters") if form == "table" else found, form, limit)


def compare(
    graph: BuildFolder,
    rest: Annotated[
        list[str],
        Argument(metavar="[GRAPH2] VERB", help="A verb, after a second build if there is one."),
    ],
    modality: Modality = None,
    limit: Annotated[int, Option(help="How many elements, and how many nouns.")] = 15,
    form: Format = "table",
) -> None:
    """A verb in text against pictures, or in one build against another.

    Example: framekg compare exports/recipes exports/english cut
    """
    *others, verb = rest
    if len(others) > 1:
        raise InputError(
            "compare takes one or two graphs and one verb. Put quotes around a phrasal verb."
        )
    other = framekg.Graph(others[0]) if others else None
    print_table(
        framekg.compare(framekg.Graph(graph), verb, other, modality=modality, limit=limit), form
    )


def roles(
    graph: AnyGraph,
    specific: Annotated[
        bool, Option("--specific", help="Put the most specific roles first.")
    ] = False,
    modality: Modality = None,
    limit: Limit = None,
    form: Format = "table",
) -> None:
    """The roles that many verbs share, or that belong to few.

    Example: framekg roles exports/english --specific
    """
    found = framekg.central_roles(framekg.Graph(graph), modality=modality)
    print_first(
        found.sort("specificity", descending=True, maintain_order=True) if specific else found,
        form,
        limit,
    )


def selectivity(
    graph: AnyGraph,
    least: Annotated[bool, Option("--least", help="Put the least selective verbs first.")] = False,
    min_count: Annotated[
        int | None, Option(help="The pairs that a verb needs. By default the median.")
    ] = None,
    modality: Modality = None,
    limit: Limit = None,
    form: Format = "table",
) -> None:
    """The verbs that constrain their nouns most, or least.

    Example: framekg selectivity exports/english --least
    """
    found = framekg.selectivity(framekg.Graph(graph), modality=modality, min_count=min_count)
    print_first(found.reverse() if least else found, form, limit)


def gaps(
    graph: AnyGraph,
    kind: Annotated[
        Literal["verbs", "roles"], Option(help="Missing verbs, or unexplained associations.")
    ] = "verbs",
    modality: Modality = None,
    limit: Limit = None,
    form: Format = "table",
) -> None:
    """What FrameNet lacks: verbs, and strong associations that no element explains.

    Example: framekg gaps exports/english --kind roles
    """
    print_first(framekg.framenet_gaps(framekg.Graph(graph), kind, modality=modality), form, limit)


COMMANDS = (overlap, similar, communities, compare, roles, selectivity, gaps)
