"""Telling DMS from SHAPE by which nucleotides react: DMS marks A and C, and SHAPE all four."""

from enum import StrEnum

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.sequence import LETTERS, A, C, G, U, encode

_FEWEST_AC, _FEWEST_GU = 3, 3
# G and U count as left out if their share with data is under this part of that of A and C.
_LEFT_OUT = 0.15
# The mean of G and U over that of A and C is 0.4 or more in published SHAPE profiles.
_QUIET = 0.3
_FEWEST_TO_COMPARE = 8


class Likely(StrEnum):
    """What the data say of their reagent."""

    SHAPE = "shape"
    DMS = "dms"
    UNCLEAR = "unclear"  # only A reacts: DMS, or SHAPE on an RNA whose loops are all A


def likely_reagent(sequence: str, values: FloatArray) -> Likely:
    """Judge a profile on any scale."""
    codes = encode(sequence)
    measured = np.flatnonzero(values == values)
    if not len(measured):
        return Likely.SHAPE
    letters, size = codes[measured], len(LETTERS)
    counts = np.bincount(letters, minlength=size).tolist()
    ac, gu = counts[A] + counts[C], counts[G] + counts[U]
    if gu < ac and ac >= _FEWEST_AC:
        covered = np.bincount(codes[measured[0] : measured[-1] + 1], minlength=size).tolist()
        all_ac, all_gu = covered[A] + covered[C], covered[G] + covered[U]
        if all_gu >= _FEWEST_GU and gu / all_gu < _LEFT_OUT * ac / all_ac:
            return Likely.DMS
    if min(ac, gu) < _FEWEST_TO_COMPARE:
        return Likely.SHAPE
    sums = np.bincount(letters, np.maximum(values[measured], 0), minlength=size).tolist()
    gu_mean = (sums[G] + sums[U]) / gu
    if not gu_mean < _QUIET * (sums[A] + sums[C]) / ac:
        return Likely.SHAPE
    return Likely.DMS if gu_mean == 0 or sums[C] > 2 * gu_mean * counts[C] else Likely.UNCLEAR


def on_a_and_c(sequence: str, values: FloatArray) -> FloatArray:
    """Return the values of the nucleotides that DMS marks."""
    codes = encode(sequence)
    return values.compress((codes == A) | (codes == C))
