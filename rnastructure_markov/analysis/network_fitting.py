"""Fitting a network to known structures, by stochastic descent of their conditional likelihood."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rnastructure_markov.analysis.likelihood import Target
from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.execution.pool import stop_if_cancelled
from rnastructure_markov.probing.network import Matrix, Network
from rnastructure_markov.probing.terms import ROWS

BATCH, _SAMPLES = 8, 6
_RATE, _DECAY = 2e-3, 0.1
# A long RNA teaches through windows, whose cost doesn't grow with it.
_WINDOW, _LONGEST_WHOLE = 260, 300


@dataclass(frozen=True, eq=False)
class Example:
    target: Target
    features: Matrix
    fixed: Matrix  # energies that the network's are added to

    def part(self, generator: np.random.Generator) -> "Example":
        length = len(self.features)
        if length <= _LONGEST_WHOLE:
            return self
        # Overshooting gives the ends their share.
        drawn = int(generator.integers(-_WINDOW // 3, length - 2 * _WINDOW // 3))
        first = min(max(drawn, 0), length - _WINDOW)
        part = slice(first, first + _WINDOW)
        return Example(self.target.window(part), self.features[part], self.fixed[part])


def fit_network(
    example: Callable[[int], Example],
    weights: Sequence[float] | FloatArray,
    units: int,
    steps: int,
    seed: int,
) -> Network:
    """Adam with weight decay. `example(k)` is drawn in proportion to `weights[k]`."""
    generator = np.random.default_rng(seed)
    chances = np.divide(weights, np.sum(weights))
    network = Network.start(example(0).features.shape[1], units, ROWS, seed)
    means, squares = ([np.zeros_like(each) for each in network] for _ in range(2))
    for step, drawn in enumerate(generator.choice(len(chances), (steps, BATCH), p=chances), 1):
        stop_if_cancelled()
        batch = [example(k).part(generator) for k in drawn.tolist()]
        slopes = [
            each.target.slopes(each.fixed + network(each.features), _SAMPLES, seed * steps + step)
            * (100 / len(each.features)) ** 0.5
            for each in batch
        ]
        gradient = network.gradient(np.vstack([each.features for each in batch]), np.vstack(slopes))
        rate = _RATE * min(1, 2 * (1 - (step - 1) / steps))
        for values, slope, mean, square in zip(network, gradient, means, squares, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            variance = square / (1 - 0.99**step)
            # The floor keeps the weights of rare contexts from chasing noise.
            spread = np.sqrt(variance) + 0.3 * np.sqrt(variance.mean()) + 1e-8
            values -= rate * (mean / (1 - 0.9**step) / spread + _DECAY * values)
    return network
