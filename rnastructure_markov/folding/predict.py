"""`fold`: one structure for a sequence and its profile."""

from operator import methodcaller
from typing import Unpack

import numpy.typing as npt

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.prediction import Prediction
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.folding.options import EnergyOptions, check_number, with_shared_help
from rnastructure_markov.folding.task import Rules, Task
from rnastructure_markov.probing.penalty import KnotPenalty

METHODS = ("mfe", "mea", "centroid", "probknot")


@with_shared_help
def fold(
    sequence: str | Profile,
    reactivities: npt.ArrayLike | None = None,
    *,
    method: str = "mfe",
    gamma: float = 1.0,
    pseudoknots: bool | KnotPenalty | None = None,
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
    rules = Rules.ENSEMBLE if decode else Rules.FOLDING
    task = Task.prepare(sequence, reactivities, rules, pseudoknots, **options)
    if task.pseudoknots:
        from rnastructure_markov.folding.pseudoknots.search import KnotSearch

        task = task.under(Rules.FOLDING) if decode else task
        penalty = task.penalty(task.pseudoknots)
        return KnotSearch(task).predict(penalty, decode)
    if decode is None:
        return task.predict()

    from rnastructure_markov.folding.ensemble import Ensemble

    return Ensemble.of(task).decode(method, gamma)
