"""`fold`: one structure for a sequence and its profile."""

from operator import methodcaller
from typing import TYPE_CHECKING, Unpack

import numpy.typing as npt

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.prediction import Prediction
from rnastructure_markov.folding.options import EnergyOptions, check_number
from rnastructure_markov.folding.task import Task

if TYPE_CHECKING:
    from rnastructure_markov.folding.pseudoknots.penalty import KnotPenalty

METHODS = ("mfe", "mea", "centroid", "probknot")


def fold(
    sequence: str,
    reactivities: npt.ArrayLike | None = None,
    *,
    method: str = "mfe",
    gamma: float = 1.0,
    pseudoknots: "bool | KnotPenalty" = False,
    **options: Unpack[EnergyOptions],
) -> Prediction:
    """Predict a structure.

    `reactivities` has one value a nucleotide, with NaN or None where data is missing, and is used
    as given. `method` is "mfe" (minimum free energy), or "mea", "centroid" or "probknot" from the
    pair probabilities; `gamma` weighs pairs in "mea". `pseudoknots` lets helices cross, under the
    shipped penalty or the one given. See docs/python.md for the options.

    >>> fold("GGGAAAUCCCAGCUUCGGCU").structure
    '(((....)))(((....)))'
    """
    if (method := str(method).lower()) not in METHODS:
        raise InputError(f"unknown method {method!r}; choose {', '.join(METHODS)}")
    check_number("gamma", gamma, 0)
    decode = None if method == "mfe" else methodcaller("decode", method, gamma)
    if pseudoknots:
        from rnastructure_markov.folding.pseudoknots.search import fold_crossing

        return fold_crossing(sequence, reactivities, pseudoknots, decode, **options)
    if decode is None:
        return Task.prepare(sequence, reactivities, **options).predict()

    from rnastructure_markov.folding.ensemble import partition

    prediction: Prediction = decode(partition(sequence, reactivities, **options))
    return prediction
