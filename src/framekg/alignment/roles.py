"""The role model: which frame, and which of its elements, a noun in a verb's slot points to.

A network with one hidden layer, fitted to FrameNet's annotated fillers. With s, n and v the
embedded slot, noun and verb:

    P(element | frame, ...) = softmax over the frame's elements of relu(s + n + v) · E[element]
    P(frame | slot, noun) / P(frame) ∝ exp(relu(s + n) · F[frame])

The second line leaves the verb out, so it tells a verb's frames apart by their fillers alone.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl
from scipy import sparse

from framekg.alignment import features
from framekg.learning import Adam, Floats, Weights, matrix, positions, softmax
from framekg.lexicon import vectors
from framekg.lexicon.tables import table

WIDTH, EPOCHS, BATCH, RATE, DECAY, DROPOUT = 128, 14, 1024, 0.008, 1.0, 0.25
_FRAME_LOSS, DAMPING, SHOWN = 0.15, 0.4, 0.8
_FRAME_TRUST, TEMPERATURE, NO_SLOT, FEATURE_DROPOUT = 0.8, 1.1, 0.08, 0.3
THIN=('element',)
_PARTS: dict[str, tuple[Callable[[Sequence[str]], pl.DataFrame], Callable[..., Floats] | None]] = {
    "slot": (features.of_slots, None),
    "noun": (features.of_nouns, vectors.nouns),
    "verb": (features.of_verbs, vectors.verbs),
}


@cache
def element_ranges() -> dict[str, range]:
    """For each frame, in the order of the `frames` table, its rows in the `elements` table."""
    rows = table("elements").with_row_index().group_by("frame", maintain_order=True)
    spans = rows.agg(pl.col("index").first(), pl.len())
    return {frame: range(start, start + size) for frame, start, size in spans.iter_rows()}


def _inputs(part: str, words: Sequence[str], names: Sequence[str]) -> tuple["sparse.csr_array[np.float32]", Floats]:
    described, embedded = _PARTS[part]
    dense = embedded(words) if embedded else np.zeros((len(words), 0), np.float32)
    return matrix(described(words), words, names), dense


@dataclass(frozen=True)
class RoleModel:
    names: dict[str, list[str]]  # the features of each part
    weights: Weights

    def embed(self, part: str, words: Sequence[str]) -> Floats:
        """(words, WIDTH) for distinct slots, nouns or verbs; zero for a word it knows nothing of."""
        described, dense = _inputs(part, words, self.names[part])
        embedded: Floats = described @ self.weights[part] + dense @ self.weights[f"{part} vector"]
        return embedded

    def elements(self, frame: str, filler: Floats, verb: Floats) -> Floats:
        """(fillers, the frame's elements): probabilities. A filler is slot plus noun."""
        rows = element_ranges()[frame]
        return softmax(np.maximum(filler + verb, 0) @ self.weights["element"][rows.start : rows.stop].T)

    def offsets(self, fillers: Floats) -> Floats:
        """The term of `fit_of` that takes every frame to compute, and so is worth keeping."""
        odds = np.exp(np.maximum(fillers, 0) @ self.weights["frame"].T)
        return np.asarray(np.log(odds @ np.exp(self.weights["prior"])))

    def fit_of(self, frames: list[int], fillers: Floats, offsets: Floats) -> Floats:
        """(fillers, frames): log P(filler | frame) / P(filler), nearer 0 for a frame with few
        annotations."""
        ratios = np.maximum(fillers, 0) @ self.weights["frame"][frames].T - offsets[:, None]
        return np.asarray(ratios * self.weights["trust"][frames])


def _common(described: pl.DataFrame, uses: pl.Series, least: int) -> list[str]:
    """The features that enough examples have."""
    counted = described.join(uses.rename("item").value_counts(), on="item")
    totals = counted.group_by("feature").agg(pl.col("count").sum())
    return totals.filter(pl.col("count") >= least)["feature"].sort().to_list()


def fit(fillers: pl.DataFrame) -> RoleModel:
    rng = np.random.default_rng(0)
    # Pronouns of people stand for "person"; names and the rest still show what a slot is for.
    noun = pl.when(kind="noun").then("noun").when(kind="person").then("kind").otherwise("<" + pl.col("kind"))
    rows = fillers.with_columns(slot=features.SLOT, noun=noun, item=features.ELEMENT)
    names, inputs, at, no_slot = {}, {}, {}, 0
    for part, (describe, _) in _PARTS.items():
        uses = pl.concat([rows[part], pl.Series(["none "] * 3)]) if part == "slot" else rows[part]
        words = uses.unique().sort().to_list()
        names[part] = _common(describe(words), uses, 15 if part == "noun" else 3)
        no_slot = words.index("none ") if part == "slot" else no_slot
        inputs[part], at[part] = _inputs(part, words, names[part]), positions(rows[part], words)

    ranges = element_ranges()
    items = table("elements").select(features.ELEMENT).to_series()
    described = features.of_elements()
    shared = _common(described, rows["item"], 1)
    composed = matrix(described, items, shared)
    frame, truth = positions(rows["frame"], list(ranges)), positions(rows["item"], items)
    frame_rows = [np.arange(span.start, span.stop) for span in ranges.values()]
    sizes = np.array([*map(len, frame_rows)])
    # A much-annotated verb should not speak for its whole frame.
    of_its_kind = pl.col("count").sum().over("verb", "frame", "slot")
    mass = rows.select(pl.col("count").sqrt() * (of_its_kind / 10) ** -DAMPING).to_numpy().astype(np.float32)
    seen = np.bincount(frame, mass[:, 0], len(ranges)) + 1
    prior = np.log(seen / seen.sum()).astype(np.float32)

    shapes = {part: len(names[part]) for part in _PARTS} | {"element": len(shared), "frame": len(ranges)}
    shapes |= {f"{part} vector": inputs[part][1].shape[1] for part in _PARTS}
    weights = {name: 0.02 * rng.standard_normal((size, WIDTH), np.float32) for name, size in shapes.items()}
    weights["frame"] *= 0
    optimiser = Adam(weights, rate=RATE, steps=EPOCHS * -(-rows.height // BATCH), decay=DECAY)

    def thinned(described, part):
        drop = FEATURE_DROPOUT if part in THIN else 0
        kept = (rng.random(described.nnz, np.float32) >= drop) / np.float32(1 - drop)
        return sparse.csr_array((described.data * kept, described.indices, described.indptr), described.shape)

    for _ in range(EPOCHS):
        for batch in np.array_split(rng.permutation(rows.height), -(-rows.height // BATCH)):
            chosen = {part: at[part][batch] for part in _PARTS}
            chosen["slot"][rng.random(len(batch)) < NO_SLOT] = no_slot  # as a tag has none
            given = {part: (thinned(inputs[part][0][chosen[part]], part), inputs[part][1][chosen[part]]) for part in _PARTS}
            some = thinned(composed, "element")
            slot, filler, verb = (
                given[part][0] @ weights[part] + given[part][1] @ weights[f"{part} vector"]
                for part in _PARTS
            )
            filler += slot
            # Half the time the verb is hidden, or its features would only memorise it.
            shown = (rng.random((len(batch), 1)) < SHOWN).astype(np.float32)
            kept = (rng.random(filler.shape, np.float32) > DROPOUT) / np.float32(1 - DROPOUT)
            gate, frame_gate = (filler + verb * shown > 0) * kept, (filler > 0) * kept
            hidden, frame_hidden = (filler + verb * shown) * gate, filler * frame_gate

            options = np.concatenate([frame_rows[one] for one in frame[batch]])
            bounds = np.concatenate([[0], np.cumsum(sizes[frame[batch]])])
            owner = np.repeat(np.arange(len(batch)), sizes[frame[batch]])
            element = some @ weights["element"]
            scores = np.einsum("ow,ow->o", hidden[owner], element[options])
            odds = np.exp(scores - np.maximum.reduceat(scores, bounds[:-1])[owner])
            error = odds / np.add.reduceat(odds, bounds[:-1])[owner] - (options == truth[batch][owner])
            errors = sparse.csr_array((error * mass[batch][owner, 0], options, bounds), (len(batch), len(items)))

            frame_errors = softmax(frame_hidden @ weights["frame"].T + prior)
            frame_errors[np.arange(len(batch)), frame[batch]] -= 1
            frame_errors *= _FRAME_LOSS * mass[batch]

            d_hidden = errors @ element * gate
            d_filler = d_hidden + frame_errors @ weights["frame"] * frame_gate
            gradients = {"element": some.T @ (errors.T @ hidden), "frame": frame_errors.T @ frame_hidden}
            for part, d_part in zip(_PARTS, (d_filler, d_filler, d_hidden * shown), strict=True):
                gradients[part], gradients[f"{part} vector"] = (one.T @ d_part for one in given[part])
            optimiser.update(gradients)
    trust = (_FRAME_TRUST * (seen - 1) / (seen + 20)).astype(np.float32)
    return RoleModel(names, weights | {"element": composed @ weights["element"] / TEMPERATURE, "prior": prior, "trust": trust})
