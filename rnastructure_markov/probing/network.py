"""A small network that turns each nucleotide's features into its energy in each context."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.errors import InputError

Matrix: TypeAlias = npt.NDArray[np.float32]

_DECIMALS = 4


class Network(NamedTuple):
    """A linear map, plus one layer of rectified units for what is not linear."""

    inputs: Matrix  # feature × unit
    biases: Matrix  # unit
    outputs: Matrix  # unit × context
    linear: Matrix  # feature × context
    constants: Matrix  # context

    @classmethod
    def start(cls, features: int, units: int, contexts: int, seed: int) -> Self:
        """A network that gives zero everywhere, and whose units differ, so that they can learn."""
        inputs = np.random.default_rng(seed).normal(0, 1.5 / features**0.5, (features, units))
        shapes = units, (units, contexts), (features, contexts), contexts
        return cls(inputs.astype(np.float32), *(np.zeros(shape, np.float32) for shape in shapes))

    @classmethod
    def blend(cls, networks: Sequence["Network"], weight: float = 1.0) -> Self:
        """The network that gives `weight` times the mean of several."""
        inputs, biases, outputs, linear, constants = zip(*networks, strict=True)
        share = np.float32(weight / len(networks))
        scaled = np.vstack(outputs), np.sum(linear, axis=0), np.sum(constants, axis=0)
        return cls(np.hstack(inputs), np.hstack(biases), *(share * each for each in scaled))

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any], features: int, contexts: int) -> Self:
        network = cls(*(np.array(fields[name], np.float32) for name in cls._fields))
        expected = cls.start(features, network.biases.size, contexts, 0)
        for name, found, like in zip(cls._fields, network, expected, strict=True):
            if found.shape != like.shape or not np.isfinite(found).all():
                raise InputError(f"{name} must be {'×'.join(map(str, like.shape))} finite numbers")
        return network

    def to_dict(self) -> dict[str, Any]:
        return {k: v.astype(float).round(_DECIMALS).tolist() for k, v in self._asdict().items()}

    def __call__(self, features: Matrix) -> Matrix:
        """From a row of features for each nucleotide, a row of energies."""
        return self._units(features) @ self.outputs + features @ self.linear + self.constants

    def gradient(self, features: Matrix, slopes: Matrix) -> "Network":
        """The derivatives of a loss by the weights, given its `slopes` by the energies."""
        units = self._units(features)
        back = (slopes @ self.outputs.T) * (units > 0)
        return Network(
            features.T @ back, back.sum(0), units.T @ slopes, features.T @ slopes, slopes.sum(0)
        )

    def _units(self, features: Matrix) -> Matrix:
        return np.maximum(features @ self.inputs + self.biases, 0)
