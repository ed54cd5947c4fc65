"""The roles that verbs share, and the verbs that are most alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import polars as pl
from polars import col

from framekg.analytics.role_matrix import MEASURES, RoleMatrix, against_all, all_pairs
from framekg.errors import InputError, UnknownWordError, require_at_least, require_choice
from framekg.store.graph import Graph

ROLE_KINDS = ("cluster", "element")
_SHARED_SHOWN = 3


def role_weights(
    graph: Graph,
    by: str,
    modality: str | None,
    top: int | None = None,
    verbs: Sequence[str] | None = None,
) -> pl.DataFrame:
    """verb, role and weight, for every positive association (of rank `top` or better).

    By element, an association's weight is divided among its named roles by their counts, and
    elements are matched by name, so that the Goods of *buy* are the Goods of *sell*.
    """
    require_choice("by", by, ROLE_KINDS)
    require_at_least("top", top, 1)
    wanted = (col("modality") == graph.modality(modality)) & (
        col("verb").is_in(verbs) if verbs else True
    )
    weights = graph.scan("associations").filter(
        wanted, col("weight") > 0, col("rank") <= top if top else True
    )
    if by == "cluster":
        return weights.select("verb", "weight", role="cluster").collect()
    roles = (
        graph.scan("roles")
        .filter(wanted)
        .drop_nulls("element")
        .join(weights, on=["verb", "cluster"], suffix="_all")
    )
    share = col("weight") * col("count") / col("count_all")
    return roles.group_by("verb", role="element").agg(weight=share.sum().round(12)).collect()


def _labels(graph: Graph, by: str, column: str) -> dict[str, str]:
    return dict(graph.table("clusters")["cluster", column].iter_rows()) if by == "cluster" else {}


def _row(matrix: RoleMatrix, verb: str, modality: str) -> int:
    if (row := matrix.verbs.index_of(verb)) is None:
        raise UnknownWordError(
            f"{verb!r} has no such roles in the {modality} modality. Try another."
        )
    return row


@dataclass(frozen=True)
class Overlap:
    """`roles` has a row for each role and verb that has it, shared roles first; `scores` has the
    three measures for each pair of verbs."""

    verbs: list[str]
    roles: pl.DataFrame  # role, label, shared, verb, weight
    scores: pl.DataFrame  # verb, other, jaccard, weighted_jaccard, cosine

    def side_by_side(self) -> list[tuple[str, list[float | None]]]:
        """Each role's label, and its weight for each verb."""
        groups = self.roles.group_by("role", "label", maintain_order=True).agg("verb", "weight")
        return [
            (label, [dict(zip(verbs, weights, strict=True)).get(verb) for verb in self.verbs])
            for _, label, verbs, weights in groups.iter_rows()
        ]


def overlap(
    graph: Graph,
    *verbs: str,
    by: str = "cluster",
    modality: str | None = None,
    top: int | None = None,
) -> Overlap:
    """The roles that these verbs share, and those that set them apart.

    A verb's roles are its positive associations. For the weights a and b of two verbs, Jaccard is
    |A ∩ B| / |A ∪ B|, weighted Jaccard Σ min(a, b) / Σ max(a, b), and cosine a · b / (‖a‖ ‖b‖).
    """
    lemmas = list(dict.fromkeys(map(graph.lemma, verbs)))
    if len(lemmas) < 2:
        raise InputError("Overlap needs two or more different verbs.")
    cells = role_weights(graph, by, modality, top, lemmas)
    matrix = RoleMatrix.of(cells)
    rows = {verb: _row(matrix, verb, graph.modality(modality)) for verb in lemmas}
    found = {
        verb: [against_all(matrix, row, measure) for measure in MEASURES]
        for verb, row in rows.items()
    }
    scores = [
        (verb, other, *(float(one[rows[other]]) for one in found[verb]))
        for verb, other in combinations(lemmas, 2)
    ]
    shared = pl.len().over("role") == len(lemmas)
    strength = (
        pl.when(shared)
        .then(col("weight").min().over("role"))
        .otherwise(col("weight").max().over("role"))
    )
    roles = cells.sort(~shared, -strength, "role", "verb").select(
        "role",
        col("role").replace(_labels(graph, by, "label")).alias("label"),
        shared.alias("shared"),
        "verb",
        "weight",
    )
    return Overlap(lemmas, roles, pl.DataFrame(scores, ["verb", "other", *MEASURES], orient="row"))


def all_overlaps(
    graph: Graph,
    *,
    measure: str = "jaccard",
    least: float = 0,
    by: str = "cluster",
    modality: str | None = None,
    top: int | None = None,
) -> pl.DataFrame:
    """verb, other and `measure`, for every pair of verbs that share a role and reach `least`."""
    return all_pairs(RoleMatrix.of(role_weights(graph, by, modality, top)), measure, least)


def similar(
    graph: Graph,
    verb: str,
    *,
    limit: int = 10,
    measure: str = "weighted_jaccard",
    by: str = "cluster",
    modality: str | None = None,
) -> pl.DataFrame:
    """The verbs whose roles overlap most with this one's, and the roles that add most to that."""
    require_at_least("limit", limit, 1)
    matrix = RoleMatrix.of(role_weights(graph, by, modality))
    row = _row(matrix, graph.lemma(verb), graph.modality(modality))
    scores = against_all(matrix, row, measure)
    scores[row] = 0
    nearest = np.argsort(-scores, kind="stable")[: min(limit, np.count_nonzero(scores))]
    shared = np.minimum(matrix.dense(nearest), matrix.dense(np.array([row])))
    names = matrix.roles.replace(_labels(graph, by, "name")).to_list()
    reasons = [
        list(
            dict.fromkeys(
                names[role] for role in np.argsort(-weights, kind="stable") if weights[role]
            )
        )[:_SHARED_SHOWN]
        for weights in shared
    ]
    return pl.DataFrame(
        {
            "verb": matrix.verbs.gather(nearest),
            "similarity": scores[nearest],
            "shared_roles": pl.Series(reasons, dtype=pl.List(pl.String)),
        }
    )
