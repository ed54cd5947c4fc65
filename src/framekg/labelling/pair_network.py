"""A network with one hidden layer that scores targets: relu(Σ embedded inputs) · embedded target.

Inputs and targets are embedded as the sum of their features' vectors, plus a projection of their
meaning vector where they have one.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from framekg.labelling import pair_features
from framekg.lexicon import vectors
from framekg.numerics import Adam, Floats, Weights, matrix, positions

WIDTH, BATCH, RATE, DROPOUT, TARGET_DROPOUT = 128, 1024, 0.008, 0.25, 0.3
Sparse = sparse.csr_array[np.float32]
Rows = NDArray[np.intp]
# Takes a batch's rows, hidden states and all targets; gives the gradient for each score.
Errors = Callable[[Rows, Floats, Floats], "Floats | Sparse"]
_PARTS: dict[
    str, tuple[Callable[[Sequence[str]], pl.DataFrame], Callable[[Sequence[str]], Floats] | None]
] = {
    "slot": (pair_features.of_slots, None),
    "noun": (pair_features.of_nouns, vectors.nouns),
    "verb": (pair_features.of_verbs, vectors.verbs),
    "frame": (pair_features.of_frames, vectors.synsets_or_frames),
    "element": (pair_features.of_elements, None),
}
_LEAST_USES = {"noun": 15, "slot": 3, "verb": 3}


def _meanings(part: str, words: Sequence[str]) -> Floats:
    embedded = _PARTS[part][1]
    return embedded(words) if embedded else np.zeros((len(words), 0), np.float32)


@dataclass(frozen=True)
class Network:
    names: dict[str, list[str]]  # the features of each input
    weights: Weights  # for each input and its meaning vector, and the embedded "targets"


def embed(networks: Sequence[Network], part: str, words: Sequence[str]) -> list[Floats]:
    """For each network (words, WIDTH); zero for a word that it knows nothing of."""
    described, meanings = _PARTS[part][0](words), _meanings(part, words)
    return [
        matrix(described, words, one.names[part]) @ one.weights[part]
        + meanings @ one.weights[f"{part} vector"]
        for one in networks
    ]


def _encode(part: str, words: list[str], uses: pl.Series) -> tuple[list[str], Sparse, Floats]:
    """The features that enough examples have, and the words' features and meanings."""
    described = _PARTS[part][0](words)
    counted = (
        described.join(uses.rename("item").value_counts(), on="item")
        .group_by("feature")
        .agg(pl.col("count").sum())
    )
    names = counted.filter(pl.col("count") >= _LEAST_USES.get(part, 1))["feature"].sort().to_list()
    return names, matrix(described, words, names), _meanings(part, words)


def fit(
    examples: pl.DataFrame,
    inputs: Mapping[str, float],
    target: str,
    targets: list[str],
    errors: Errors,
    *,
    epochs: int,
    decay: float,
) -> Network:
    """`examples` has a column for `target` and for each input; `inputs` says how often
    each is shown."""
    rng = np.random.default_rng(0)
    words = {part: examples[part].unique().sort().to_list() for part in inputs} | {target: targets}
    encoded = {part: _encode(part, words[part], examples[part]) for part in words}
    at = {part: positions(examples[part], words[part]) for part in inputs}
    weights: Weights = {}
    for part, (names, _, meanings) in encoded.items():
        for name, size in ((part, len(names)), (f"{part} vector", meanings.shape[1])):
            weights[name] = 0.02 * rng.standard_normal((size, WIDTH), np.float32)

    def forward(part: str, described: Sparse, meanings: Floats) -> Floats:
        return np.asarray(described @ weights[part] + meanings @ weights[f"{part} vector"])

    def kept(shape: int | tuple[int, ...], dropout: float) -> Floats:
        return np.asarray((rng.random(shape, np.float32) >= dropout) / np.float32(1 - dropout))

    batches = -(-examples.height // BATCH)
    optimiser = Adam(weights, rate=RATE, steps=epochs * batches, decay=decay)
    _, described, meanings = encoded[target]
    for _ in range(epochs):
        for batch in np.array_split(rng.permutation(examples.height), batches):
            given = {
                part: (encoded[part][1][at[part][batch]], encoded[part][2][at[part][batch]])
                for part in inputs
            }
            shown = {
                part: (rng.random((len(batch), 1)) < often).astype(np.float32)
                for part, often in inputs.items()
            }
            summed = np.add.reduce([forward(part, *given[part]) * shown[part] for part in inputs])
            gate = (summed > 0) * kept(summed.shape, DROPOUT)
            hidden = summed * gate
            # Without some of its features a target must lean on those that it shares with others.
            thinned = (
                described.data * kept(described.nnz, TARGET_DROPOUT),
                described.indices,
                described.indptr,
            )
            given[target] = sparse.csr_array(thinned, described.shape), meanings
            embedded = forward(target, *given[target])
            error = errors(batch, hidden, embedded)
            d_summed = error @ embedded * gate
            backward = {part: d_summed * shown[part] for part in inputs} | {
                target: error.T @ hidden
            }
            optimiser.update(
                {
                    name: one.T @ backward[part]
                    for part in given
                    for name, one in zip(
                        (part, f"{part} vector"), cast(Any, given[part]), strict=True
                    )
                }
            )
    kept_weights = {name: values for name, values in weights.items() if name.split()[0] != target}
    return Network(
        {part: encoded[part][0] for part in inputs},
        kept_weights | {"targets": forward(target, described, meanings)},
    )
