"""Fitting and judging the confidence of predicted pairs; see docs/confidence.md."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core import statistics
from rnastructure_markov.core.arrays import BoolArray, FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.structure import Prediction, Structure, pairing_of
from rnastructure_markov.folding.confidence import pair_features
from rnastructure_markov.folding.task import Task
from rnastructure_markov.probing.calibration import Calibration, save_calibrations

__all__ = [
    "Calibration",
    "PairExamples",
    "auc",
    "calibration_error",
    "fit_calibration",
    "pair_examples",
    "save_calibrations",
]

BINS = 10
# The fit is drawn toward this, which settles what the examples leave open, such as knots.
_PRIOR = Calibration(constant=-1, log_odds=0.35, probability=2, crossing=0.5, room=0.5)
_RIDGE = 3.0
# Predictions have few unlikely pairs, and samples have many. A floor keeps those near 0.
_LEAST = {"log_odds": 0.25, "probability": 0.0, "room": 0.0}
# The only long references are rRNAs, and their being easy mustn't flatter every long RNA.
_MOST = {"log_length": 0.0}


class PairExamples(NamedTuple):
    """The pairs of one prediction, a row each."""

    features: FloatArray
    right: BoolArray


def pair_examples(prediction: Prediction, reference: Structure) -> PairExamples:
    """A pair is right if the reference has exactly that pair."""
    structure = prediction.pairing
    same = pairing_of(reference, len(structure)).partners == structure.partners
    return PairExamples(pair_features(Task.behind(prediction), structure), same[structure.starts])


def fit_calibration(examples: Sequence[PairExamples], families: Sequence[str]) -> Calibration:
    """Fit by likelihood. Each family counts as the square root of its number of pairs."""
    from scipy.optimize import minimize

    sizes = [len(example.right) for example in examples]
    pairs: Counter[str] = Counter()
    for family, size in zip(families, sizes, strict=True):
        pairs[family] += size
    if not pairs.total():
        raise InputError("a calibration needs predicted pairs to be fitted on")
    features = np.concatenate([example.features for example in examples])
    right = np.concatenate([example.right for example in examples])
    weights = np.repeat([pairs[family] for family in families], sizes) ** -0.5
    weights /= weights.mean()

    def objective(coefficients: FloatArray) -> tuple[float, FloatArray]:
        log_odds, change = features @ coefficients, coefficients - _PRIOR
        loss = weights @ (np.logaddexp(0, log_odds) - right * log_odds)
        errors = weights * (Calibration(*coefficients)(features) - right)
        return loss + _RIDGE * change @ change / 2, errors @ features + _RIDGE * change

    bounds = [(_LEAST.get(name), _MOST.get(name)) for name in Calibration._fields]
    fitted = minimize(objective, np.array(_PRIOR), jac=True, method="L-BFGS-B", bounds=bounds)
    return Calibration(*fitted.x.tolist())


def calibration_error(confidence: npt.ArrayLike, right: npt.ArrayLike) -> float:
    """The gap between mean confidence and the share that is right, over ten bins by their counts.

    It is NaN if there are no pairs.
    """
    chances = np.asarray(confidence, float)
    if not len(chances):
        return np.nan
    bins = np.minimum((chances * BINS).astype(int), BINS - 1)
    return float(np.abs(np.bincount(bins, chances - np.asarray(right))).sum() / len(chances))


def auc(confidence: npt.ArrayLike, right: npt.ArrayLike) -> float:
    """The chance that a right pair has more confidence than a wrong one."""
    return statistics.auc(np.asarray(right, bool), np.asarray(confidence, float))
