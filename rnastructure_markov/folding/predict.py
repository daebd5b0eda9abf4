"""`fold`: one structure for a sequence and its profile."""

from operator import methodcaller
from typing import Unpack

import numpy.typing as npt

from rnastructure_markov.core.errors import InputError, warn
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.core.structure import Prediction
from rnastructure_markov.folding.choices import Choices
from rnastructure_markov.folding.options import EnergyOptions, check_number, with_shared_help
from rnastructure_markov.folding.task import Rules, Task
from rnastructure_markov.probing.penalty import KnotPenalty

METHODS = ("mfe", "mea", "centroid", "probknot")


@with_shared_help
def fold(
    sequence: str | Profile,
    reactivities: npt.ArrayLike | None = None,
    *,
    method: str | None = None,
    gamma: float | None = None,
    pseudoknots: bool | KnotPenalty | None = None,
    **options: Unpack[EnergyOptions],
) -> Prediction:
    """Predict a structure.

    Args:
        method: "mfe" for minimum free energy; or "mea", "centroid" or "probknot", which go by the
            pair probabilities. None is "mea" for the learned model, and "mfe" for all others.
        gamma: For "mea": higher gives more pairs. None is 2 for the learned model, or else 1.
        pseudoknots: True lets helices cross, under the model's penalty; a `KnotPenalty` does so
            under that one. None is on for the learned model, and off for all others.

    Returns:
        A `Prediction`, with its `structure` in dot-bracket notation, its `energy`, and the
        `confidence` of each of its `pairs`.

    Raises:
        InputError: The RNA or an option can't be used, or a profile comes with reactivities or
            another reagent.
        ConstraintError: No structure satisfies the constraints.
        TooLargeError: The job won't fit in memory.

    Example:
        >>> import rnastructure_markov as rm
        >>> rm.fold("GGGAAAUCCCAGCUUCGGCU").structure
        '(((....)))(((....)))'
        >>> rna = rm.Profile("hairpin", "GGGAAAUCCC", [0, 0, 0, 1, 1, 1, 1, 0, 0, 0])
        >>> rm.fold(rna, model="deigan").energy
        -7.3
    """
    if method is not None and (method := str(method).lower()) not in METHODS:
        raise InputError(f"unknown method {method!r}; choose {', '.join(METHODS)}")
    if gamma is not None:
        check_number("gamma", gamma, 0)
    task = Task.prepare(sequence, reactivities, Rules.FOLDING, pseudoknots, **options)
    method, gamma, pseudoknots, note = Choices.of(task.model, task.span, method, gamma, pseudoknots)
    if note:
        warn(note)
        task = Task.prepare(sequence, reactivities, Rules.FOLDING, pseudoknots, **options)
    decode = None if method == "mfe" else methodcaller("decode", method, gamma)
    if task.pseudoknots:
        from rnastructure_markov.folding.pseudoknots.search import KnotSearch

        penalty = task.penalty(task.pseudoknots)
        return KnotSearch(task).predict(penalty, decode)
    if decode is None:
        return task.predict()

    from rnastructure_markov.folding.ensemble import Ensemble

    return Ensemble.of(task.under(Rules.ENSEMBLE)).decode(method, gamma)
