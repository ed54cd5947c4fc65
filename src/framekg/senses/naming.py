"""Sorting a verb's pairs among its frames, and naming their roles. `score` and the graph both
come from `Namer`."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from framekg.labelling import pair_features, pair_network
from framekg.labelling.pair_model import Aligner
from framekg.labelling.pair_network import Described
from framekg.labelling.pair_roles import RoleModel
from framekg.lexicon.framenet import element_ranges
from framekg.lexicon.packaged import table
from framekg.numerics import Floats, matrix, positions

NAMED_FROM = 0.4  # a role whose name is less likely stays unnamed
_STRAY = 0.15  # the share of any frame's pairs that could be any verb's: adjuncts, misparses
_PRIOR_PAIRS, _MOST_PAIRS = 200, 300  # pairs are not independent, so many count as this many
Rows = NDArray[np.intp]


def rows_by(groups: pl.DataFrame) -> Iterator[tuple[Any, Rows]]:
    grouped = groups.with_row_index("row").group_by(groups.columns, maintain_order=True).agg("row")
    ends = grouped["row"].list.len().cum_sum().to_numpy()
    rows = np.split(grouped["row"].explode().to_numpy().astype(np.intp), ends)
    return zip(grouped.drop("row").iter_rows(), rows, strict=False)


class Namer:
    """Probabilities of frames and elements for rows of verb, slot, preposition and noun."""

    def __init__(
        self, model: RoleModel, verbs: Described, pairs: pl.DataFrame, memberships: pl.DataFrame
    ) -> None:
        self._model, self._ranges = model, element_ranges()
        self._numbers = {frame: number for number, frame in enumerate(self._ranges)}
        slot = pairs.select(pair_features.SLOT.cast(pl.Categorical)).to_series()
        slots = slot.unique().cast(pl.String).sort()
        nouns = pl.concat([pairs["noun"].unique(), memberships["noun"]]).unique().sort()
        self._verbs = dict(zip(verbs.words, model.embed(verbs), strict=True))
        self._slots = model.embed(pair_network.slots(slots.to_list()))
        self._nouns = model.embed(pair_network.nouns(nouns.to_list()))
        # A domain's own noun is taken to be like the known nouns of its cluster.
        known = np.asarray(self._nouns.any(axis=1))
        member = matrix(
            memberships["noun", "cluster", "weight"], nouns, memberships["cluster"].unique().sort()
        )
        typical = member.T @ self._nouns / np.maximum(member.T @ known, 1)[:, None]
        self._nouns[~known] = np.asarray(member[np.flatnonzero(~known)] @ typical)
        self._slot, self._noun = positions(slot, slots), positions(pairs["noun"], nouns)
        own = pairs["verb"].is_in(verbs.words).to_numpy()
        distinct, at = np.unique(
            self._slot[own] * len(nouns) + self._noun[own], return_inverse=True
        )
        offsets = [
            self._model.offsets(self._slots[part // len(nouns)] + self._nouns[part % len(nouns)])
            for part in np.array_split(distinct, len(distinct) // 2048 + 1)
        ]
        self._offset = np.zeros(pairs.height, np.float32)
        self._offset[own] = np.concatenate(offsets)[at]

    def fillers(self, rows: Rows) -> Floats:
        return self._slots[self._slot[rows]] + self._nouns[self._noun[rows]]

    def fit(self, frames: list[str], rows: Rows) -> Floats:
        """(rows, frames + 1): how much likelier each frame makes a filler. The last column is for
        a use that fits none of them, as a metaphor or a sense that FrameNet lacks."""
        numbers = [self._numbers[frame] for frame in frames]
        ratios = self._model.fit_of(numbers, self.fillers(rows), self._offset[rows])
        return np.asarray(_STRAY + (1 - _STRAY) * np.exp(np.pad(ratios, ((0, 0), (0, 1)))))

    def elements(self, verb: str, frame: str, fillers: Floats) -> Floats:
        return self._model.elements(frame, fillers, self._verbs[verb])

    def joint(self, verb: str, shares: dict[str, float], rows: Rows) -> tuple[Floats, Rows]:
        """(rows, elements of all the frames): P(frame, element); and those elements' rows."""
        frames = list(shares)
        prior = np.array([*shares.values(), max(1 - sum(shares.values()), 0)], np.float32)
        posterior = self.fit(frames, rows) * prior
        posterior /= posterior.sum(axis=1, keepdims=True)
        fillers = self.fillers(rows)
        parts = [
            posterior[:, [at]] * self.elements(verb, frame, fillers)
            for at, frame in enumerate(frames)
        ]
        return np.hstack(parts), np.concatenate([self._ranges[frame] for frame in frames])


Namers = Mapping[str, Namer]  # by verb


def namers_of(
    aligner: Aligner, pairs: pl.DataFrame, memberships: pl.DataFrame, corpora: list[pl.LazyFrame]
) -> Namers:
    """A verb's use of its slots is taken from whichever of the `corpora` has most of it."""
    verbs = pairs["verb"].unique().sort().to_list()
    usage = pl.concat(
        pair_features.slot_usage(counts, verbs).with_columns(corpus=number)
        for number, counts in enumerate(corpora)
    ).with_columns(total=pl.col("count").sum().over("verb", "corpus"))
    best = pl.col("corpus").sort_by(-pl.col("total"), "corpus").first().over("verb")
    usage = usage.filter(pl.col("corpus") == best)
    by_model: dict[RoleModel, list[str]] = {}
    for verb in verbs:
        by_model.setdefault(aligner.blind.get(verb, aligner.roles), []).append(verb)
    found: dict[str, Namer] = {}
    for model, own in by_model.items():
        found |= dict.fromkeys(
            own, Namer(model, pair_network.verbs(own, usage), pairs, memberships)
        )
    return found


def align_verbs(namers: Namers, pairs: pl.DataFrame, candidates: pl.DataFrame) -> pl.DataFrame:
    """verb, frame, predicted, confidence, and share: the frame's estimated share of the verb's
    pairs, by expectation maximisation. That share is a listed frame's confidence; a predicted
    frame's is the probability that FrameNet would list it."""
    candidates = candidates.join(pairs.select("verb").unique(), on="verb").sort("verb", "frame")
    own = dict(rows_by(candidates.select("verb")))
    frames, prior = candidates["frame"].to_list(), candidates["prior"].to_numpy()
    evidence, share = np.sqrt(pairs["evidence"].to_numpy(), dtype=np.float32), np.zeros(len(prior))
    for verb, rows in rows_by(pairs.select("verb")):
        if verb in own:
            start = shares = np.append(prior[own[verb]], 1 - prior[own[verb]].sum())
            fit = namers[verb[0]].fit([frames[at] for at in own[verb]], rows)
            weight = evidence[rows] * min(1, _MOST_PAIRS / evidence[rows].sum())
            for _ in range(12):
                expected = shares * ((weight / (fit @ shares)) @ fit) + _PRIOR_PAIRS * start
                shares = expected / expected.sum()
            share[own[verb]] = shares[:-1]
    # A good fit with the corpus cannot make an unlikely prediction a likely one.
    capped = pl.min_horizontal(pl.Series(share), 2 * pl.col("probability"))
    return (
        candidates.with_columns(share=capped.round(4))
        .select(
            "verb",
            "frame",
            "share",
            confidence=pl.coalesce("probability", "share"),
            predicted=pl.col("probability").is_not_null(),
        )
        .sort("verb", "confidence", "frame", descending=[False, True, False])
    )


def _shares(alignments: pl.DataFrame) -> dict[str, dict[str, float]]:
    shares: dict[str, dict[str, float]] = {}
    for verb, frame, share in alignments["verb", "frame", "share"].iter_rows():
        shares.setdefault(verb, {})[frame] = share
    return shares


def _best(joint: Floats, elements: Rows) -> tuple[Rows, Floats, Floats]:
    """For each row: the element, its probability, and that of its name in any of the frames.

    The name is chosen first: a bicycle is surely the Vehicle of *ride*, whichever frame is meant.
    """
    names = _element_names()[elements]
    by_name = joint @ (names[:, None] == names).astype(np.float32)
    best = np.where(by_name >= by_name.max(axis=1, keepdims=True) - 1e-6, joint, -1).argmax(axis=1)
    rows = np.arange(len(joint))
    return elements[best], joint[rows, best], by_name[rows, best]


@cache
def _element_names() -> NDArray[Any]:
    return table("elements")["element"].rank("dense").to_numpy()


def _names(element: NDArray[Any], confidence: NDArray[Any], named: NDArray[Any]) -> pl.DataFrame:
    rows = pl.Series(np.where(named, element, -1)).replace(-1, None)
    elements = table("elements")
    return pl.select(
        frame=elements["frame"].gather(rows),
        element=elements["element"].gather(rows),
        confidence=pl.Series(np.where(named, confidence, np.nan), nan_to_null=True).round(3),
    )


def name_roles(
    namers: Namers, roles: pl.DataFrame, members: "sparse.csr_array[Any]", alignments: pl.DataFrame
) -> pl.DataFrame:
    """Add the `frame`, `element` and `confidence` that a role's pairs give on average."""
    shares = _shares(alignments)
    element, (confidence, support) = np.zeros(roles.height, np.intp), np.zeros((2, roles.height))
    for (verb,), own in rows_by(roles.select("verb")):
        if verb in shares:
            block = members[own[0] : own[-1] + 1]
            rows, columns = np.unique(block.indices, return_inverse=True)
            joint, elements = namers[verb].joint(verb, shares[verb], rows.astype(np.intp))
            mean = (
                sparse.csr_array((block.data, columns, block.indptr), (len(own), len(rows))) @ joint
            )
            element[own], confidence[own], support[own] = _best(mean, elements)
    count = roles["count"].to_numpy()
    attested = count / (count + 0.15)  # a pair seen once may be the parser's mistake
    return roles.hstack(_names(element, confidence * attested, support * attested >= NAMED_FROM))


def name_pairs(namers: Namers, pairs: pl.DataFrame, alignments: pl.DataFrame) -> pl.DataFrame:
    """`frame`, `element` and `confidence` for each pair. Where its `frame` is given, the confidence
    is that of the element within it."""
    shares, ranges = _shares(alignments), element_ranges()
    element, (confidence, support) = np.zeros(pairs.height, np.intp), np.zeros((2, pairs.height))
    for (verb, frame), rows in rows_by(pairs["verb", "frame"]):
        if frame:
            found, elements = (
                namers[verb].elements(verb, frame, namers[verb].fillers(rows)),
                np.array(ranges[frame]),
            )
        elif verb in shares:
            found, elements = namers[verb].joint(verb, shares[verb], rows)
        else:
            continue
        element[rows], confidence[rows], support[rows] = _best(found, elements)
    return _names(element, confidence, (support >= NAMED_FROM) | (pairs["frame"] != "").to_numpy())
