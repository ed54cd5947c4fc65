"""Counts to clusters and associations, by the default method or the paper's."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from framekg.counting import totals
from framekg.errors import InputError, require_at_least, require_choice
from framekg.induction import association, clustering, space, spectral
from framekg.induction.evidence import (
    by_frequency,
    commonest_nouns,
    in_modality,
    least_evidence,
    misspelt,
    modalities,
)
from framekg.induction.roles import Roles, split_by_slot
from framekg.progress import Progress

METHODS = ("default", "paper")
MAX_NOUNS = {"default": 200_000, "paper": 25_000}
MAX_CLUSTERS = 5_000
PAPER_NOUNS, PAPER_CLUSTERS = 2_000, 200
CORE_NOUNS, CLUSTERS = 2_000, 248
FEWEST_NOUNS = 5
ENOUGH_PAIRS = 300  # a noun with fewer is topped up to this many from the English counts
_THIN_BELOW = 20
_ASSOCIATIONS_AT_ONCE = 200_000  # bounds the memory that roles take
_ATTESTED, _BORROWED, _THIN, _UNCOVERED = range(4)


@dataclass(frozen=True, kw_only=True)
class Settings:
    method: str = "default"
    nouns: int | None = None
    clusters: int | None = None
    top: int = 10
    seed: int = 0
    background: bool = True

    def __post_init__(self) -> None:
        require_choice("method", self.method, METHODS)
        for name, least in (("nouns", 2), ("clusters", 1), ("top", 1), ("seed", 0)):
            require_at_least(name, getattr(self, name), least)
        for name, most in (
            ("nouns", MAX_NOUNS[self.method]),
            ("clusters", MAX_CLUSTERS),
            ("seed", 2**32 - 1),
        ):
            if (getattr(self, name) or 0) > most:
                raise InputError(f"{name} can be at most {most:,}; got {getattr(self, name):,}.")


class Clustered(NamedTuple):
    pairs: pl.DataFrame  # the counts, each with its `cluster`; null for a noun left out
    vectors: pl.DataFrame  # noun and vector; empty under the paper's method
    borrowed: bool = False  # whether the English counts helped
    # noun and cluster of the English nouns that the corpus lacks, which help to name its clusters
    companions: pl.DataFrame = pl.DataFrame(schema={"noun": pl.String, "cluster": pl.Int64})


def _require_enough(nouns: int, clusters: int | None) -> None:
    if clusters is not None and clusters > nouns:
        raise InputError(
            f"{clusters} clusters cannot be made from {nouns} nouns. Lower --clusters, or add text."
        )
    if nouns < (FEWEST_NOUNS if clusters is None else 2):
        raise InputError(
            f"Too few nouns to cluster: the input has {nouns} with a verb, and {FEWEST_NOUNS} "
            "are needed. Add more text."
        )


def with_clusters(
    counts: pl.DataFrame, nouns: pl.Series, labels: clustering.Labels
) -> pl.DataFrame:
    members = pl.DataFrame({"noun": nouns, "cluster": labels})
    found = counts.select("noun").join(members, on="noun", how="left", maintain_order="left")
    return counts.with_columns(found["cluster"])


def _paper(counts: pl.DataFrame, settings: Settings) -> Clustered:
    text = counts.filter(modality="text")
    rows = (text if text.height else counts).with_columns(evidence="count")
    nouns = by_frequency(rows, "noun")["noun"].head(settings.nouns or PAPER_NOUNS)
    _require_enough(len(nouns), settings.clusters)
    clusters = settings.clusters or int(np.clip(len(nouns) // 10, 2, PAPER_CLUSTERS))
    features = space.contexts(rows, "noun", nouns, ["verb", "slot"])
    labels = spectral.mncut(features, clusters=clusters, seed=settings.seed)
    no_vectors = pl.DataFrame(schema={"noun": pl.String, "vector": pl.Array(pl.Int8, 1)})
    return Clustered(with_clusters(counts, nouns, labels), no_vectors)


def _borrow(own: pl.DataFrame, *, fill_core: bool) -> pl.DataFrame:
    """English pairs for the nouns that have few, and for common nouns to cluster them among."""
    english = by_frequency(totals.english().select("noun", "count").collect(), "noun")
    nouns = english.with_row_index("rank").join(own, on="noun", how="left", suffix="_own")
    well_attested = own.filter(pl.col("count") >= _THIN_BELOW).height
    wanted = pl.col("count_own").is_not_null()
    wanted |= (pl.col("rank") < CORE_NOUNS) & (fill_core and well_attested < CORE_NOUNS)
    scale = (ENOUGH_PAIRS - pl.col("count_own").fill_null(0)) / pl.col("count")
    scales = nouns.filter(wanted, scale > 0).select("noun", scale=scale.clip(upper_bound=1))
    rows = totals.english().join(scales.lazy(), on="noun", maintain_order="left")
    return rows.with_columns(evidence=space.EVIDENCE * pl.col("scale")).drop("scale").collect()


def _in_order(
    rows: pl.DataFrame, known: pl.DataFrame, covered: int, own: pl.Series
) -> pl.DataFrame:
    """Each noun with its `tier`, in the order in which they have a say in forming the clusters."""
    ranks = known.select("noun").with_row_index("rank")
    nouns = by_frequency(rows, "noun").join(ranks, on="noun", how="left", maintain_order="left")
    is_covered, is_own = pl.col("rank") < covered, pl.col("noun").is_in(own.implode())
    tier = (
        pl.when(is_covered)
        .then(pl.when(pl.col("count") >= _THIN_BELOW).then(_ATTESTED).otherwise(_THIN))
        .otherwise(pl.when(is_own).then(_UNCOVERED).otherwise(_BORROWED))
    )
    nouns = nouns.filter(pl.col("rank").is_not_null() | ~is_own).with_columns(tier=tier)
    return nouns.sort("tier", "rank", maintain_order=True)


def _default(counts: pl.DataFrame, settings: Settings) -> Clustered:
    own, least = by_frequency(counts, "noun"), least_evidence(counts)
    candidates = own.head(MAX_NOUNS["default"])
    covered = candidates.head(settings.nouns or candidates.filter(pl.col("count") >= least).height)
    _require_enough(covered.height, settings.clusters)
    # Rarer nouns get a vector too, for `score`, though no place in the graph.
    known = own.head(max(covered.height, candidates.filter(pl.col("count") >= least / 5).height))
    rows = counts.with_columns(evidence=space.EVIDENCE)
    if settings.background:
        rows = pl.concat([rows, _borrow(known, fill_core=settings.clusters is None)])

    order = _in_order(rows, known, covered.height, own["noun"])
    nouns = order["noun"]
    vectors = space.noun_vectors(rows, nouns, seed=settings.seed)
    placed = order.filter(pl.col("tier") != _UNCOVERED).height
    core = min(placed, max(CORE_NOUNS, 4 * (settings.clusters or 0)))
    clusters = settings.clusters or int(np.clip(core // 8, 2, CLUSTERS))
    main = clustering.ward(vectors[:placed], core=core, clusters=clusters)

    centres = clustering.centroids(vectors[:core], main[:core])
    labels = clustering.assign_senses(rows, nouns[:placed], vectors[:placed], main, centres)
    stored = pl.DataFrame({"noun": nouns, "vector": np.rint(vectors * 127).astype(np.int8)})
    return Clustered(
        counts.with_columns(cluster=pl.Series(labels[: counts.height]).replace(-1, None)),
        stored.filter(order["tier"] != _BORROWED).sort("noun"),
        rows.height > counts.height,
        pl.DataFrame({"noun": nouns[:placed], "cluster": main}).filter(
            order["tier"][:placed] == _BORROWED
        ),
    )


def cluster(counts: pl.DataFrame, settings: Settings) -> Clustered:
    """Give each pair its noun's cluster. A cluster is named by a hash of its members."""
    found = (_paper if settings.method == "paper" else _default)(counts, settings)
    members = found.pairs.select("cluster", "noun").unique().drop_nulls().sort("cluster", "noun")
    digests: dict[int, str] = {}
    for number, nouns in members.group_by("cluster", maintain_order=True).agg("noun").iter_rows():
        digest = hashlib.sha256("\n".join(nouns).encode()).hexdigest()
        while digest[:6] in digests.values():
            digest = hashlib.sha256(digest.encode()).hexdigest()
        digests[number] = digest[:6]
    names = pl.col("cluster").replace_strict(digests, default=None, return_dtype=pl.String)
    companions = found.companions.with_columns(names).drop_nulls()
    return found._replace(pairs=found.pairs.with_columns(names), companions=companions)


def memberships(pairs: pl.DataFrame) -> pl.DataFrame:
    """noun, cluster, count, and weight: the share of the noun's pairs that fall in the cluster."""
    rows = pairs.group_by("noun", "cluster").agg(pl.col("count").sum()).drop_nulls()
    rows = rows.with_columns(weight=pl.col("count") / pl.col("count").sum().over("noun"))
    return rows.sort("noun", "count", "cluster", descending=[False, True, False])


def associate(pairs: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """Every association of every verb with enough evidence; those in the graph are `published`."""
    clustered, paper = pairs.lazy().drop_nulls("cluster"), settings.method == "paper"
    verbs = by_frequency(pairs, "verb").filter(pl.col("count") >= least_evidence(pairs))["verb"]
    verbs = verbs if paper else verbs.filter(~verbs.is_in(misspelt(by_frequency(pairs, "verb"))))
    parts = []
    for modality in modalities(pairs):
        evidence = commonest_nouns(
            in_modality(clustered, modality, settings.method), ["verb", "cluster"]
        )
        weighted = association.resnik(evidence).filter(pl.col("verb").is_in(verbs.implode()))
        ranked = association.ranked(weighted, attested_first=not paper)
        parts.append(ranked.with_columns(modality=pl.lit(modality)))
    # A negative weight says that the verb avoids the cluster; the paper lists it all the same.
    published = (pl.col("rank") <= settings.top) & ((pl.col("weight") >= 0) | paper)
    columns = ["verb", "modality", "cluster", "weight", "rank", "count", "sps", "nouns"]
    return pl.concat(parts).select(*columns, published=published).sort("verb", "modality", "rank")


@dataclass(frozen=True)
class Induced:
    """All that comes from counts alone."""

    method: str
    clustered: Clustered
    memberships: pl.DataFrame
    associations: pl.DataFrame
    modality: str  # the one that has all the evidence

    def weighed(self) -> pl.DataFrame:
        """The pairs, in order, with their `evidence`."""
        return in_modality(self.clustered.pairs, self.modality, self.method)

    def roles(self) -> Iterator[Roles]:
        for some in self.associations.iter_slices(_ASSOCIATIONS_AT_ONCE):
            yield split_by_slot(self.clustered.pairs, some, self.method)

    def words(self, kind: str) -> pl.DataFrame:
        return by_frequency(self.clustered.pairs, kind)


def induce(counts: pl.DataFrame, settings: Settings, progress: Progress) -> Induced:
    progress("Clustering nouns", 0.05)
    pairs = (clustered := cluster(counts, settings)).pairs
    progress("Weighing associations", 0.3)
    associations = associate(pairs, settings)
    if associations.is_empty():
        raise InputError("No verb has enough pairs with the clustered nouns. Add more text.")
    return Induced(
        settings.method, clustered, memberships(pairs), associations, modalities(pairs)[-1]
    )
