"""Whether a profile is out of register with its sequence.

Reactivities are correlated with those expected from each nucleotide's letter and pairing, at
each small shift. A shift is reported when it fits better than none, over the whole RNA or over a
stretch of it.
"""

import math
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.loops import inside_helices
from rnastructure_markov.core.sequence import N, encode
from rnastructure_markov.core.structure import Structure

FARTHEST_SHIFT = 3
FEWEST_VALUES = 20

# Mean squared rank (0 to 1) of SHAPE reactivity for A, C, G, U and N, in the Weeks profiles
# other than TPP and 23S rRNA.
_STACKED = np.array([0.19, 0.12, 0.16, 0.16, 0.16])
_HELIX_END = np.array([0.39, 0.22, 0.25, 0.36, 0.30])
_UNPAIRED = np.array([0.57, 0.46, 0.49, 0.56, 0.52])

# The evidence needed, in standard errors. In a profile that is in register, a shift scores well
# under zero, so little is needed against a reference. A predicted ensemble is often wrong.
_AGAINST_REFERENCE, _AGAINST_ENSEMBLE = 0.3, 1.5
_IN_A_STRETCH = 1.0
_IN_THE_REST = 0.5
_EXTRA_FOR_FARTHER = 1.0  # slips by one are by far the commonest
_CLEAR_LETTER_EFFECT = 30.0  # chi-squared, with three degrees of freedom
_STRETCH_LENGTHS = (60, 120, 240, 480)


@dataclass(frozen=True)
class Shift:
    """Adding `offset` to the profile's positions makes it fit better."""

    offset: int
    evidence: float  # in standard errors
    stretch: tuple[int, int] | None = None  # first and last index, if only a part is off


def shift_against_structure(
    sequence: str, reactivities: FloatArray, structure: Structure
) -> Shift | None:
    """Return the likely shift against a reference structure, or None if there is none."""
    unpaired, stacked = structure.partners < 0, inside_helices(structure)
    expected = _expected(sequence, unpaired.astype(float), stacked.astype(float))
    return _best_shift(sequence, reactivities, expected, _AGAINST_REFERENCE)


def shift_against_ensemble(
    sequence: str, reactivities: FloatArray, unpaired: FloatArray
) -> Shift | None:
    """Return the likely shift against unpaired probabilities that were found without the data."""
    around = np.pad(unpaired, 1, constant_values=1)
    stacked = 1 - np.maximum(unpaired, np.maximum(around[:-2], around[2:]))
    expected = _expected(sequence, unpaired, stacked)
    return _best_shift(sequence, reactivities, expected, _AGAINST_ENSEMBLE)


def _expected(sequence: str, unpaired: FloatArray, stacked: FloatArray) -> FloatArray:
    codes = encode(sequence)
    ends = 1 - unpaired - stacked
    mixed: FloatArray = (
        unpaired * _UNPAIRED[codes] + ends * _HELIX_END[codes] + stacked * _STACKED[codes]
    )
    return mixed


def _best_shift(
    sequence: str, reactivities: FloatArray, expected: FloatArray, needed: float
) -> Shift | None:
    measured = np.flatnonzero(~np.isnan(reactivities))
    if len(measured) < FEWEST_VALUES:
        return None
    _, groups, ties = np.unique(reactivities[measured], return_inverse=True, return_counts=True)
    signal = ((np.cumsum(ties) - (ties - 1) / 2)[groups] / len(measured)) ** 2
    signal -= signal.mean()
    expectations = _expectations(sequence, expected, measured, signal)

    whole: list[tuple[float, Shift]] = []
    partial: list[tuple[float, Shift]] = []
    for offset, moved in expectations.items():
        gain = signal * (moved - expectations[0])
        if not (spread := float(gain.std())) > 1e-9:
            continue
        extra = _EXTRA_FOR_FARTHER * (abs(offset) > 1)
        margin, score, first, last = _best_stretch(gain / spread)
        in_part = Shift(offset, score, (int(measured[first]), int(measured[last])))
        if stands_out := margin > max(needed, _IN_A_STRETCH) + extra:
            partial.append((score, in_part))
        error = spread * math.sqrt(len(gain))
        if (evidence := float(gain.sum()) / error) > needed + extra:
            # Moving everything would be poor advice if some stretch is clearly right as it is,
            # or if all the gain comes from one stretch.
            rest = np.delete(gain, slice(first, last + 1)) / spread
            mixed = stands_out and (
                _best_stretch(-gain / spread)[0] > 0
                or rest.sum() < _IN_THE_REST * math.sqrt(len(rest))
            )
            whole.append(
                ((evidence - extra) * error, in_part if mixed else Shift(offset, evidence))
            )
    return max(whole or partial, key=lambda entry: entry[0], default=(0, None))[1]


def _best_stretch(gain: FloatArray) -> tuple[float, float, int, int]:
    """Return the best stretch's margin over chance, its score, and its first and last index."""
    totals = np.concatenate([[0], np.cumsum(gain)])
    best = (-math.inf, 0.0, 0, 0)
    for length in (length for length in _STRETCH_LENGTHS if 2 * length <= len(gain)):
        scores = (totals[length:] - totals[:-length]) / math.sqrt(length)
        first = int(scores.argmax())
        by_chance = math.sqrt(2 * math.log(len(gain) / length))  # the best of many stretches
        score = float(scores[first])
        best = max(best, (score - by_chance, score, first, first + length - 1))
    return best


def _expectations(
    sequence: str, expected: FloatArray, measured: npt.NDArray[np.intp], signal: FloatArray
) -> dict[int, FloatArray]:
    """Return, for each offset, what is expected of each measured value.

    Reagents favour different letters. If the profile clearly shows which, each offset gets the
    letter effects that it shows, in place of those of the Weeks profiles.
    """
    codes = np.pad(encode(sequence), FARTHEST_SHIFT, constant_values=N)
    padded = np.pad(expected - expected.mean(), FARTHEST_SHIFT)
    assumed, own, clearest = {}, {}, 0.0
    for offset in range(-FARTHEST_SHIFT, FARTHEST_SHIFT + 1):
        places = measured + FARTHEST_SHIFT + offset
        letters, assumed[offset] = codes[places], padded[places]
        counts = np.maximum(np.bincount(letters), 1)
        seen = np.bincount(letters, signal) / counts
        usual = np.bincount(letters, assumed[offset]) / counts
        own[offset] = assumed[offset] + (seen - usual)[letters]
        clearest = max(clearest, float((counts * seen**2).sum()))
    return own if clearest > _CLEAR_LETTER_EFFECT * signal.var() else assumed
