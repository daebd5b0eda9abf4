"""`fold`: one structure for a sequence and its profile."""

from typing import Unpack

import numpy.typing as npt

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.prediction import Prediction
from rnastructure_markov.folding.options import EnergyOptions, check_number
from rnastructure_markov.folding.task import Task

METHODS = ("mfe", "mea", "centroid", "probknot")


def fold(
    sequence: str,
    reactivities: npt.ArrayLike | None = None,
    *,
    method: str = "mfe",
    gamma: float = 1.0,
    pseudoknots: bool = False,
    **options: Unpack[EnergyOptions],
) -> Prediction:
    """Predict a structure.

    `reactivities` has one value a nucleotide, with NaN or None where data is missing, and is used
    as given. `method` is "mfe" (minimum free energy), or "mea", "centroid" or "probknot" from the
    pair probabilities; `gamma` weighs pairs in "mea". See docs/python.md for the options.

    >>> fold("GGGAAAUCCCAGCUUCGGCU").structure
    '(((....)))(((....)))'
    """
    if method not in METHODS:
        raise InputError(f"unknown method {method!r}; choose {', '.join(METHODS)}")
    check_number("gamma", gamma, 0)
    if pseudoknots:
        raise InputError("pseudoknots can be predicted with method='probknot' only")
    if method == "mfe":
        task = Task.prepare(sequence, reactivities, **options)
        structure, _ = task.minimise()
        return Prediction(sequence, structure, task.energy(structure))

    from rnastructure_markov.folding.ensemble import partition

    ensemble = partition(sequence, reactivities, **options)
    if method == "mea":
        return ensemble.mea(gamma)
    return ensemble.centroid() if method == "centroid" else ensemble.probknot()
