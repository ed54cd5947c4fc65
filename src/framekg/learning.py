"""What the small fitted models share: a softmax and an optimiser."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Weights = dict[str, Floats]


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Floats = odds / odds.sum(axis=-1, keepdims=True)
    return shares


class Adam:
    """Adam with weight decay (Loshchilov and Hutter 2019); the rate falls linearly to zero."""

    def __init__(self, weights: Weights, *, rate: float, steps: int, decay: float = 0.0) -> None:
        self._weights, self._rate, self._steps, self._decay = weights, rate, steps, decay
        self._mean = {name: np.zeros_like(values) for name, values in weights.items()}
        self._square = {name: np.zeros_like(values) for name, values in weights.items()}
        self._step = 0

    def update(self, gradients: Weights) -> None:
        rate = self._rate * (1 - self._step / self._steps)
        self._step += 1
        unbiased = rate * (1 - 0.999**self._step) ** 0.5 / (1 - 0.9**self._step)
        for name, gradient in gradients.items():
            mean, square, values = self._mean[name], self._square[name], self._weights[name]
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient * gradient - square)
            values *= 1 - rate * self._decay
            values -= unbiased * mean / (np.sqrt(square) + 1e-6)
