"""WordNet 3.0: senses, hypernyms and supersenses. A synset is named like `01323958-v`."""

from functools import cache

import polars as pl

from framekg.lexicon.packaged import scan, table


@cache
def senses(pos: str) -> pl.DataFrame:
    """lemma, synset, sense (from 1), count, and share: a guess at how often that sense is meant."""
    # Most senses were never seen in the tagged corpus; their order still says something.
    weight = pl.col("count") + 1 / pl.col("sense") ** 2
    rows = scan("senses").filter(pos=pos).collect()
    return rows.with_columns(share=weight / weight.sum().over("lemma")).drop("pos")


@cache
def transitive_verbs() -> pl.Series:
    """Verbs that can take an object in most of their uses."""
    synsets = scan("synsets").filter("transitive").select("synset").collect()
    shares = senses("v").join(synsets, on="synset").group_by("lemma").agg(pl.col("share").sum())
    return shares.filter(pl.col("share").round(6) >= 0.6)["lemma"]


@cache
def supersenses(pos: str) -> pl.DataFrame:
    """lemma, and the supersense of its first sense, such as `noun.food`."""
    first = senses(pos).filter(sense=1)
    return first.join(table("synsets"), on="synset", maintain_order="left").select(
        "lemma", "supersense"
    )


def links(*relations: str) -> pl.DataFrame:
    """synset and target, for these relations."""
    return table("links").filter(pl.col("relation").is_in(relations)).select("synset", "target")


def ancestors(synsets: pl.Series) -> pl.DataFrame:
    """synset, ancestor and the fewest steps between them; a synset is its own ancestor."""
    hypernyms = links("hypernym").rename({"synset": "ancestor"})
    level = pl.DataFrame({"synset": synsets.unique()}).with_columns(ancestor="synset")
    levels: list[pl.DataFrame] = []
    while level.height:
        levels.append(level.with_columns(steps=pl.lit(len(levels))))
        level = level.join(hypernyms, on="ancestor").select("synset", ancestor="target").unique()
    steps = pl.concat(levels).group_by("synset", "ancestor").agg(pl.col("steps").min())
    return steps.sort("synset", "ancestor")
