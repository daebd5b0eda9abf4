"""What the linear model reads at each nucleotide. No feature depends on the profile's scale.

A feature is a product of tracks, each perhaps taken at an offset: "rank*rank[+1]" is a
nucleotide's rank times that of its 3' neighbour.
"""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import zip_longest

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.sequence import LETTERS, C, encode
from rnastructure_markov.probing.deigan import deigan_energies
from rnastructure_markov.probing.states import CLIP
from rnastructure_markov.probing.terms import Conditions

SEQUENCE_TRACKS = ("one", "A", "C", "G", "U", "nearby_A", "nearby_GC", "overall_GC")
SIGNAL_TRACKS = ("level", "rank", "deigan")
PROFILE_TRACKS = ("measured", *SIGNAL_TRACKS)
TRACKS = SEQUENCE_TRACKS + PROFILE_TRACKS
_FACTOR = re.compile(rf"({'|'.join(TRACKS)})(?:\[([+-][0-9])\])?")
_REACH = 9
_IS_LETTER = np.eye(4, len(LETTERS))
_NEARBY = np.exp(-0.5 * (np.arange(-_REACH, _REACH + 1) / 3) ** 2)
# The standard deviation of a rank that runs from -1 to 1. Levels get the same.
_SPREAD = 3**-0.5
# Ordinary profiles are within these limits. They hold back one that is nearly all zeros.
_LEAST_CONTRAST, _HIGHEST_LEVEL = 0.1, 2.0
# The typical reactive value of a normalised profile, and Deigan's term for that scale.
_TYPICAL = 0.8
_DEIGAN = Conditions(slope=1.8, intercept=-0.6, rt=math.nan, truncate=False)
# Neighbours' ranks correlate by about 0.5 in published profiles, rarely under 0.2; in noise, by 0.
_USUAL_CORRELATION, _TRUSTED_CORRELATION = 0.5, 0.2
# A letter's mean rank, and the correlation, start from this many imagined ordinary values.
_PRIOR_COUNT = 10


@cache
def factors(feature: str) -> tuple[tuple[str, int], ...]:
    """The track and offset of each factor of a feature."""
    matches = [_FACTOR.fullmatch(factor) for factor in feature.split("*")]
    if not all(matches):
        raise InputError(f"unknown feature {feature!r}")
    return tuple((match[1], int(match[2] or 0)) for match in matches if match)


@cache
def reads(feature: str, tracks: tuple[str, ...]) -> bool:
    return any(track in tracks for track, _ in factors(feature))


def usable_values(sequence: str, reactivities: FloatArray, reagent: str) -> FloatArray:
    """DMS says little about G and U, so values there count as missing."""
    if reagent == "dms":
        return np.where(encode(sequence) <= C, reactivities, np.nan)
    return reactivities


def tracks_of(sequence: str, values: FloatArray) -> dict[str, FloatArray]:
    """Every track, from a sequence and its `usable_values`."""
    codes = encode(sequence)
    tracks = dict(zip("ACGU", _IS_LETTER.take(codes, 1), strict=True))
    tracks["one"] = np.ones(len(codes))
    strong = tracks["C"] + tracks["G"]
    cover = _nearby(tracks["one"]) + 1
    tracks["nearby_A"] = 3 * (_nearby(tracks["A"]) / cover - 0.25)
    tracks["nearby_GC"] = 3 * (_nearby(strong) / cover - 0.5)
    # Known structures cover only so much of the range.
    tracks["overall_GC"] = np.full(len(codes), 8 * (min(max(_mean(strong), 0.3), 0.75) - 0.55))

    measured = ~np.isnan(values)
    level, rank, deigan = found = np.zeros((3, len(codes)))
    found[:, measured] = levels_and_ranks(values[measured]) or 0
    return tracks | {
        "measured": measured.astype(float),
        "level": level,
        "rank": rank,
        "deigan": deigan,
    }


def levels_and_ranks(known: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray] | None:
    """Each value's level, rank and Deigan term, on any scale. None if no value stands out."""
    ascending = np.sort(known)
    if not len(known) or ascending[-1] <= max(ascending[0], 0):
        return None
    relative = _relative(known, ascending)
    deigan = deigan_energies(np.minimum(_TYPICAL * relative, CLIP), _DEIGAN)
    return _levels(relative), _ranks(known, ascending), deigan


def _mean(values: FloatArray) -> float:
    """Several times quicker than `mean` on a short RNA."""
    return float(np.add.reduce(values)) / len(values)


def _nearby(track: FloatArray) -> FloatArray:
    return np.convolve(track, _NEARBY)[_REACH:-_REACH]


def _ranks(values: FloatArray, ascending: FloatArray) -> FloatArray:
    """From -1 to 1. Equal values share the mean of their ranks."""
    doubled = ascending.searchsorted(values) + ascending.searchsorted(values, "right")
    return doubled / len(values) - 1


def _relative(values: FloatArray, ascending: FloatArray) -> FloatArray:
    """In units of the typical reactive value; negative values count as 0."""
    reactive = ascending[int(0.6 * len(values)) : int(0.95 * len(values)) + 1]
    typical = _mean(np.maximum(reactive, 0.0) / ascending[-1])
    positive: FloatArray = np.maximum(values, 0.0) / ascending[-1]
    return positive / (typical if typical > 1e-9 else 1.0)


def _levels(relative: FloatArray) -> FloatArray:
    """On a curve that flattens above the typical reactive value, standardised."""
    saturated = relative / (relative + 1)
    centred = saturated - _mean(saturated)
    standard = centred / max(math.sqrt(_mean(centred * centred)), _LEAST_CONTRAST)
    levels: FloatArray = np.minimum(_SPREAD * standard, _HIGHEST_LEVEL)
    return levels


def trust_in(codes: npt.NDArray[np.uint8], rank: FloatArray, measured: FloatArray) -> float:
    """From 0 to 1. Helices and loops are runs, so a profile that reports on them has runs too."""
    if not np.count_nonzero(rank):
        return 0.0
    # A reagent's preference for some letters is no noise.
    sums, counts = (np.bincount(codes, track, len(LETTERS)) for track in (rank, measured))
    ranks = rank - measured * (sums / (counts + _PRIOR_COUNT))[codes]
    count = float(np.add.reduce(measured))
    agreement = ranks[1:] @ ranks[:-1] / (ranks @ ranks / count)
    links = measured[1:] @ measured[:-1]
    correlation = (agreement + _USUAL_CORRELATION * _PRIOR_COUNT) / (links + _PRIOR_COUNT)
    enough = min(count / _PRIOR_COUNT, 1)
    return enough * min(max(float(correlation) / _TRUSTED_CORRELATION, 0.0), 1.0)


def trust(sequence: str, tracks: Mapping[str, FloatArray]) -> float:
    return trust_in(encode(sequence), tracks["rank"], tracks["measured"])


def length_factor(length: int) -> float:
    """From 1 at 100 nucleotides to 2 at 1,000: a long RNA has more wrong helices to outweigh."""
    return 1 + min(max(math.log10(length / 100), 0), 1)


class Features:
    """A list of features, ready to be computed all at once."""

    def __init__(self, names: Sequence[str]) -> None:
        self._reads_signal = np.array([reads(name, SIGNAL_TRACKS) for name in names], bool)[:, None]
        # For each place in a product, each feature's track and offset. Short ones end in "one".
        places = zip_longest(*map(factors, names), fillvalue=("one", 0))
        self._factors = [
            np.array([(TRACKS.index(track), _REACH + offset) for track, offset in place]).T
            for place in places
        ]

    def matrix(self, tracks: Mapping[str, FloatArray], strength: float) -> FloatArray:
        """A row a feature, times `strength` if it reads a signal. Tracks are 0 past the ends."""
        length = len(tracks["one"])
        padded = np.zeros((len(TRACKS), length + 2 * _REACH))
        padded[:, _REACH:-_REACH] = [tracks[name] for name in TRACKS]
        # Each track at each offset. `sliding_window_view` would take longer than all the rest.
        shape = len(TRACKS), 2 * _REACH + 1, length
        shifted = np.ndarray(shape, float, padded, strides=(*padded.strides, padded.itemsize))
        matrix: FloatArray = np.where(self._reads_signal, strength, tracks["one"])
        for rows, offsets in self._factors:
            matrix *= shifted[rows, offsets]
        return matrix
