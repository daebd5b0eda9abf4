"""Runs the kernel's partition function so that no weight leaves the range of a double.

Each nucleotide pays a shift, the same in every structure, that cancels the energy expected of it.
The kernel checks that this kept all weights in range. If not, the shifts are estimated better, and
as a last resort the sums run in log space.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from rnastructure_markov.core.arrays import FloatArray, IndexArray
from rnastructure_markov.folding.parameters import thermal_energy
from rnastructure_markov.folding.task import Task, unsatisfiable
from rnastructure_markov.probing.terms import MULTILOOP, PAIRED, STACKED

PairValues = tuple[IndexArray, IndexArray, FloatArray]

# Up to this span a guess from the composition is nearly always close enough.
_GUESS_UP_TO = 1200
# Past this span, the gap between minimum and ensemble energies must be measured too.
_MEASURE_GAP_FROM = 2000
_GAP_SPAN = 150
_GAP_A_NUCLEOTIDE = 0.02  # kcal/mol
_SMOOTHING = 32
# The kernel's range check leaves a factor of e^150 for the terms of one loop.
_LARGEST_LOOP_TERMS = 150


@dataclass(frozen=True)
class Sums:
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
    suffix_energies, pairs, partners = result
    if np.isinf(suffix_energies[0]):
        raise unsatisfiable()
    return Sums(suffix_energies, pairs, partners.reshape(samples, len(task.codes)))


def _attempts(task: Task) -> Iterator[FloatArray | None]:
    if _loop_terms_are_moderate(task):
        if task.span <= _GUESS_UP_TO:
            yield _guessed_shifts(task)
        yield _measured_shifts(task)
    yield None


def _loop_terms_are_moderate(task: Task) -> bool:
    # A loop's weight is a product of a few factors, each for a nucleotide or a short arm. Longer
    # arms are summed as energies, so only their total can underflow, which the check allows for.
    limit = _LARGEST_LOOP_TERMS * thermal_energy(task.settings.celsius)
    arms = np.abs(task.terms[MULTILOOP:]).max() * ((task.settings.max_loop or 30) + 4)
    return bool(max(6 * task.term_sizes.max(), arms) < limit)


def _guessed_shifts(task: Task) -> FloatArray:
    """G and C, the cold and favourable probing terms all make for a deeper fold."""
    strong = np.array([0.0, 1.0, 1.0, 0.0, 0.0])[task.codes].mean()
    cooling = 0.008 * (37 - task.settings.celsius)
    probing = np.minimum(task.terms[STACKED] + task.terms[PAIRED], 0).mean()
    return np.full(len(task.codes), max(0.0, 0.7 * strong + cooling - 0.05) - 0.8 * probing)


def _measured_shifts(task: Task) -> FloatArray:
    quiet = replace(task, settings=replace(task.settings, progress=_only_polling(task)))
    expected = quiet.minimise()[1]
    if task.span < _MEASURE_GAP_FROM:
        return _smooth_shifts(expected) + _GAP_A_NUCLEOTIDE
    local = replace(quiet, span=_GAP_SPAN, restrictions=task.restrictions.none(len(task.codes)))
    gaps = sum_ensemble(local).suffix_energies - local.minimise()[1]
    return _smooth_shifts(expected + gaps)


def _only_polling(task: Task) -> Callable[[float], None] | None:
    """A preparatory run shows no progress, but the caller can still stop it."""
    progress = task.settings.progress
    return None if progress is None else lambda _: progress(0.0)


def _smooth_shifts(suffix_energies: FloatArray) -> FloatArray:
    # A suffix that cuts through a forced pair has no structure at all.
    known = np.flatnonzero(np.isfinite(suffix_energies))
    knots = np.append(known[:-1:_SMOOTHING], known[-1])
    return np.diff(np.interp(np.arange(len(suffix_energies)), knots, suffix_energies[knots]))
