"""What the learned model reads at each nucleotide. No feature depends on the profile's scale.

A feature is a product of tracks, each perhaps taken at an offset: "level*level[+1]" is a
nucleotide's level times that of its 3' neighbour. docs/learned.md defines the tracks.
"""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.sequence import C, encode

SEQUENCE_TRACKS = ("one", "A", "C", "G", "U", "nearby_A", "nearby_GC", "overall_GC")
PROFILE_TRACKS = ("measured", "level", "rank")
_FACTOR = re.compile(rf"({'|'.join(SEQUENCE_TRACKS + PROFILE_TRACKS)})(?:\[([+-]\d)\])?")
_REACH = 9
_NEARBY = np.exp(-0.5 * (np.arange(-_REACH, _REACH + 1) / 3) ** 2)
# The spread of a rank that runs from -1 to 1. Levels get the same.
_SPREAD = 3**-0.5


@cache
def factors(feature: str) -> tuple[tuple[str, int], ...]:
    """The track and offset of each factor of a feature."""
    matches = [_FACTOR.fullmatch(factor) for factor in feature.split("*")]
    if not all(matches):
        raise InputError(f"unknown feature {feature!r}")
    return tuple((match[1], int(match[2] or 0)) for match in matches if match)


def reads_profile(feature: str) -> bool:
    return any(track in PROFILE_TRACKS for track, _ in factors(feature))


def usable_values(sequence: str, reactivities: FloatArray, reagent: str) -> FloatArray:
    """DMS says little about G and U, so values there count as missing."""
    return (
        np.where(encode(sequence) <= C, reactivities, np.nan) if reagent == "dms" else reactivities
    )


def tracks_of(sequence: str, values: FloatArray) -> dict[str, FloatArray]:
    """Every track, from a sequence and its `usable_values`."""
    codes = encode(sequence)
    tracks = {letter: (codes == code).astype(float) for code, letter in enumerate("ACGU")}
    tracks["one"] = np.ones(len(codes))
    strong = tracks["C"] + tracks["G"]
    cover = _nearby(tracks["one"]) + 1
    tracks["nearby_A"] = 3 * (_nearby(tracks["A"]) / cover - 0.25)
    tracks["nearby_GC"] = 3 * (_nearby(strong) / cover - 0.5)
    tracks["overall_GC"] = np.full(len(codes), 8 * (strong.mean() - 0.55))
    measured = ~np.isnan(values)
    level, rank = np.zeros((2, len(codes)))
    known = values[measured]
    if len(known) and known.max() > max(known.min(), 0):
        ascending = np.sort(known)
        rank[measured] = (
            ascending.searchsorted(known) + ascending.searchsorted(known, "right")
        ) / len(known) - 1
        positive = np.maximum(known, 0)
        high = np.maximum(ascending[int(0.6 * len(known)) : int(0.95 * len(known)) + 1], 0).mean()
        saturated = positive / (positive + (high or positive.max()))
        level[measured] = _SPREAD * (saturated - saturated.mean()) / saturated.std()
    return tracks | {"measured": measured.astype(float), "level": level, "rank": rank}


def _nearby(track: FloatArray) -> FloatArray:
    return np.convolve(track, _NEARBY)[_REACH:-_REACH]


def feature_matrix(features: Sequence[str], tracks: dict[str, FloatArray]) -> FloatArray:
    """A row for each feature. Tracks are 0 past the ends."""
    length = len(tracks["one"])
    padded = np.zeros((len(tracks), length + 2 * _REACH))
    padded[:, _REACH:-_REACH] = list(tracks.values())
    rows = dict(zip(tracks, padded, strict=True))
    matrix = np.ones((len(features), length))
    for row, feature in zip(matrix, features, strict=True):
        for track, offset in factors(feature):
            row *= rows[track][_REACH + offset : _REACH + offset + length]
    return matrix
