"""Runs the kernel's partition function so that no weight leaves the range of a double.

Each nucleotide pays a shift, the same in every structure, that cancels the energy expected of it.
The kernel checks that this kept all weights in range. If not, the shifts are estimated better, and
as a last resort the sums run in log space.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rnastructure_markov.core.arrays import FloatArray, IndexArray
from rnastructure_markov.core.sequence import C, G
from rnastructure_markov.folding.parameters import thermal_energy
from rnastructure_markov.folding.restrictions import Restrictions
from rnastructure_markov.folding.task import Task, unsatisfiable
from rnastructure_markov.probing.terms import PAIRED, STACKED

PairValues = tuple[IndexArray, IndexArray, FloatArray]

# Weights stay in range while the shifts are off by less than about 170 kcal/mol within the span.
# Each estimate serves up to the span at which its usual error comes near that.
_LETTERS_UP_TO, _GUESS_UP_TO, _LOCAL_UP_TO, _USUAL_GAP_UP_TO = 150, 700, 3500, 6000
_LOCAL_SPAN, _GAP_SPAN = 64, 150
# In kcal/mol a nucleotide: how far the ensemble usually lies below the minimum energy, and that
# below the minimum with local pairs only.
_ENSEMBLE_GAP, _LOCAL_GAP = 0.02, 0.08
_SMOOTHING = 32
# The kernel's range check leaves a factor of e^150 for the terms of one loop.
_LARGEST_LOOP_TERMS = 150


class Sums(NamedTuple):
    suffix_energies: FloatArray  # the ensemble energy of the sequence from each position on
    pairs: PairValues
    samples: IndexArray  # a row of partners each


def sum_ensemble(
    task: Task, *, probabilities: bool = False, samples: int = 0, seed: int = 0
) -> Sums:
    threads = task.reserve("partition")
    for shifts in _attempts(task):
        result = task.kernel.sum_ensemble(
            task.problem, shifts, probabilities, samples, seed, threads, task.settings.progress
        )
        if result is not None:
            break
    assert result is not None  # the last attempt, in log space, has no range to leave
    suffix_energies, pairs, partners = result
    if math.isinf(suffix_energies[0]):
        raise unsatisfiable()
    return Sums(suffix_energies, pairs, partners.reshape(samples, len(task.codes)))


def _attempts(task: Task) -> Iterator[FloatArray | None]:
    if _loop_terms_are_moderate(task):
        if task.span <= _GUESS_UP_TO:
            yield _guessed_shifts(task)
        elif task.span <= _LOCAL_UP_TO:
            local = _preparatory(task, _LOCAL_SPAN)
            yield _smooth_shifts(local.minimise()[1]) + _LOCAL_GAP + _ENSEMBLE_GAP
        yield _measured_shifts(task)
    yield None


def _loop_terms_are_moderate(task: Task) -> bool:
    # A loop's weight is a product of a few factors, each for a nucleotide or a short arm. Longer
    # arms are summed as energies, so only their total can underflow, which the check allows for.
    limit = _LARGEST_LOOP_TERMS * thermal_energy(task.settings.celsius)
    _, largest, largest_unpaired, _ = task.problem.magnitudes
    return bool(max(6 * largest, ((task.settings.max_loop or 30) + 4) * largest_unpaired) < limit)


def _guessed_shifts(task: Task) -> FloatArray:
    """G and C, the cold and favourable probing terms all make for a deeper fold.

    The factors are a least-squares fit, which is seldom off by 0.2 kcal/mol a nucleotide.
    """
    letters, length = task.codes.tobytes(), len(task.codes)
    depth = 0.65 * (letters.count(C) + letters.count(G))
    if task.span > _LETTERS_UP_TO:
        stacked, paired = task.terms[STACKED], task.terms[PAIRED]
        depth -= (1.17 * np.minimum(stacked + paired / 2, 0) + 0.21 * (stacked + paired)).sum()
    shifts = np.empty(length)
    shifts.fill(max(0.0, depth / length + 0.006 * (37 - task.settings.celsius) - 0.07))
    return shifts


def _measured_shifts(task: Task) -> FloatArray:
    expected = _preparatory(task).minimise()[1]
    if task.span <= _USUAL_GAP_UP_TO:
        return _smooth_shifts(expected) + _ENSEMBLE_GAP
    local = _preparatory(task, _GAP_SPAN)
    return _smooth_shifts(expected + sum_ensemble(local).suffix_energies - local.minimise()[1])


def _preparatory(task: Task, span: int | None = None) -> Task:
    """A run that shows no progress, but that the caller can still stop.

    With a shorter span it has no constraints, which might need the longer one.
    """
    if (report := task.settings.progress) is not None:
        task = replace(task, settings=replace(task.settings, progress=lambda _: report(0.0)))
    if span is None:
        return task
    return replace(task, span=span, restrictions=Restrictions.none(len(task.codes)))


def _smooth_shifts(suffix_energies: FloatArray) -> FloatArray:
    # A suffix that cuts through a forced pair has no structure at all.
    known = np.flatnonzero(np.isfinite(suffix_energies))
    knots = np.append(known[:-1:_SMOOTHING], known[-1])
    return np.diff(np.interp(np.arange(len(suffix_energies)), knots, suffix_energies[knots]))
