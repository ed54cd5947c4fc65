"""Frames for verbs that FrameNet lacks.

Many signals say how near a verb is to each of FrameNet's lexical units: WordNet links, VerbNet
classes, word formation, the meaning vectors and the English counts. Boosted trees learn to blend
them on FrameNet's own verbs, each with its own units hidden.
"""

from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier

from framekg.induction import space
from framekg.lexicon import framenet, morphology, vectors, wordnet
from framekg.lexicon.packaged import table
from framekg.lexicon.spelling import respelt
from framekg.numerics import Floats, matrix, positions, unit_rows

CANDIDATES, KEPT = 40, 3
_SUFFIXES = ("", "ing", "ed", "d", "ion", "ation", "ment", "al", "ance", "ence", "er", "ive", "ure")


class _Signals:
    def __init__(self, counts: pl.DataFrame, held_out: Collection[str]) -> None:
        english = counts.with_columns(evidence=space.EVIDENCE)
        totals = english.group_by("verb").agg(pl.col("count").sum()).filter(pl.col("count") >= 5)
        listed = pl.concat(
            [
                wordnet.senses("v")["lemma"],
                table("verbnet")["verb"],
                framenet.verb_frames(held_out)["verb"],
            ]
        )
        listed = listed.filter(respelt(listed) == listed)
        totals = totals.filter(respelt(totals["verb"]) == totals["verb"])
        verbs = totals.join(listed.unique().to_frame("verb"), on="verb", how="full", coalesce=True)
        verbs = verbs.fill_null(0).sort("count", "verb", descending=[True, False])
        self.verbs, self.frequency = verbs["verb"], verbs["count"].to_numpy()
        self.frames = table("frames")["frame"]
        self.synsets = table("synsets").filter(pl.col("synset").str.ends_with("v"))["synset"]

        units = framenet.units(held_out).select("lemma", "pos", "frame").unique().sort(pl.all())
        self.units, others = units.filter(pos="v"), units.filter(pl.col("pos") != "v")
        self.owner = positions(self.units["lemma"], self.verbs)
        self.unit_frames = sparse.eye_array(len(self.frames), format="csr", dtype=np.float32)[
            positions(self.units["frame"], self.frames)
        ]
        senses = wordnet.senses("v").select("lemma", "synset", pl.col("share").sqrt())
        self.senses = matrix(senses, self.verbs, self.synsets)
        self.meanings = vectors.synsets_or_frames(self.synsets.to_list())
        self.names = vectors.synsets_or_frames(self.frames.to_list())
        self.unit_senses = self._senses_of_units()
        self.unit_meanings = unit_rows(self.unit_senses @ self.meanings)
        self.usage = space.verb_vectors(english, self.verbs, seed=0)
        self.near_units = list(self._near_units())
        self.near_frames = list(self._near_frames(others))

    def _senses_of_units(self) -> "sparse.csr_array[Any]":
        """Which of its verb's senses each unit means: those nearest its frame's other verbs."""
        cells = self.senses[self.owner].tocoo()
        frame = self.unit_frames.indices[cells.row]
        shares = prior = cells.data
        for _ in range(2):
            cells.data = shares
            own = unit_rows(np.asarray(cells @ self.meanings))
            rest = (self.unit_frames.T @ own + self.names)[frame] - own[cells.row]
            nearness = np.einsum("cw,cw->c", unit_rows(rest), self.meanings[cells.col])
            odds = np.sqrt(prior) * np.exp(10 * nearness)
            shares = (odds / np.bincount(cells.row, odds)[cells.row]).astype(np.float32)
        return sparse.csr_array((shares, cells.coords), cells.shape)

    def _near_units(self) -> Iterator["sparse.csr_array[Any]"]:
        """(verbs, units) for each kind of link."""
        up, group, entails, antonym = (
            matrix(wordnet.links(name), self.synsets, self.synsets)
            for name in ("hypernym", "group", "entails", "antonym")
        )
        sisters = up @ sparse.diags_array(1 / np.sqrt(up.sum(axis=0) + 1)) @ up.T
        yield self.senses @ self.unit_senses.T
        yield self.senses @ self.senses[self.owner].T
        for link in (up, up.T, up @ up, sisters, group + group.T + entails + entails.T, antonym):
            yield sparse.csr_array(self.senses @ link @ self.unit_senses.T)
        for pattern in ("(.+)", r"^(.+?-[\d.]+)", r"-(\d+)"):  # subclass, class, family
            classes = table("verbnet").with_columns(pl.col("class").str.extract(pattern)).unique()
            classes = classes.with_columns(
                share=1 / pl.len().over("verb").sqrt() / pl.len().over("class") ** 0.25
            )
            member = matrix(classes, self.verbs, classes["class"].unique().sort())
            yield member @ member[self.owner].T
        verb = pl.col("verb")
        for base in (
            verb.str.split(" ").list.first(),
            verb.str.replace(f"^{morphology.PREFIXES}", ""),
        ):
            formed = matrix(self.verbs.to_frame().with_columns(base=base), self.verbs, self.verbs)
            yield sparse.csr_array(formed + formed.T)[:, self.owner]

    def _near_frames(self, others: pl.DataFrame) -> Iterator["sparse.csr_array[Any]"]:
        """(verbs, frames) through FrameNet's nouns and adjectives."""
        senses = pl.concat(wordnet.senses(pos).with_columns(pos=pl.lit(pos)) for pos in "na")
        evoked = others.join(senses, on=["lemma", "pos"]).select(
            "frame", pl.col("share").sqrt(), target="synset"
        )
        derived = wordnet.links("derived").join(evoked, on="target").drop("target")
        yield self.senses @ matrix(derived, self.synsets, self.frames)
        stems = [pl.col("verb"), pl.col("verb").str.strip_suffix("e")]
        for suffixes in (_SUFFIXES[:1], _SUFFIXES[1:]):
            forms = pl.concat(
                self.verbs.to_frame().with_columns(lemma=stem + end)
                for stem in stems
                for end in suffixes
            )
            yield matrix(
                forms.unique().join(others, on="lemma")["verb", "frame"], self.verbs, self.frames
            )

    def describe(self, rows: np.typing.NDArray[np.int64]) -> tuple[Floats, Any]:
        """(verbs, CANDIDATES, signals) and the candidates' frame numbers."""
        foreign = (self.owner != rows[:, None]).astype(np.float32)

        def by_frame(nearness: Any) -> Floats:
            return np.asarray((nearness * foreign) @ self.unit_frames, np.float32)

        senses = self.senses[rows]
        used = np.unique(senses.indices)
        mix = (senses.power(2))[:, used]
        meaning = self.meanings[used] @ self.unit_meanings.T
        usage = self.usage[rows] @ self.usage[self.owner].T
        size = by_frame(np.float32(1))
        signals = [by_frame(near[rows].toarray()) for near in self.near_units]
        signals += [near[rows].toarray() for near in self.near_frames]
        signals += [by_frame(mix @ np.exp(sharp * (meaning - 1))) for sharp in (8, 20)]
        signals += [by_frame(np.exp(sharp * (usage - 1)) * (usage != 0)) for sharp in (6, 15)]
        signals.append(mix @ np.exp(10 * (self.meanings[used] @ self.names.T - 1)))
        shares = [one / (one.sum(axis=1, keepdims=True) + 1e-12) for one in signals]
        means = [by_frame(one) / (size + 0.5) for one in (mix @ meaning, usage)]
        votes = sum(map(np.sqrt, shares)) + 3 * np.maximum(means[0], 0) + np.maximum(means[1], 0)
        best = np.argsort(-votes, axis=1, kind="stable")[:, :CANDIDATES]
        pick = partial(np.take_along_axis, indices=best, axis=1)
        columns = [pick(one) for one in (*signals, *shares, *means, size, votes)]
        columns += [one - one.max(axis=1, keepdims=True) for one in columns[-4:]]
        for of_verb in (np.diff(senses.indptr), self.frequency[rows]):
            columns.append(np.broadcast_to(of_verb[:, None], best.shape))
        return np.stack(columns, axis=-1, dtype=np.float32), best


def predict_frames(counts: pl.DataFrame, held_out: Collection[str] = ()) -> pl.DataFrame:
    """verb, frame and probability: the best frames of every known verb that has none listed."""
    signals = _Signals(counts, held_out)
    listed = matrix(signals.units["lemma", "frame"], signals.verbs, signals.frames)
    known = np.diff(listed.indptr) > 0

    def described(which: Any) -> tuple[Any, Floats, Any]:
        rows = np.flatnonzero(which)
        parts = [signals.describe(rows[at : at + 250]) for at in range(0, len(rows), 250)]
        features, frames = map(np.concatenate, zip(*parts, strict=True))
        return np.repeat(rows, CANDIDATES), features.reshape(-1, features.shape[-1]), frames.ravel()

    verbs, features, frames = described(known)
    trees = HistGradientBoostingClassifier(
        max_iter=250,
        learning_rate=0.05,
        min_samples_leaf=60,
        l2_regularization=10,
        max_features=0.3,
        early_stopping=False,
        random_state=0,
    ).fit(features, listed[verbs, frames] > 0)
    verbs, features, frames = described(~known)
    predicted = pl.DataFrame(
        {
            "verb": signals.verbs.gather(verbs),
            "frame": signals.frames.gather(frames),
            "probability": trees.predict_proba(features)[:, 1].round(4),
        }
    ).sort("verb", "probability", "frame", descending=[False, True, False])
    return predicted.filter(pl.int_range(pl.len()).over("verb") < KEPT)
