"""From what is known of a predicted pair to the chance that it is right; see docs/confidence.md."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError

SHIPPED_CALIBRATIONS = Path(__file__).with_name("calibrations.json")
PROBED, UNPROBED = NETWORK_CALIBRATIONS = ("learned", "learned, no profile")
# For the other models' kinds of terms, by the name of their pseudoknot penalty.
CALIBRATION_BY_PENALTY = {"none": "none", "deigan": "deigan", "learned": "learned-1"}


class Calibration(NamedTuple):
    """A logistic regression: the log odds of being right, for each unit of a pair's features.

    Args:
        constant: For every pair.
        log_odds: Of the pair, in the ensemble from which what it crosses is set aside.
        probability: Of the pair, in the plain ensemble.
        crossing: If it is outside the structure's largest nested set of pairs.
        room: For a crossing pair, the log odds that the plain ensemble leaves room for its helix.
        log_helix: ln(pairs in its helix / 5).
        outermost: If it is the first pair of its helix.
        wobble: If it is GU.
        log_span: ln(its span / 50), within limits.
        log_length: ln(the RNA's length / 100), within limits.
    """

    constant: float = 0.0
    log_odds: float = 0.0
    probability: float = 0.0
    crossing: float = 0.0
    room: float = 0.0
    log_helix: float = 0.0
    outermost: float = 0.0
    wobble: float = 0.0
    log_span: float = 0.0
    log_length: float = 0.0

    def __call__(self, features: FloatArray) -> FloatArray:
        """The chance for each row of features, whose columns are in the order of the fields."""
        return np.asarray(np.exp(-np.logaddexp(0, -(features @ np.array(self)))), float)


@cache
def shipped_calibration(name: str) -> Calibration:
    return Calibration(**json.loads(SHIPPED_CALIBRATIONS.read_bytes())[name])


def save_calibrations(calibrations: Mapping[str, Calibration]) -> None:
    """Replace the shipped calibrations of these names, and keep the others."""
    shipped = json.loads(SHIPPED_CALIBRATIONS.read_bytes())
    for name, calibration in calibrations.items():
        if name not in shipped:
            raise InputError(f"no calibration is called {name!r}")
        shipped[name] = {key: round(value, 3) for key, value in calibration._asdict().items()}
    SHIPPED_CALIBRATIONS.write_text(json.dumps(shipped, indent=1, allow_nan=False) + "\n")
    shipped_calibration.cache_clear()
