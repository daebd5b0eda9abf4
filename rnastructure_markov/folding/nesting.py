"""Nested subsets of pairs that may cross: pseudoknot removal."""

from dataclasses import replace

import numpy as np

from rnastructure_markov.core.arrays import FloatArray, IndexArray
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.folding import native
from rnastructure_markov.folding.restrictions import Restrictions
from rnastructure_markov.folding.task import Task


def heaviest_nested(
    length: int, starts: IndexArray, ends: IndexArray, weights: FloatArray
) -> Structure:
    """The nested structure with the largest sum of weights. Pairs come in order of start, end."""
    return Structure(native.kernel().heaviest_nested(length, starts, ends, weights))


def nested_by_pairs(structure: Structure) -> Structure:
    """Keep as many pairs as possible."""
    starts = structure.starts.astype(np.int32)
    return heaviest_nested(len(structure), starts, structure.partners[starts], np.ones(len(starts)))


def nested_by_energy(sequence: str, structure: Structure, celsius: float = 37.0) -> Structure:
    """The minimum-energy structure over the given pairs, as RemovePseudoknots finds it.

    Pairs that cross nothing are dropped too, if they are unfavourable or not canonical.
    """
    reach = max((j - i for i, j in structure.pairs), default=0) + 1
    task = Task.prepare(sequence, None, celsius=celsius, max_distance=reach)
    return replace(task, restrictions=Restrictions.only(structure)).minimise()[0]
