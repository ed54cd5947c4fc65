"""The role model: which frame, and which of its elements, a noun in a verb's slot points to.

One network gives P(element | frame, verb, slot, noun), from FrameNet's annotated fillers. Another
gives P(frame | slot, noun) / P(frame); it does not see the verb, so it tells a verb's frames
apart by their fillers alone.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl
from scipy import sparse

from framekg.labelling import pair_features, pair_network
from framekg.labelling.pair_network import WIDTH, Network, Rows, Sparse
from framekg.lexicon import framenet
from framekg.lexicon.packaged import table
from framekg.numerics import Floats, positions, softmax

# Chosen on the tuning verbs, to make the probabilities honest.
ELEMENT_TEMPERATURE, FRAME_TEMPERATURE = 1.15, 1.2


@cache
def element_ranges() -> dict[str, range]:
    """For each frame, in the order of the `frames` table, its rows in the `elements` table."""
    rows = table("elements").with_row_index().group_by("frame", maintain_order=True)
    spans = rows.agg(pl.col("index").first(), pl.len())
    return {frame: range(start, start + size) for frame, start, size in spans.iter_rows()}


@dataclass(frozen=True)
class RoleModel:
    """A filler is an embedded slot plus an embedded noun, for both networks side by side."""

    of_elements: Network
    of_frames: Network

    def embed(self, part: str, words: Sequence[str]) -> Floats:
        """Distinct slots or nouns, for both networks; verbs, for the first."""
        both = [one for one in (self.of_elements, self.of_frames) if part in one.names]
        return np.hstack(pair_network.embed(both, part, words))

    def elements(self, frame: str, fillers: Floats, verb: Floats) -> Floats:
        """(fillers, the frame's elements): probabilities."""
        rows = element_ranges()[frame]
        targets = self.of_elements.weights["targets"][rows.start : rows.stop]
        return softmax(np.maximum(fillers[:, :WIDTH] + verb, 0) @ targets.T / ELEMENT_TEMPERATURE)

    def _frame_scores(self, frames: list[int] | slice, fillers: Floats) -> Floats:
        return np.asarray(
            np.maximum(fillers[:, WIDTH:], 0) @ self.of_frames.weights["targets"][frames].T
        )

    def offsets(self, fillers: Floats) -> Floats:
        """The term of `fit_of` that takes every frame to compute, and so is worth keeping."""
        odds = np.exp(self._frame_scores(slice(None), fillers))
        return np.asarray(np.log(odds @ np.exp(self.of_frames.weights["prior"])))

    def fit_of(self, frames: list[int], fillers: Floats, offsets: Floats) -> Floats:
        """(fillers, frames): log P(filler | frame) / P(filler)."""
        return (self._frame_scores(frames, fillers) - offsets[:, None]) / FRAME_TEMPERATURE


def _examples(fillers: pl.DataFrame) -> tuple[pl.DataFrame, Floats]:
    # Pronouns of people stand for "person"; names and the rest still show what a slot is for.
    noun = (
        pl.when(kind="noun")
        .then("noun")
        .when(kind="person")
        .then("kind")
        .otherwise("<" + pl.col("kind"))
    )
    # A much-annotated verb should not speak for its whole frame.
    mass = (
        pl.col("count").sqrt()
        * (pl.col("count").sum().over("verb", "frame", "slot", "preposition") / 10).clip(
            lower_bound=0.3
        )
        ** -0.4
    )
    rows = fillers.with_columns(slot=pair_features.SLOT, noun=noun, mass=mass.cast(pl.Float32))
    # A tag has no slot, so some fillers are shown once more without theirs.
    rows = pl.concat([rows, rows.gather_every(10).with_columns(slot=pl.lit("none "))])
    return rows, rows["mass"].to_numpy()


def _fit_elements(fillers: pl.DataFrame) -> Network:
    rows, mass = _examples(fillers.with_columns(element=pair_features.ELEMENT))
    items = table("elements").select(pair_features.ELEMENT).to_series().to_list()
    frame, truth = (
        positions(rows["frame"], list(element_ranges())),
        positions(rows["element"], items),
    )
    starts, sizes = np.array([(span.start, len(span)) for span in element_ranges().values()])[
        frame
    ].T

    def errors(batch: Rows, hidden: Floats, targets: Floats) -> Sparse:
        bounds = np.concatenate([[0], np.cumsum(sizes[batch])])
        owner = np.repeat(np.arange(len(batch)), sizes[batch])
        options = np.arange(bounds[-1]) + (starts[batch] - bounds[:-1])[owner]
        scores = np.einsum("ow,ow->o", hidden[owner], targets[options])
        odds = np.exp(scores - np.maximum.reduceat(scores, bounds[:-1])[owner])
        error = odds / np.add.reduceat(odds, bounds[:-1])[owner] - (options == truth[batch][owner])
        return sparse.csr_array(
            (error * mass[batch][owner], options, bounds), (len(batch), len(items))
        )

    inputs = {"slot": 1, "noun": 1, "verb": 0.8}
    return pair_network.fit(rows, inputs, "element", items, errors, epochs=14, decay=1)


def _fit_frames(fillers: pl.DataFrame) -> Network:
    rows, mass = _examples(fillers)
    frames = list(element_ranges())
    truth = positions(rows["frame"], frames)
    seen = np.bincount(truth, mass, len(frames)) + 1
    prior = np.log(seen / seen.sum()).astype(np.float32)

    def errors(batch: Rows, hidden: Floats, targets: Floats) -> Floats:
        error = softmax(hidden @ targets.T + prior)
        error[np.arange(len(batch)), truth[batch]] -= 1
        return error * mass[batch, None]

    fitted = pair_network.fit(
        rows, {"slot": 1, "noun": 1}, "frame", frames, errors, epochs=8, decay=0.1
    )
    return Network(fitted.names, fitted.weights | {"prior": prior})


def fit(held_out: Collection[str] = ()) -> RoleModel:
    fillers = framenet.fillers(held_out)
    return RoleModel(_fit_elements(fillers), _fit_frames(fillers.filter(kind="noun")))
