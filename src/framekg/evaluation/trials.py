"""The trials behind each measure: a table with a row for each thing that is judged."""

import numpy as np
import polars as pl
from polars import col

from framekg.induction.evidence import by_frequency
from framekg.lexicon import framenet, wordnet
from framekg.lexicon.packaged import table
from framekg.schema import ROLE_KEYS, Tables

LEAST_PAIRS, NEAR_RANKS, FREQUENT_NOUNS = 20, 25, 2_000
PAIR = ["verb", "slot", "preposition", "noun"]


def fillers(verbs: list[str] | None = None) -> pl.DataFrame:
    """FrameNet's common-noun fillers."""
    return framenet.fillers().filter(
        col("verb").is_in(verbs) if verbs is not None else True, kind="noun"
    )


def main_clusters(tables: Tables) -> pl.DataFrame:
    return tables["memberships"].unique("noun", keep="first", maintain_order=True)[
        "noun", "cluster"
    ]


def judged(gold: pl.DataFrame, named: pl.DataFrame) -> pl.DataFrame:
    right = (named["element"] == gold["element"]) & (named["frame"] == gold["frame"])
    return gold.with_columns(right=right.fill_null(False), confidence=named["confidence"])


def named_by_cluster(gold: pl.DataFrame, tables: Tables) -> pl.DataFrame:
    """What the paper's information gives: the element that the noun's cluster fills most in this
    frame among the other verbs; failing that, the frame's commonest or first element."""
    known = (
        fillers()
        .join(gold, on="verb", how="anti")
        .join(main_clusters(tables), on="noun", how="left")
    )
    rows = gold.join(main_clusters(tables), on="noun", how="left")
    for name, keys in (("by_cluster", ["frame", "cluster"]), ("by_frame", ["frame"])):
        totals = (
            known.group_by(*keys, "element").agg(col("count").sum()).sort(-col("count"), "element")
        )
        rows = rows.join(
            totals.group_by(keys).agg(col("element").first().alias(name)), on=keys, how="left"
        )
    rows = rows.join(table("elements").filter(order=0).select("frame", first="element"), on="frame")
    return rows.with_columns(right=pl.coalesce("by_cluster", "by_frame", "first") == col("element"))


def named_in_graph(gold: pl.DataFrame, tables: Tables, modality: str) -> pl.DataFrame:
    """Each filler with the published role, if any, of its verb, slot and one of its
    noun's clusters.
    It is `covered` if that role names an element of the filler's frame."""
    roles = tables["roles"].filter("published", modality=modality).drop_nulls("element")
    roles = roles.select(*ROLE_KEYS, "confidence", named_frame="frame", named="element")
    rows = gold.with_row_index("filler")
    found = rows.join(tables["memberships"]["noun", "cluster", "weight"], on="noun").join(
        roles, on=["verb", "cluster", "slot", "preposition"]
    )
    found = found.sort(-col("weight"), "cluster").unique(
        "filler", keep="first", maintain_order=True
    )
    rows = rows.join(found["filler", "named_frame", "named", "confidence"], on="filler", how="left")
    covered = (col("named_frame") == col("frame")).fill_null(False)
    return rows.with_columns(covered=covered, right=covered & (col("named") == col("element")))


def predicted_frames(verbs: list[str], tables: Tables) -> tuple[pl.DataFrame, pl.DataFrame]:
    """For the verbs with enough pairs: whether the `first` or `any` predicted frame is right, and
    each prediction with its confidence."""
    eligible = by_frequency(tables["counts"], "verb").filter(
        col("count") >= LEAST_PAIRS, col("verb").is_in(verbs)
    )
    gold = framenet.verb_frames().select("verb", "frame", right=True)
    guesses = tables["alignments"].join(
        eligible["verb"].to_frame(), on="verb", maintain_order="left"
    )
    guesses = guesses.join(
        gold, on=["verb", "frame"], how="left", maintain_order="left"
    ).with_columns(col("right").fill_null(False))
    found = guesses.group_by("verb").agg(first=col("right").first(), any=col("right").head(3).any())
    return eligible.select("verb").join(found, on="verb", how="left").fill_null(False), guesses


def rivals(gold: pl.DataFrame, counts: pl.DataFrame) -> pl.DataFrame:
    """Each distinct filler with a `rival`: a noun of like frequency that FrameNet never shows with
    the verb. A noun outside the corpus is its own rival, and so counts a half."""
    nouns = by_frequency(counts, "noun")["noun"].to_list()
    rank = {noun: place for place, noun in enumerate(nouns)}
    attested, rng = set(gold["verb", "noun"].iter_rows()), np.random.default_rng(0)

    def rival(verb: str, noun: str) -> str:
        near = (
            nouns[max(rank[noun] - NEAR_RANKS, 0) : rank[noun] + NEAR_RANKS + 1]
            if noun in rank
            else []
        )
        free = [other for other in near if (verb, other) not in attested] or [noun]
        return str(free[rng.integers(len(free))])

    distinct = gold.select(PAIR).unique().sort(PAIR)
    return distinct.with_columns(
        rival=pl.Series(
            [rival(*row) for row in distinct["verb", "noun"].iter_rows()], dtype=pl.String
        )
    )


def wins(contests: pl.DataFrame, own: pl.Series, rival: pl.Series) -> pl.DataFrame:
    return contests.with_columns(right=((own - rival).sign() / 2 + 0.5).fill_null(0.5))


def purity(tables: Tables) -> pl.DataFrame:
    """For each cluster: the `count` of its frequent nouns, and the share that are `right`, being
    of its commonest supersense. A frequent noun in no cluster, or not in WordNet, is wrong."""
    frequent = (
        by_frequency(tables["counts"], "noun")
        .head(FREQUENT_NOUNS)
        .join(main_clusters(tables), on="noun", how="left")
    )
    nouns = frequent.join(wordnet.supersenses("n"), left_on="noun", right_on="lemma", how="left")
    commonest = col("supersense").drop_nulls().unique_counts().max().fill_null(0)
    clusters = nouns.group_by("cluster").agg(count=pl.len(), right=commonest / pl.len())
    return clusters.with_columns(right=col("right") * col("cluster").is_not_null())


def at_ten(tables: Tables, modality: str, verbs: pl.Series) -> pl.DataFrame:
    """The automatic stand-in for the paper's judges, for each verb.

    One of a verb's ten clusters is right if one of its ten commonest nouns is an annotated filler
    of the verb. `recall` is the share of the verb's annotated core elements that those fill, and
    `setting` whether they fill a Place, Time or Instrument.
    """
    gold = fillers(verbs.to_list()).join(
        table("elements")["frame", "element", "core_type"], on=["frame", "element"]
    )
    is_core, element = col("core_type") == "Core", pl.struct("frame", "element")
    members = (
        tables["memberships"]
        .sort("count", "noun", descending=[True, False])
        .group_by("cluster")
        .head(10)
    )
    top = (
        tables["associations"]
        .filter(col("rank") <= 10, modality=modality)
        .join(verbs.to_frame(), on="verb")
    )
    hits = (
        top["verb", "cluster"]
        .join(members["cluster", "noun"], on="cluster")
        .join(gold, on=["verb", "noun"])
    )
    found = hits.group_by("verb").agg(
        right=col("cluster").n_unique(),
        cores=element.filter(is_core).n_unique(),
        setting=col("element").is_in(["Place", "Time", "Instrument"]).any(),
    )
    rows = (
        gold.group_by("verb")
        .agg(all_cores=element.filter(is_core).n_unique())
        .filter(col("all_cores") > 0)
    )
    rows = rows.join(top.group_by("verb").len("listed"), on="verb").join(
        found, on="verb", how="left"
    )
    return rows.select(
        "verb",
        precision=col("right").fill_null(0) / col("listed"),
        recall=col("cores").fill_null(0) / col("all_cores"),
        setting=col("setting").fill_null(False),
    )


def setting_roles(tables: Tables, modality: str, verbs: pl.Series) -> pl.DataFrame:
    """For each verb, how many of its published associations have a role named Place,
    Time or Instrument."""
    roles = tables["roles"].filter(
        "published", col("element").is_in(["Place", "Time", "Instrument"]), modality=modality
    )
    found = roles.group_by("verb").agg(roles=col("cluster").n_unique().cast(pl.Int64))
    return verbs.to_frame().join(found, on="verb", how="left").fill_null(0)
