"""Zuker suboptimal structures, chosen by RNAstructure's rules."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Unpack

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.arrays import BoolArray, IndexArray
from rnastructure_markov.core.prediction import Prediction
from rnastructure_markov.core.structure import UNPAIRED, Structure
from rnastructure_markov.folding.options import EnergyOptions, check_count, check_number
from rnastructure_markov.folding.task import Task, unsatisfiable

_LENGTHS = (50, 120, 300, 500, 800, 1200)
_WINDOWS = (2, 3, 5, 7, 11, 15, 20)


def default_window(length: int) -> int:
    return _WINDOWS[bisect_left(_LENGTHS, length)]


def suboptimal(
    sequence: str,
    reactivities: npt.ArrayLike | None = None,
    *,
    count: int = 20,
    percent: float = 10,
    window: int | None = None,
    **options: Unpack[EnergyOptions],
) -> list[Prediction]:
    """Return up to `count` distinct structures within `percent` of the minimum energy, best first.

    Each is the best structure that holds some pair. It is kept if more than `window` of its pairs
    are farther than `window` from those of all structures found before it.
    """
    check_count("count", count, 1)
    check_number("percent", percent, 0)
    if window is not None:
        check_count("window", window, 0)
    task = Task.prepare(sequence, reactivities, **options)
    window = min(default_window(len(sequence)) if window is None else window, len(sequence))
    threads = task.reserve("suboptimal")
    tables = task.kernel.BestByPair(task.problem, threads, task.settings.progress)
    if np.isinf(minimum := tables.minimum()):
        raise unsatisfiable()

    structures = [Structure(tables.best())]
    used = UsedPairs(len(sequence), task.span, window)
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
    predictions = [Prediction(sequence, each, task.energy(each)) for each in structures]
    return sorted(predictions, key=lambda prediction: prediction.energy)


class UsedPairs:
    """The pairs within a window of any structure so far, as a band of flags."""

    def __init__(self, length: int, span: int, window: int) -> None:
        self._length, self._span, self._window = length, span, window
        self._flags = np.zeros(length * (span + 1), bool)
        self._centres: set[tuple[int, int]] = set()
        self._last = np.full(length, UNPAIRED, np.int32)

    def holds(self, starts: IndexArray, ends: IndexArray) -> BoolArray:
        return self._flags.take(starts.astype(np.int64) * self._span + ends)

    def add(self, structure: Structure) -> int:
        """Mark a structure's pairs, and return how many of them were unused."""
        # Thousands of structures may come, and each shares most of its pairs with the last.
        partners = structure.partners
        moved = np.flatnonzero((partners != self._last) & (partners > np.arange(self._length)))
        self._last = partners
        fresh = set(zip(moved.tolist(), partners[moved].tolist(), strict=True)) - self._centres
        self._centres |= fresh
        starts, ends = np.array(list(fresh), np.int32).reshape(-1, 2).T
        unused = len(fresh) - int(self.holds(starts, ends).sum())
        nearby = np.arange(-self._window, self._window + 1)
        for i, j in fresh:
            rows, columns = (i + nearby)[:, None], j + nearby
            real = (rows >= 0) & (columns > rows) & (columns - rows < self._span)
            self._flags[(rows * self._span + columns)[real & (columns < self._length)]] = True
        return unused

    def unused_among(self, starts: IndexArray, ends: IndexArray) -> Iterator[tuple[int, int]]:
        """Yield each pair that is still unused when its turn comes."""
        chunk = 1024
        position = 0
        while position < len(starts):
            held = self.holds(starts[position:][:chunk], ends[position:][:chunk])
            if held.all():
                position += chunk
            else:
                position += int(held.argmin())
                yield int(starts[position]), int(ends[position])
                position += 1
