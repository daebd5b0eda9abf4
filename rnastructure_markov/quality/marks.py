"""Finding numbers that stand for "no data", such as -1, -100 or 999, among measurements."""

import numpy as np

from rnastructure_markov.core.arrays import FloatArray

_HIGHEST_NEGATIVE, _LOWEST_POSITIVE = -1, 99
_RECURRING = 3
# Values that were clipped at a limit have many neighbours just inside it, and a mark has few.
_MARKS_FOR_A_NEIGHBOUR = 10


def missing_marks(values: FloatArray) -> dict[float, int]:
    """Return each far-out number that is a mark, with how often it occurs."""
    far = (values <= _HIGHEST_NEGATIVE) | (values >= _LOWEST_POSITIVE)
    if not np.count_nonzero(far):
        return {}
    numbers, counts = np.unique(values[far], return_counts=True)
    suspect = (numbers % 1 == 0) | (counts >= _RECURRING)
    if not suspect.any():
        return {}
    present = values[values == values]
    # Among counts a whole number is nothing special, so each suspect is a neighbour of the others.
    counted = not (present % 1).any()
    others = np.sort(present if counted else present[~np.isin(present, numbers[suspect])])
    marks = {}
    for number, count in zip(numbers[suspect].tolist(), counts[suspect].tolist(), strict=True):
        if number > 0 and counted and (count < _RECURRING or set(f"{number:.0f}") != {"9"}):
            continue
        inward = number * (0.5 if count >= _RECURRING else 0.2)
        if number < 0:
            neighbours = int(np.searchsorted(others, inward, "right"))
        else:
            neighbours = len(others) - int(np.searchsorted(others, inward, "left"))
        if (neighbours - count * counted) * _MARKS_FOR_A_NEIGHBOUR <= count:
            marks[number] = count
    return marks
