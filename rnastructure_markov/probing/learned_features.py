"""What the learned model's networks read at each nucleotide. Nothing depends on a profile's scale.

A stored model's weights go with these columns, so a change here needs a new `kind` of model.
"""

import math
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.sequence import LETTERS, C, G, N, U, encode
from rnastructure_markov.probing.linear_features import levels_and_ranks, trust_in
from rnastructure_markov.probing.network import Matrix

SEQUENCE_FEATURES, PROFILE_FEATURES = 50, 60
_IS_LETTER = np.eye(len(LETTERS), 4, dtype=np.float32)
_REACH = 5
_FEWEST_TO_RANK = 4
# Estimates from few values start from this many imagined ordinary ones.
_PRIOR_COUNT, _USUAL_CORRELATION = 10, 0.35


class ProfileFeatures(NamedTuple):
    matrix: Matrix
    deigan: FloatArray  # Deigan's term, for the profile as if it were normalised
    trust: float  # from 0 for noise to 1
    correlation: float  # of neighbours' ranks


def sequence_features(sequence: str) -> Matrix:
    """The letters from 4 before to 5 after, and the composition near and far."""
    codes = encode(sequence)
    letters, one = _IS_LETTER[codes], np.ones(len(codes))
    columns = [
        3 * _nearby(letter - 0.25, width) / cover
        for width in (3, 12)
        for cover in [_nearby(one, width) + 1]
        for letter in letters.T
    ]
    # Known structures cover only so much of the range.
    strong = min(max(float(letters[:, C : G + 1].sum()) / len(codes), 0.3), 0.75)
    columns += [one * 8 * (strong - 0.55), one * _log_length(len(codes))]
    centred = letters - 0.25 * (codes != N)[:, None]
    return _joined(_windows(centred, range(-4, 6)), np.transpose(columns))


def profile_features(sequence: str, values: FloatArray, reagent: str) -> ProfileFeatures | None:
    """The reactivities from 2 before to 3 after, their letters, and how good the profile is.

    None if no value stands out from the others.
    """
    codes = encode(sequence)
    is_dms, letters = reagent != "shape", _IS_LETTER[codes]
    # DMS marks G and U far less than A and C, so each of the two is ranked by itself.
    groups = [codes <= (C if is_dms else N), *([codes == G, codes == U] * (reagent == "dms4"))]
    tracks = np.zeros((4, len(codes)))
    for group in groups:
        known = group & (values == values)
        if np.count_nonzero(known) >= _FEWEST_TO_RANK and (
            found := levels_and_ranks(values[known])
        ):
            tracks[:3, known], tracks[3, known] = found, 1
    # Those are faint and noisy, so they get columns of their own and enter no other.
    faint = (tracks[0] * ~groups[0])[:, None] * letters[:, [U, G]]
    level, rank, deigan, measured = tracks * groups[0]
    if not measured.any():
        return None

    counts = np.bincount(codes, measured, len(LETTERS))
    by_letter = np.bincount(codes, rank, len(LETTERS)) / (counts + _PRIOR_COUNT)
    own = rank - measured * by_letter[codes]
    agreement = own[1:] @ own[:-1] / (own @ own / measured.sum())
    links = measured[1:] @ measured[:-1]
    correlation = (agreement + _USUAL_CORRELATION * _PRIOR_COUNT) / (links + _PRIOR_COUNT)
    whole = np.array(
        [
            is_dms,
            3 * (correlation - _USUAL_CORRELATION),
            _log_length(len(codes)),
            3 * (by_letter[0] - by_letter[1]),  # reagents differ in their liking for A over C
        ]
    )

    lettered = letters * level[:, None]
    around = [_nearby(rank, width) / (_nearby(measured, width) + 1) for width in (2, 8)]
    matrix = _joined(
        _windows(np.transpose([level, rank, measured]), range(-2, 4)),
        _windows(faint, (-1, 0, 1)),
        _windows(letters, (-1, 0, 1)),
        lettered,
        lettered * is_dms,
        np.transpose([*around, rank * np.append(rank[1:], 0), own]),
        *(np.outer(track, whole) for track in (np.ones(len(codes)), level, rank)),
    )
    return ProfileFeatures(matrix, deigan, trust_in(codes, rank, measured), float(correlation))


def _log_length(length: int) -> float:
    return min(max(math.log10(length / 100), -0.5), 1.0)


def _nearby(track: FloatArray, width: int) -> FloatArray:
    """A sum weighted by a Gaussian of this standard deviation."""
    return np.convolve(track, _bell(width))[3 * width : -3 * width]


@cache
def _bell(width: int) -> FloatArray:
    return np.exp(-0.5 * (np.arange(-3 * width, 3 * width + 1) / width) ** 2)


def _windows(columns: FloatArray | Matrix, offsets: Iterable[int]) -> Matrix:
    """The columns as seen from each offset. They are 0 past the ends."""
    length = len(columns)
    padded = np.zeros((length + 2 * _REACH, columns.shape[1]), np.float32)
    padded[_REACH:-_REACH] = columns
    return np.hstack([padded[_REACH + offset :][:length] for offset in offsets])


def _joined(*columns: FloatArray | Matrix) -> Matrix:
    return np.concatenate(columns, axis=1, dtype=np.float32)
