"""Every quality measure, for the labeller, and for our clusters, the paper's and random ones."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from polars import col
from threadpoolctl import threadpool_limits

from framekg import scoring
from framekg.counting import totals
from framekg.errors import InputError, require_choice
from framekg.evaluation import labels, norms, statistics, trials
from framekg.evaluation.statistics import Statistic, calibration_error, mean, spearman
from framekg.files import PathLike
from framekg.induction import evidence, induce
from framekg.labelling import pair_model
from framekg.lexicon import framenet
from framekg.lexicon.packaged import table
from framekg.pipeline import BORROWED, graph_tables
from framekg.progress import Progress, silent
from framekg.schema import Tables
from framekg.store.graph import Graph

SPLITS = {"test": framenet.TEST, "tuning": framenet.TUNING}
SCHEMA = pl.Schema(
    {
        **dict.fromkeys(["measure", "method", "modality", "verbs"], pl.String()),
        **dict.fromkeys(["value", "low", "high"], pl.Float64()),
        "trials": pl.Int64(),
    }
)
STAND_IN = "automatic stand-in"
Row = tuple[Any, ...]


def _row(
    measure: str,
    method: str,
    modality: str,
    verbs: str,
    rows: pl.DataFrame,
    statistic: Statistic,
    unit: str = "verb",
) -> Row:
    return (measure, method, modality, verbs, *statistics.estimate(rows, statistic, unit))


def _baselines(counts: pl.DataFrame, settings: induce.Settings) -> dict[str, Tables]:
    """The paper's clusters, and clusters of the same sizes with the same nouns dealt at random."""
    pairs = induce.cluster(counts, settings).pairs
    members = induce.memberships(pairs)
    dealt = members["cluster"].gather(
        np.random.default_rng(settings.seed).permutation(members.height)
    )
    at_random = counts.join(members.select("noun", cluster=dealt), on="noun", how="left")
    return {
        name: {
            "counts": rows,
            "memberships": induce.memberships(rows),
            "associations": induce.associate(rows, settings),
        }
        for name, rows in (("paper", pairs), ("random", at_random))
    }


def _alignment(
    models: dict[str, Tables], aligner: pair_model.Aligner, verbs: list[str], split: str, main: str
) -> Iterator[Row]:
    tables, gold = models["default"], trials.fillers(verbs)
    named = trials.judged(gold, scoring.names(gold, tables, aligner))
    yield _row("role naming", "default", main, split, named, mean("right"))
    for method in ("paper", "random"):
        yield _row(
            "role naming",
            method,
            main,
            split,
            trials.named_by_cluster(gold, models[method]),
            mean("right"),
        )
    published = trials.named_in_graph(gold, tables, main)
    any_frame = published.drop_nulls("confidence")
    predictions, guesses = trials.predicted_frames(verbs, tables)
    for measure, rows, statistic in (
        ("role naming from the graph", published.filter("covered"), mean("right")),
        ("share of fillers covered by the graph", published, mean("covered")),
        ("role and predicted frame from the graph", any_frame, mean("right")),
        ("frame prediction, first", predictions, mean("first")),
        ("frame prediction, first three", predictions, mean("any")),
        (
            "calibration error, roles given the frame",
            named.drop_nulls("confidence"),
            calibration_error,
        ),
        ("calibration error, roles in the graph", any_frame, calibration_error),
        ("calibration error, predicted frames", guesses, calibration_error),
    ):
        yield _row(measure, "default", main, split, rows, statistic)


def _plausibility(
    models: dict[str, Tables],
    verbs: list[str],
    split: str,
    rated: pl.DataFrame | None,
    modalities: list[str],
) -> Iterator[Row]:
    contests = trials.rivals(trials.fillers(verbs), models["default"]["counts"])
    parts = [contests, contests.with_columns(noun="rival"), *([] if rated is None else [rated])]
    asked, size = pl.concat(part.select(trials.PAIR) for part in parts), contests.height
    for method, tables in models.items():
        for modality in modalities if method != "random" else modalities[-1:]:
            scores = scoring.plausibilities(
                asked, tables, "default" if method == "default" else "paper", modality
            )
            won = trials.wins(contests, scores[:size], scores[size : 2 * size])
            yield _row("filler discrimination", method, modality, split, won, mean("right"))
            for slot in ("object", "subject") if rated is not None else ():
                rows = parts[-1].with_columns(score=scores[2 * size :]).filter(slot=slot)
                yield _row(f"human plausibility, {slot}", method, modality, "rated", rows, spearman)


def _groupings(models: dict[str, Tables], main: str) -> Iterator[Row]:
    for method, tables in models.items():
        clusters = trials.purity(tables)
        yield _row("cluster purity", method, "", "", clusters, mean("right"), "cluster")
        sizes = clusters.drop_nulls("cluster").select("cluster", size="count")
        yield _row("mean cluster size", method, "", "", sizes, mean("size"), "cluster")
    verbs = models["default"]["verbs"].join(framenet.verb_frames(), on="verb")
    for method, group in (
        ("default", pl.coalesce(col("community").cast(pl.String), "verb")),
        ("one verb a group", col("verb")),
    ):
        parts = statistics.b_cubed(verbs.with_columns(group=group))
        yield _row("communities, B-cubed F1", method, main, "all", parts, statistics.f1)


def _papers_table(
    models: dict[str, Tables], concrete: pl.DataFrame | None, modalities: list[str]
) -> Iterator[Row]:
    """Eligible verbs have annotated core fillers, and enough pairs in each modality."""
    counts, sides = models["default"]["counts"], [name for name in modalities if name != "combined"]
    cores = table("elements").filter(core_type="Core")
    eligible = trials.fillers().join(cores, on=["frame", "element"]).select("verb").unique()
    for modality in sides:
        enough = evidence.by_frequency(counts.filter(modality=modality), "verb").filter(
            col("count") >= trials.LEAST_PAIRS
        )
        eligible = eligible.join(enough, on="verb", how="semi")
    sets = {"eligible": eligible}
    if concrete is not None:
        rated = eligible.join(concrete, on="verb")
        sample = norms.paper_sample(rated)
        for name, verbs in (("eligible", rated), ("25 + 25", sample)):
            sets |= {
                name: sets.get(name, verbs),
                f"{name}, concrete": verbs.filter("concrete"),
                f"{name}, abstract": verbs.filter(~col("concrete")),
            }
    for method, tables in models.items():
        scores = {modality: trials.at_ten(tables, modality, eligible["verb"]) for modality in sides}
        for modality, rows in scores.items():
            for name, verbs in sets.items():
                chosen = rows.join(verbs, on="verb", how="semi")
                yield _row(
                    f"precision at 10, {STAND_IN}",
                    method,
                    modality,
                    name,
                    chosen,
                    mean("precision"),
                )
                yield _row(
                    f"core-role recall at 10, {STAND_IN}",
                    method,
                    modality,
                    name,
                    chosen,
                    mean("recall"),
                )
        if method != "random" and len(sides) == 2:
            yield from _visual_claim(
                "share of verbs with an annotated Place, Time or Instrument found",
                method,
                scores,
                "setting",
            )
    if len(sides) == 2:
        named = {
            modality: trials.setting_roles(models["default"], modality, eligible["verb"])
            for modality in sides
        }
        yield from _visual_claim(
            "associations named Place, Time or Instrument, a verb", "default", named, "roles"
        )


def _visual_claim(
    measure: str, method: str, sides: dict[str, pl.DataFrame], column: str
) -> Iterator[Row]:
    gain = col(column).cast(pl.Int64) - col(f"{column}_right").cast(pl.Int64)
    paired = sides["visual"].join(sides["text"], on="verb").with_columns(gain.alias(column))
    for modality, rows in {**sides, "visual − text": paired}.items():
        yield _row(measure, method, modality, "eligible", rows, mean(column))


def _graph_rows(
    graph: Graph | None,
    ratings: PathLike | None,
    concreteness: PathLike | None,
    split: str,
    report: Progress,
) -> list[Row]:
    rated = norms.ratings(ratings) if ratings else None
    concrete = norms.concreteness(concreteness) if concreteness else None
    counts, settings = totals.respelt_english(), induce.Settings(background=False)
    if graph is not None:
        manifest = graph.require_build("evaluate")
        counts = graph.pairs().drop("cluster").collect()
        borrowed = any(source["use"] == BORROWED for source in manifest["sources"])
        kept = {name: manifest["settings"][name] for name in ("nouns", "clusters", "top", "seed")}
        settings = induce.Settings(**kept, background=borrowed)
    verbs = framenet.verbs_in(SPLITS[split])
    aligner = pair_model.without(verbs)
    with threadpool_limits(1):
        induced = induce.induce(counts, settings, report)
        models: dict[str, Tables] = {
            "default": graph_tables(induced, aligner, settings.seed, report)
        }
        report("Inducing by the paper's method", 0.8)
        models |= _baselines(
            counts, dataclasses.replace(settings, method="paper", nouns=None, clusters=None)
        )
    report("Measuring", 0.9)
    modalities = evidence.modalities(models["default"]["counts"])
    return [
        *_alignment(models, aligner, verbs, split, modalities[-1]),
        *_plausibility(models, verbs, split, rated, modalities),
        *_groupings(models, modalities[-1]),
        *_papers_table(models, concrete, modalities),
    ]


def _labeller_rows(
    full_text: PathLike | None, crowdtruth: PathLike | None, split: str, report: Progress
) -> list[Row]:
    sets = [(split, labels.on_full_text(labels.full_text(full_text, split)))] if full_text else []
    sets += (
        [("CrowdTruth", labels.on_crowdtruth(labels.crowdtruth(crowdtruth)))] if crowdtruth else []
    )
    if sets:
        report("Labelling", 0)
    return [
        _row(measure, method, "text", verbs, rows, statistic)
        for verbs, found in sets
        for measure, method, rows, statistic in found
    ]


def evaluate(
    graph: Graph | None = None,
    *,
    ratings: PathLike | None = None,
    concreteness: PathLike | None = None,
    framenet: PathLike | None = None,
    crowdtruth: PathLike | None = None,
    only: str | None = None,
    split: str = "test",
    progress: Progress | None = None,
) -> pl.DataFrame:
    """A row for each measure, method and modality, with a 95% bootstrap interval.

    The graph is induced afresh from the build's counts (or the packaged English ones), with all
    that FrameNet says of the split's verbs hidden. `ratings` is a table of verb, slot, noun and
    rating; `concreteness` one of word and conc. The labeller is measured on `framenet`, the folder
    of FrameNet 1.7, and on the `crowdtruth` table. `only` is "graph" or "labeller".
    """
    require_choice("split", split, SPLITS)
    require_choice("only", only or "graph", ("graph", "labeller"))
    if only == "labeller" and not (framenet or crowdtruth):
        raise InputError(
            "The labeller is measured on --framenet or --crowdtruth. Give one of them."
        )
    report = progress or silent
    rows = [
        *(_labeller_rows(framenet, crowdtruth, split, report) if only != "graph" else ()),
        *(_graph_rows(graph, ratings, concreteness, split, report) if only != "labeller" else ()),
    ]
    found = pl.DataFrame(rows, SCHEMA, orient="row").with_row_index()
    return found.sort(col("index").min().over("measure"), "index").drop("index")
