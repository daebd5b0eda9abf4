"""Putting reactivities on the scale that the models expect, and telling which scale they are on.

On that scale, unreactive nucleotides are near 0 and the reactive tenth is at about 1 to 2.
"""

import math
from enum import StrEnum

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError

# Fewer values than this say nothing about a scale.
FEWEST_VALUES = 10
# The `level` of normalised profiles in the literature runs from 1.0 to 4.2, and that of profiles
# clipped to 0-1 from 0.6. Raw mutation rates are under 0.2.
LOWEST_LEVEL, HIGHEST_LEVEL = 0.35, 6.0
HIGHEST_MEDIAN = 1.5
# Between these and the limits above, a profile is folded, but its scale is a concern.
USUAL_LEVELS = (0.7, 3.0)
OFF_SCALE_NOTE = "the scale of the reactivities is"
# Reactivities reach much farther above zero than below, by their 5th and 95th percentiles.
_FEWEST_TO_DOUBT = 20
_REACH_OF_NOISE, _REACH_OF_LOGARITHMS = 0.6, 2.0
# Noise has no top 1% that stands this far above its 95th percentile; noisy real data can.
_STANDING_OUT = 3
# Profiles on a 0-1 scale are multiplied by this; benchmarks/unit_scale.py measures it.
UNIT_SCALE_FACTOR = 1.4


class Scale(StrEnum):
    """What a profile's values look like."""

    NORMALISED = "normalised"
    UNIT = "0-1"
    TOO_LOW = "too low"
    TOO_HIGH = "too high"
    LOGARITHMIC = "logarithmic"
    UNKNOWN = "unknown"  # too few values to tell


def ranked(values: FloatArray) -> FloatArray:
    """Return the values that aren't missing, largest first."""
    present: FloatArray = values[values == values]
    present.sort()
    return present[::-1]


def ranks(values: FloatArray) -> FloatArray:
    """Return the values' ranks, with mean 0 and variance 1. Ties share a rank; none is missing."""
    ascending = np.sort(values)
    doubled = ascending.searchsorted(values, "left") + ascending.searchsorted(values, "right")
    centred: FloatArray = doubled - float(len(values))
    return centred / (math.sqrt(centred @ centred / len(values)) or 1.0)


def level(descending: FloatArray) -> float:
    """The mean of the 8% of values that follow the top 2%; the top one never counts."""
    skipped = max(len(descending) // 50, 1 if len(descending) >= FEWEST_VALUES else 0)
    top = descending[skipped : max(len(descending) // 10, skipped + 1)]
    return float(sum(top.tolist())) / len(top)


def scale_of(descending: FloatArray) -> Scale:
    """Tell which scale a profile is on, from its `ranked` values."""
    if len(descending) < FEWEST_VALUES:
        extreme = len(descending) and descending[len(descending) // 2] > HIGHEST_LEVEL
        return Scale.TOO_HIGH if extreme else Scale.UNKNOWN
    if _reaches_below_zero(descending, 0.6, _REACH_OF_LOGARITHMS):
        return Scale.LOGARITHMIC
    top = level(descending)
    if top > HIGHEST_LEVEL or descending[len(descending) // 2] > HIGHEST_MEDIAN:
        return Scale.TOO_HIGH
    bounded = descending[0] <= 1 and descending[-1] >= 0
    # A short stretch of a 0-1 or normalised profile may be all helix; its peak still tells.
    if top < LOWEST_LEVEL and (len(descending) >= 50 or descending[0] < 2 * LOWEST_LEVEL):
        return Scale.TOO_LOW
    return Scale.UNIT if bounded else Scale.NORMALISED


def _reaches_below_zero(descending: FloatArray, share: float, reach: float) -> bool:
    """Whether this share is negative, and goes `reach` times as far down as the rest goes up."""
    count = len(descending)
    if count < _FEWEST_TO_DOUBT or descending[int(count * (1 - share))] >= 0:
        return False
    return bool(-descending[-1 - count // 20] >= reach * descending[count // 20])


def doubt_about(descending: FloatArray) -> str | None:
    """Say so if `ranked` values have too many negatives to be reactivities."""
    if not _reaches_below_zero(descending, 0.3, _REACH_OF_NOISE):
        return None
    negative = f"({np.count_nonzero(descending < 0)} of {len(descending)} are negative)"
    if scale_of(descending) is Scale.LOGARITHMIC:
        return (
            f"mostly negative values look like logarithms or differences {negative}, where the "
            "models need plain reactivities"
        )
    if descending[len(descending) // 100] > _STANDING_OUT * descending[len(descending) // 20] > 0:
        return None
    return (
        f"the values look like noise about 0 {negative}; the probing may have failed, or they "
        "may be differences, z-scores or logarithms"
    )


def two_eight_factor(values: FloatArray) -> float:
    """The 2-8% rule's divisor: drop the top 2%, and average the next 8%."""
    descending = _enough(values)
    skipped = len(descending) // 50
    return _positive(descending[skipped : max(len(descending) // 10, skipped + 1)].mean())


def box_plot_factor(values: FloatArray) -> float:
    """The box-plot rule's divisor, as ShapeMapper has it: the mean of a tenth, after outliers.

    Outliers start at 1.5 interquartile ranges, or at the 90th percentile if that is higher (the
    95th, of under 100 values).
    """
    descending = _enough(values)
    count = len(descending)
    lower, upper = _percentiles(descending, 25, 75)
    limit = max(1.5 * (upper - lower), descending[count // (10 if count >= 100 else 20)])
    top = descending[descending < limit][: count // 10]
    if len(top) < count // 10 or top[-1] <= 0:
        # In sparse or coarse data, nothing but zeros may lie under the limit.
        top = descending[: count // 10]
    return _positive(top.mean())


def winsorising_bounds(values: FloatArray) -> tuple[float, float]:
    """The 5th and 95th percentiles, at which 90% winsorising clips. Neither is negative."""
    low, high = (max(bound, 0.0) for bound in _percentiles(_enough(values), 5, 95))
    return low, _positive(high)


def _percentiles(descending: FloatArray, *percents: float) -> list[float]:
    places = [(len(descending) - 1) * (1 - percent / 100) for percent in percents]
    return [
        float(descending[int(p)] + (descending[math.ceil(p)] - descending[int(p)]) * (p % 1))
        for p in places
    ]


def _enough(values: FloatArray) -> FloatArray:
    descending = ranked(values)
    if len(descending) < FEWEST_VALUES:
        raise InputError(f"{len(descending)} values are too few to normalise")
    return descending


def _positive(factor: float) -> float:
    if not 1e-100 < factor < 1e100:
        raise InputError("the profile can't be normalised, since hardly any value stands out")
    return float(factor)


METHODS = ("box-plot", "2-8", "winsorise")


def normalise(
    values: FloatArray, method: str = "box-plot", basis: FloatArray | None = None
) -> tuple[FloatArray, float]:
    """Return the normalised values and the divisor. Missing values stay missing.

    The divisor comes from `basis` if that is given, such as A and C alone for DMS.
    Winsorising gives values from 0 to 1.
    """
    basis = values if basis is None else basis
    if method == "winsorise":
        low, high = winsorising_bounds(basis)
        return np.clip(values, low, high) / high, high
    if method not in METHODS:
        raise InputError(f"the normalisation {method!r} is none of {', '.join(METHODS)}")
    factor = box_plot_factor(basis) if method == "box-plot" else two_eight_factor(basis)
    return values / factor, factor
