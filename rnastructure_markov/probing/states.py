"""Reactivities as Low and High states (Eq. 8)."""

from typing import TypeAlias

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError

LOW, HIGH, MISSING = 0, 1, 2
StateArray: TypeAlias = npt.NDArray[np.intp]

# The paper clips reactivities to [0, CLIP].
CLIP = 3.0


def check_threshold(threshold: float) -> None:
    if not 0 < threshold <= CLIP:
        raise InputError(f"the threshold t must be above 0 and at most {CLIP:g}, not {threshold:g}")


def discretise(reactivities: FloatArray, threshold: float) -> StateArray:
    """Return LOW below the threshold, HIGH from it up, and MISSING for NaN."""
    check_threshold(threshold)
    # Clipping moves no value across a valid threshold, and NaN sorts after infinity.
    return np.array([threshold, np.inf]).searchsorted(reactivities, side="right")
