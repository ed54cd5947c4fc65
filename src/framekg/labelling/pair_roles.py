"""The role model: which frame, and which of its elements, a noun in a verb's slot points to.

One network gives P(element | frame, verb, slot, noun), from FrameNet's annotated fillers. Another
gives P(frame | slot, noun) / P(frame); it does not see the verb, so it tells a verb's frames
apart by their fillers alone.
"""

from dataclasses import dataclass

import numpy as np

from framekg.labelling.pair_network import WIDTH, Described, Network
from framekg.lexicon.framenet import element_ranges
from framekg.numerics import Floats, softmax

# Chosen on the tuning verbs, to make the probabilities honest.
ELEMENT_TEMPERATURE, FRAME_TEMPERATURE = 1.15, 1.2


@dataclass(frozen=True, eq=False)
class RoleModel:
    """A filler is an embedded slot plus an embedded noun, for both networks side by side."""

    of_elements: Network
    of_frames: Network

    def embed(self, described: Described) -> Floats:
        """Slots or nouns, for both networks; verbs, for the first."""
        both = (self.of_elements, self.of_frames)
        return np.hstack([one.embed(described) for one in both if described.part in one.names])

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
