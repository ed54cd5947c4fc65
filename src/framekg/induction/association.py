"""Resnik's (1993) selectional preference strength and selectional association."""

import numpy as np
import polars as pl

WELL_ATTESTED = 3


def resnik(evidence: pl.DataFrame) -> pl.DataFrame:
    """Add `sps` and `weight` to a table with a row for each `verb` and `cluster`, and `evidence`.

    SPS(v) = Σ_c p(c|v) log(p(c|v) / p(c)), and the weight Ass(v, c) is that sum's term for c,
    divided by SPS(v). A verb whose SPS is 0 prefers nothing, and its weights are 0.

    >>> rows = {"verb": ["eat", "eat", "see", "see"], "cluster": ["food", "tool"] * 2}
    >>> resnik(pl.DataFrame({**rows, "evidence": [3, 1, 1, 3]}))["weight"].round(3).to_list()
    [2.325, -1.325, -1.325, 2.325]
    """
    rows = evidence.sort("verb", "cluster")  # a fixed order of addition gives the same bytes
    verb, cluster = (rows[name].rank("dense").to_numpy() - 1 for name in ("verb", "cluster"))
    amount = rows["evidence"].cast(pl.Float64).to_numpy()
    given_verb = amount / np.bincount(verb, amount)[verb]
    terms = given_verb * np.log(given_verb * amount.sum() / np.bincount(cluster, amount)[cluster])
    strength = np.bincount(verb, terms)[verb]
    strength[strength < 1e-12] = 0
    weight = np.divide(terms, strength, out=np.zeros_like(terms), where=strength > 0)
    return rows.with_columns(sps=pl.Series(strength), weight=pl.Series(weight))


def ranked(associations: pl.DataFrame, *, attested_first: bool) -> pl.DataFrame:
    """Add each verb's `rank`, by weight. `attested_first` puts what was seen once or twice
    after the verb's well-attested positive associations."""
    attested = (pl.col("count") >= WELL_ATTESTED) & (pl.col("weight") > 0)
    keys = [
        pl.col("verb"),
        ~attested | (not attested_first),
        -pl.col("weight").round(12),
        -pl.col("count"),
    ]
    rank = pl.int_range(1, pl.len() + 1).over("verb")
    return associations.sort(*keys, "cluster").with_columns(rank=rank)
