"""Exact minimum-energy structures under many similar models, from few folds.

Take a structure, and make a worst case for it out of several models: each term that it pays has
its highest value among them, and every other term its lowest. No rival does better against it
under any one model than it does there. So if the structure is the best in its worst case, one
fold has shown that it is the best under them all.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.folding.task import Task
from rnastructure_markov.probing.paid_terms import times_paid
from rnastructure_markov.probing.terms import EnergyTerms

# For fewer tasks than this, trying a worst case can't save a fold.
_FEWEST_SHARING = 3


def fold_alike(tasks: Sequence[Task], guess: Structure | None = None) -> list[Structure]:
    """Return each task's best structure. The tasks may differ in their probing terms only.

    A right `guess`, such as the best structure under another model, saves a fold.
    """
    if len(tasks) < _FEWEST_SHARING:
        return [task.minimise()[0] for task in tasks]
    terms = np.array([task.terms for task in tasks])
    # The most typical come first, so that those left out of a worst case are the outliers.
    order = np.abs(terms - terms.mean(axis=0)).sum(axis=(1, 2)).argsort(kind="stable").tolist()
    typical, terms = tasks[order[0]], terms[order]
    if guess is None or not (count := _count_settled(typical, terms, guess)):
        guess = typical.minimise()[0]
        count = _count_settled(typical, terms, guess) or 1
    # Outliers differ from each other too, so another worst case would cost more than it saves.
    settled = set(order[:count])
    return [guess if k in settled else task.minimise()[0] for k, task in enumerate(tasks)]


def _count_settled(task: Task, terms: FloatArray, candidate: Structure) -> int:
    """Return a number of leading `terms` under which `candidate` is proved to be the best."""
    paid = times_paid(candidate.partners[np.newaxis])[:, 0] > 0

    def worst_case(count: int) -> Task:
        values = np.where(paid, terms[:count].max(axis=0), terms[:count].min(axis=0))
        return replace(task, parts={"worst case": EnergyTerms(values)})

    def is_beaten(count: int) -> bool:
        case = worst_case(count)
        return case.energy(rival) <= case.energy(candidate)

    count = len(terms)
    while count >= _FEWEST_SHARING:
        rival = worst_case(count).minimise()[0]
        if rival == candidate:
            return count
        count = bisect_left(range(1, count), True, key=is_beaten)
    return 0
