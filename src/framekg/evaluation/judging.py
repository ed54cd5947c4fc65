"""The paper's own protocol: people judge each verb's ten pairings against FrameNet."""

import polars as pl
from polars import col

from framekg.errors import InputError
from framekg.evaluation import norms, statistics
from framekg.files import PathLike
from framekg.lexicon.packaged import table
from framekg.readers import cells
from framekg.readers.formats import read_columns
from framekg.store.graph import Graph

_NO_ROLE = ("none", "no", "-", "0")


def judging_sheet(graph: Graph, *, concreteness: PathLike | None = None) -> pl.DataFrame:
    """Ten pairings for each of 50 of FrameNet's verbs and each modality, with `judged_role` empty.

    A judge writes there the frame elements that the cluster fills, or "none". Our own names for
    the roles are left out, so as not to lead the judge.
    """
    sides = [name for name in graph.modalities if name != "combined"]
    top = graph.table("associations").filter(col("rank") <= 10, col("modality").is_in(sides))
    listed = (
        graph.table("alignments")
        .filter(~col("predicted"))
        .unique("verb", keep="first", maintain_order=True)
    )
    cores = (
        table("elements")
        .filter(core_type="Core")
        .group_by("frame")
        .agg(core_elements=col("element").str.join(", "))
    )
    filled = top.group_by("verb").len().filter(col("len") == col("len").max())
    verbs = (
        listed.select("verb", "frame").join(filled, on="verb", how="semi").join(cores, on="frame")
    )
    if concreteness:
        kind = pl.when("concrete").then(pl.lit("concrete")).otherwise(pl.lit("abstract"))
        verbs = norms.paper_sample(
            verbs.join(norms.concreteness(concreteness), on="verb")
        ).with_columns(kind=kind)
    else:
        verbs = (
            verbs.sort("verb")
            .sample(min(verbs.height, 2 * norms.PAPER_VERBS), seed=0)
            .with_columns(kind=pl.lit(""))
        )
    if verbs.is_empty():
        raise InputError(
            "The graph has no verb that FrameNet lists and that has a concreteness rating."
        )
    rows = (
        top.join(verbs, on="verb")
        .join(graph.table("clusters"), on="cluster")
        .sort("verb", "modality", "rank")
    )
    nouns = col("members").list.head(10).list.join(", ")
    return rows.select(
        "verb",
        "kind",
        "modality",
        "rank",
        "frame",
        "core_elements",
        nouns=nouns,
        judged_role=pl.lit(""),
    )


def score_sheet(path: PathLike) -> pl.DataFrame:
    """Precision and core-role recall at 10 from a filled sheet, by modality and kind of verb."""
    rows = read_columns(path, ["verb", "modality", "core_elements", "judged_role"], ["kind"])
    cells.require(
        rows, str(path), {("judged_role", 'a frame element or "none"'): col("judged_role") != ""}
    )

    def names(column: str) -> pl.Expr:
        cleaned = pl.element().str.strip_chars().str.replace_all(" ", "_")
        return cells.tidy_word(column).str.extract_all(r"[^,;/]+").list.eval(cleaned)

    rows = rows.select(
        *map(cells.tidy_word, ("verb", "modality")),
        kind=cells.tidy_word("kind") if "kind" in rows.columns else pl.lit(""),
        right=~cells.tidy_word("judged_role").is_in(_NO_ROLE),
        cores=names("core_elements"),
        found=names("judged_role").list.set_intersection(names("core_elements")),
    )
    verbs = rows.group_by("modality", "kind", "verb").agg(
        precision=col("right").mean(),
        recall=col("found").explode().drop_nulls().n_unique() / col("cores").first().list.len(),
    )
    groups = pl.concat(
        [verbs.with_columns(kind=pl.lit("all")), verbs.filter(col("kind") != "")]
    ).sort("modality", maintain_order=True)
    found = [
        (f"{name} at 10, judged", *key, *statistics.estimate(group, statistics.mean(column)))
        for name, column in (("precision", "precision"), ("core-role recall", "recall"))
        for key, group in sorted(
            groups.partition_by("modality", "kind", as_dict=True).items(),
            key=lambda item: (item[0][0], item[0][1] != "all", item[0][1]),
        )
    ]
    return pl.DataFrame(
        found, ["measure", "modality", "verbs", "value", "low", "high", "trials"], orient="row"
    )
