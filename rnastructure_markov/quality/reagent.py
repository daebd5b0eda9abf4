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
# At high pH DMS marks G and U too, but A and C still lead. C is the least reactive in SHAPE:
# the lesser of A and C is at most 1.35 times G and U in published profiles.
_LEADING = 1.5
_FEWEST_TO_BE_SURE = 200
_CLEAR_LEAD = 2.5  # standard errors; under 0.3% of short stretches of SHAPE profiles pass both
_FEWEST_FOR_SHIFT = 20


class Likely(StrEnum):
    """What the data say of their reagent."""

    SHAPE = "shape"
    DMS = "dms"
    UNCLEAR = "unclear"  # it leans toward DMS, as SHAPE on a short or designed RNA can


def likely_reagent(sequence: str, values: FloatArray) -> Likely:
    """Judge a profile on any scale."""
    codes = encode(sequence)
    known, size = values == values, len(LETTERS)
    counts = np.bincount(codes, known, size).tolist()
    ac, gu = counts[A] + counts[C], counts[G] + counts[U]
    if gu < ac and ac >= _FEWEST_AC and sum(counts) < len(values):
        (measured,) = known.nonzero()
        covered = np.bincount(codes[measured[0] : measured[-1] + 1], minlength=size).tolist()
        all_ac, all_gu = covered[A] + covered[C], covered[G] + covered[U]
        if all_gu >= _FEWEST_GU and gu / all_gu < _LEFT_OUT * ac / all_ac:
            return Likely.DMS
    if min(ac, gu) < _FEWEST_TO_COMPARE:
        return Likely.SHAPE
    sums = np.bincount(codes, np.fmax(values, 0.0), size).tolist()
    gu_mean = (sums[G] + sums[U]) / gu
    lead = _LEADING * gu_mean
    both_lead = sums[A] > lead * counts[A] and sums[C] > lead * counts[C]
    quiet = gu_mean < _QUIET * (sums[A] + sums[C]) / ac
    if (quiet and gu_mean == 0) or (both_lead and (quiet or ac + gu >= _FEWEST_TO_BE_SURE)):
        return Likely.DMS
    if both_lead:
        error = np.maximum(values[known], 0).std() * (1 / ac + 1 / gu) ** 0.5
        if (sums[A] + sums[C]) / ac - gu_mean > _CLEAR_LEAD * error:
            return Likely.DMS
    return Likely.UNCLEAR if quiet or both_lead else Likely.SHAPE


def dms_offset(sequence: str, values: FloatArray) -> int:
    """Return the small shift, if any, that would put every value on an A or a C."""
    (measured,) = (values == values).nonzero()
    if len(measured) < _FEWEST_FOR_SHIFT or len(measured) > 0.8 * (measured[-1] - measured[0]):
        return 0
    marked = np.pad(encode(sequence) <= C, 2, constant_values=True)
    return next((k for k in (0, 1, -1, 2, -2) if marked[measured + 2 + k].all()), 0)


def on_a_and_c(sequence: str, values: FloatArray) -> FloatArray:
    """Return the values of the nucleotides that DMS marks."""
    codes = encode(sequence)
    return values.compress((codes == A) | (codes == C))
