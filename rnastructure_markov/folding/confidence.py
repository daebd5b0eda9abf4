"""The chance that each predicted pair is in the true structure."""

from dataclasses import replace

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.folding.task import Rules, Task


def pair_confidence(task: Task, structure: Structure) -> FloatArray:
    """One value for each of the structure's pairs, crossing ones too."""
    from rnastructure_markov.folding.ensemble import Ensemble

    quiet = replace(task, settings=replace(task.settings, progress=None))
    starts = structure.starts
    found = Ensemble.of(quiet.under(Rules.ENSEMBLE)).probabilities[
        starts, structure.partners[starts]
    ]
    return np.asarray(found, float).ravel()
