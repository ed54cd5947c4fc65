"""WordNet synsets for words and clusters, and from those the clusters' names."""

import polars as pl

from framekg.lexicon import wordnet
from framekg.lexicon.tables import table

_MEMBERS_ASKED, _MEMBERS_IN_LABEL = 30, 3
# True of nearly anything, and so no name.
_VAGUE = [
    *("entity", "physical_entity", "abstraction", "object", "whole", "psychological_feature"),
    *("living_thing", "organism", "causal_agent", "thing", "matter", "relation"),
]


def _covering(members: pl.DataFrame) -> pl.DataFrame:
    """cluster, noun, synset, ancestor and likelihood: the hypernyms above each member's senses."""
    senses = members.join(wordnet.senses("n"), left_on="noun", right_on="lemma")
    above = senses.join(wordnet.ancestors(senses["synset"]), on="synset")
    return above.with_columns(likelihood=(pl.col("share") / pl.col("share").max().over("noun")) ** 0.3)


def name_clusters(memberships: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The clusters (name, label, synset, members), and each noun's synset.

    A cluster's synset is the hypernym that covers most of its members and least of other nouns.
    """
    members = memberships.sort("count", "noun", descending=[True, False]).select(
        "cluster", "noun", "weight", place=pl.int_range(pl.len()).over("cluster")
    )
    members = members.with_columns(vote=pl.col("weight") / (pl.col("place") + 4))
    covering = _covering(members)
    asked = pl.col("place") < _MEMBERS_ASKED
    votes = members.filter(asked).group_by("cluster").agg(votes=pl.col("vote").sum())
    of_noun = covering.group_by("cluster", "noun", "place", "vote", "ancestor").agg(pl.col("likelihood").max())
    # Generality is judged on all of WordNet, so that a small corpus gets the same names.
    general = table("synsets").select("name", ancestor="synset", generality="hyponyms")
    covered = of_noun.filter(asked).group_by("cluster", "ancestor").agg(
        covered=(pl.col("vote") * pl.col("likelihood")).sum()
    )
    fit = (pl.col("covered") / pl.col("votes")) ** 1.3 * (100_000 / (pl.col("generality") + 20)).log()
    best = (
        covered.join(votes, on="cluster")
        .join(general, on="ancestor")
        .filter(~pl.col("name").is_in(_VAGUE))
        .sort(-fit.round(6), "generality", "ancestor")
        .unique("cluster", keep="first", maintain_order=True)
        .select("cluster", pl.col("name").str.replace_all("_", " "), synset="ancestor")
    )
    clusters = members.group_by("cluster").agg(members="noun").join(best, on="cluster", how="left")
    clusters = clusters.with_columns(pl.col("name").fill_null(pl.col("members").list.first()))
    first = pl.col("members").list.head(_MEMBERS_IN_LABEL).list.join(", ")
    clusters = clusters.select("cluster", "name", pl.format("{}: {}", "name", first).alias("label"), "synset", "members")

    # A noun means its likeliest sense under its main cluster's synset, or else its first.
    main = memberships.unique("noun", keep="first", maintain_order=True)["noun", "cluster"]
    senses = covering.join(main, on=["noun", "cluster"]).join(best["cluster", "synset"], on="cluster", how="left", suffix="_of_cluster")
    under = (pl.col("ancestor") == pl.col("synset_of_cluster")).fill_null(False) & (pl.col("likelihood") > 0.35)
    chosen = senses.sort(~under, "sense").unique("noun", keep="first", maintain_order=True)
    return clusters.sort("cluster"), main.join(chosen["noun", "synset"], on="noun", how="left").sort("noun")


def verb_synsets(verbs: pl.DataFrame) -> pl.DataFrame:
    """Add `synsets`: up to three senses that are common for each verb."""
    senses = wordnet.senses("v").filter((pl.col("sense") == 1) | ((pl.col("sense") <= 3) & (pl.col("share") >= 0.15)))
    listed = senses.group_by(verb="lemma").agg(synsets=pl.col("synset").sort_by("sense"))
    return verbs.join(listed, on="verb", how="left", maintain_order="left")
