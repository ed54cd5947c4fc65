"""WordNet synsets for words and clusters, and from those the clusters' names."""

import numpy as np
import polars as pl

from framekg.lexicon import vectors, wordnet
from framekg.lexicon.packaged import table

_MEMBERS_ASKED, _MEMBERS_IN_LABEL = 30, 3
# True of nearly anything, and so no name.
_VAGUE = [
    *("entity", "physical_entity", "abstraction", "object", "whole", "psychological_feature"),
    *("living_thing", "organism", "causal_agent", "thing", "matter", "relation"),
]
_BROAD_BUT_TELLING = [
    "person",
    "animal",
    "plant",
    "food",
    "substance",
    "location",
    "body part",
    "disease",
]


def _nameable(synsets: pl.Series) -> pl.DataFrame:
    """ancestor, name, generality and merit: a good name is specific, and an everyday word for
    just that sense. Both are judged on WordNet, so that a small corpus gets the same names."""
    wanted = table("synsets").filter(
        pl.col("synset").is_in(synsets.implode()), ~pl.col("name").is_in(_VAGUE)
    )
    words = wordnet.senses("n").join(wanted["synset", "hyponyms"], on="synset")
    everyday = (pl.col("count").clip(upper_bound=15) + 0.5) * pl.col("share").sqrt()
    words = words.with_columns(
        everyday=everyday * pl.when(pl.col("lemma").str.contains(" ")).then(0.5).otherwise(1)
    )
    best = words.sort(-pl.col("everyday"), -pl.col("count"), "lemma").unique(
        "synset", keep="first", maintain_order=True
    )
    merit = (100_000 / (pl.col("hyponyms") + 20)).log() * pl.col("everyday") ** 0.12
    return best.select(ancestor="synset", name="lemma", generality="hyponyms", merit=merit)


def _covering(members: pl.DataFrame) -> pl.DataFrame:
    """cluster, noun, synset, ancestor and likelihood: the hypernyms above each member's senses."""
    senses = members.join(wordnet.senses("n"), left_on="noun", right_on="lemma")
    above = senses.join(wordnet.ancestors(senses["synset"]), on="synset")
    return above.with_columns(
        likelihood=(pl.col("share") / pl.col("share").max().over("noun")) ** 0.2
    )


def _most_typical(clusters: list[list[str]]) -> list[str]:
    """Of each cluster's commonest nouns, the two nearest in meaning to the others: one alone would
    read as a claim that the others are kinds of it."""
    meanings = vectors.nouns(nouns := sorted({noun for members in clusters for noun in members}))
    row, found = {noun: at for at, noun in enumerate(nouns)}, []
    for members in clusters:
        own = meanings[[row[noun] for noun in members]]
        nearness = own @ own.mean(axis=0) - 0.025 * np.arange(len(members))
        found.append(
            "/".join(members[at] for at in sorted(np.argsort(-nearness, kind="stable")[:2]))
        )
    return found


def name_clusters(
    memberships: pl.DataFrame, companions: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The clusters (name, label, synset, members), and each noun's synset.

    A cluster's synset is the hypernym that covers most of its members and least of other nouns.
    Its `companions` have a smaller say, and keep two or three members from naming it too narrowly.
    """
    own = memberships.sort("count", "noun", descending=[True, False]).select(
        "cluster", "noun", "weight"
    )
    members = pl.concat([own, companions.with_columns(weight=0.6)], how="diagonal")
    members = members.with_columns(place=pl.int_range(pl.len()).over("cluster"))
    members = members.with_columns(vote=pl.col("weight") / (pl.col("place") + 4))
    covering = _covering(members)
    asked = pl.col("place") < _MEMBERS_ASKED
    votes = members.filter(asked).group_by("cluster").agg(votes=pl.col("vote").sum())
    of_noun = covering.group_by("cluster", "noun", "place", "vote", "ancestor").agg(
        pl.col("likelihood").max()
    )
    general = _nameable(of_noun["ancestor"])
    covered = (
        of_noun.filter(asked)
        .group_by("cluster", "ancestor")
        .agg(covered=(pl.col("vote") * pl.col("likelihood")).sum())
    )
    fit = (pl.col("covered") / pl.col("votes")) ** 1.5 * pl.col("merit")
    fit *= 1 + 0.25 * pl.col("place").is_not_null()  # the cluster's own word for its kind
    # "Attribute" or "artifact" says less of a cluster than its typical members do.
    telling = (pl.col("generality") < 900) | pl.col("name").is_in(_BROAD_BUT_TELLING)
    telling &= pl.col("covered") / pl.col("votes") >= 0.4
    best = (
        covered.join(votes, on="cluster")
        .join(general, on="ancestor")
        .join(
            members.filter(pl.col("place") < 10).select("cluster", "place", name="noun"),
            on=["cluster", "name"],
            how="left",
        )
        .sort(-fit.round(6), "generality", "ancestor")
        .unique("cluster", keep="first", maintain_order=True)
        .select("cluster", name=pl.when(telling).then("name"), synset="ancestor")
    )
    clusters = own.group_by("cluster").agg(members="noun").join(best, on="cluster", how="left")
    typical = _most_typical(clusters["members"].list.head(_MEMBERS_ASKED // 2).to_list())
    clusters = clusters.with_columns(pl.col("name").fill_null(pl.Series(typical)))
    first = pl.col("members").list.head(_MEMBERS_IN_LABEL).list.join(", ")
    clusters = clusters.select(
        "cluster", "name", pl.format("{}: {}", "name", first).alias("label"), "synset", "members"
    )

    # A noun means its likeliest sense under its main cluster's synset, or else its first.
    main = memberships.unique("noun", keep="first", maintain_order=True)["noun", "cluster"]
    senses = covering.join(main, on=["noun", "cluster"]).join(
        best["cluster", "synset"], on="cluster", how="left", suffix="_of_cluster"
    )
    under = (pl.col("ancestor") == pl.col("synset_of_cluster")).fill_null(False) & (
        pl.col("likelihood") > 0.5
    )
    chosen = senses.sort(~under, "sense").unique("noun", keep="first", maintain_order=True)
    return clusters.sort("cluster"), main.join(
        chosen["noun", "synset"], on="noun", how="left"
    ).sort("noun")


def verb_synsets(verbs: pl.DataFrame) -> pl.DataFrame:
    """Add `synsets`: up to three senses that are common for each verb."""
    senses = wordnet.senses("v").filter(
        (pl.col("sense") == 1) | ((pl.col("sense") <= 3) & (pl.col("share") >= 0.15))
    )
    listed = senses.group_by(verb="lemma").agg(synsets=pl.col("synset").sort_by("sense"))
    return verbs.join(listed, on="verb", how="left", maintain_order="left")
