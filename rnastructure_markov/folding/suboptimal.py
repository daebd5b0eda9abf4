"""Zuker suboptimal structures, chosen by RNAstructure's rules."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Unpack

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.arrays import BoolArray, IndexArray
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.core.structure import Prediction, Structure
from rnastructure_markov.folding.options import (
    EnergyOptions,
    check_count,
    check_number,
    with_shared_help,
)
from rnastructure_markov.folding.task import Task, unsatisfiable

_LENGTHS = (50, 120, 300, 500, 800, 1200)
_WINDOWS = (2, 3, 5, 7, 11, 15, 20)
_PAIRS_AT_ONCE = 1024
# Flags of a pair: within the window of a structure's pair, and such a pair itself.
_NEAR, _CENTRE = np.uint8(1), np.uint8(2)


def default_window(length: int) -> int:
    return _WINDOWS[bisect_left(_LENGTHS, length)]


@with_shared_help
def suboptimal(
    sequence: str | Profile,
    reactivities: npt.ArrayLike | None = None,
    *,
    count: int = 20,
    percent: float = 10,
    window: int | None = None,
    **options: Unpack[EnergyOptions],
) -> list[Prediction]:
    """List distinct structures of low energy, by Zuker's method.

    Each is the best structure that holds some pair.

    Args:
        count: The most structures to return.
        percent: How far above the minimum an energy may be.
        window: A structure is kept if more than this many of its pairs are farther than this from
            those of all structures found before it. By default 2 to 20, by length.

    Returns:
        A list of `Prediction`, best first.

    Raises:
        InputError: The RNA or an option can't be used, or a profile comes with reactivities or
            another reagent.
        ConstraintError: No structure satisfies the constraints.
        TooLargeError: The job won't fit in memory.

    Example:
        >>> import rnastructure_markov as rm
        >>> rm.suboptimal("GGGAAAUCCC", count=3)[0].structure
        '(((....)))'
    """
    check_count("count", count, 1)
    check_number("percent", percent, 0)
    if window is not None:
        check_count("window", window, 0)
    task = Task.prepare(sequence, reactivities, **options)
    window = min(default_window(len(task.codes)) if window is None else window, len(task.codes))
    threads = task.reserve("suboptimal")
    tables = task.kernel.BestByPair(task.problem, threads, task.settings.progress)
    if np.isinf(minimum := tables.minimum()):
        raise unsatisfiable()

    structures = [Structure(tables.best())]
    used = UsedPairs(len(task.codes), task.span, window)
    used.add(structures[0])
    # If the best structure has no pairs, the percentage is of the best one that has any.
    gap = 0.0 if structures[0].pairs else tables.pairs_within(1e9)[2].min(initial=1e9)
    starts, ends, excess = tables.pairs_within(gap + abs(minimum + gap) * percent / 100 + 1e-9)
    order = np.argsort(excess, kind="stable")
    for i, j in used.unused_among(starts[order], ends[order]):
        if len(structures) == count:
            break
        structure = Structure(tables.best_with(i, j))
        if used.add(structure) > window:
            structures.append(structure)
    return sorted(task.scored(structures), key=lambda prediction: prediction.energy)


class UsedPairs:
    """The pairs within a window of any structure so far, as a band of flags."""

    def __init__(self, length: int, span: int, window: int) -> None:
        self._window = window
        # Rows overlap in memory, but only where no pair's window can touch another pair.
        step = min(length, span + 2 * window)
        band = np.zeros(length * (step + 1), np.uint8)
        self._flags = np.ndarray((length, length), np.uint8, band, strides=(step, 1))

    def holds(self, starts: IndexArray, ends: IndexArray) -> BoolArray:
        return self._flags[starts, ends].astype(bool)

    def add(self, structure: Structure) -> int:
        """Mark a structure's pairs, and return how many of them were unused."""
        starts = structure.starts
        ends, window = structure.partners[starts], self._window
        before = self._flags[starts, ends]
        # Thousands of structures may come, and each has few pairs that none had before.
        fresh = before < _CENTRE
        for i, j in zip(starts[fresh].tolist(), ends[fresh].tolist(), strict=True):
            near = self._flags[
                max(i - window, 0) : i + window + 1, max(j - window, 0) : j + window + 1
            ]
            near |= _NEAR
            self._flags[i, j] = _NEAR | _CENTRE
        return len(before) - int(np.count_nonzero(before))

    def unused_among(self, starts: IndexArray, ends: IndexArray) -> Iterator[tuple[int, int]]:
        """Yield each pair that is still unused when its turn comes."""
        for first in range(0, len(starts), _PAIRS_AT_ONCE):
            i, j = starts[first : first + _PAIRS_AT_ONCE], ends[first : first + _PAIRS_AT_ONCE]
            unused = ~self.holds(i, j)
            for pair in zip(i[unused].tolist(), j[unused].tolist(), strict=True):
                if not self._flags[pair]:
                    yield pair
