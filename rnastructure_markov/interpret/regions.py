"""Well-determined regions of a long RNA: where reactivity and entropy are both low."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rnastructure_markov.core.arrays import FloatArray, runs
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.structure import UNPAIRED, Structure

# A median needs values at this share of its window. DMS probes about half of the nucleotides.
LEAST_COVERAGE = 0.25
WINDOWS_AT_ONCE = 4096


@dataclass(frozen=True)
class RegionCriteria:
    """What counts as a region of low reactivity and low entropy, for `fold_genome`.

    Args:
        window: The width of the centred medians; odd.
        max_reactivity, max_entropy: The highest medians in a region. None is the median over the
            whole RNA.
        min_length: Shorter stretches are dropped.
        max_gap: Regions are joined across this many nucleotides.
        whole_pairs: Widen each region until no pair leaves it.

    Raises:
        InputError: A value is out of range.

    Example:
        >>> import rnastructure_markov as rm
        >>> rm.RegionCriteria(max_entropy=0.04).window
        55
    """

    window: int = 55
    max_reactivity: float | None = None
    max_entropy: float | None = None
    min_length: int = 40
    max_gap: int = 9
    whole_pairs: bool = False

    def __post_init__(self) -> None:
        if self.window < 1 or self.window % 2 == 0:
            raise InputError(f"a centred window needs a positive, odd size, not {self.window}")
        if self.min_length < 1 or self.max_gap < 0:
            raise InputError("a region's least length must be positive, and its gap not negative")
        if any(math.isnan(limit or 0) for limit in (self.max_reactivity, self.max_entropy)):
            raise InputError("a region's thresholds must be numbers")


@dataclass(frozen=True)
class Region:
    """Nucleotides `start` to `end`, counted as slices and BED do, with the pairs inside them."""

    start: int
    end: int
    sequence: str
    pairing: Structure  # positions count from `start`
    median_reactivity: float
    median_entropy: float

    @property
    def structure(self) -> str:
        """Dot-bracket notation."""
        return self.pairing.dot_bracket


def rolling_median(values: FloatArray, window: int) -> FloatArray:
    """Return the median of the values in a centred window, which the ends cut short.

    NaN is left out. Where under a quarter of a window has values, the median is NaN.
    """
    length, half = len(values), min(window // 2, len(values))
    windows = sliding_window_view(np.pad(values, half, constant_values=np.nan), 2 * half + 1)
    positions = np.arange(length)
    starts, ends = np.maximum(positions - half, 0), np.minimum(positions + half + 1, length)
    seen = np.concatenate([[0], np.cumsum(~np.isnan(values))])
    counts = seen[ends] - seen[starts]
    middles = np.stack([(counts - 1) // 2, counts // 2], axis=1)
    medians = np.empty(length)
    for first in range(0, length, WINDOWS_AT_ONCE):
        block = slice(first, first + WINDOWS_AT_ONCE)
        ranked = np.sort(windows[block], axis=1)  # NaN sorts last
        medians[block] = np.take_along_axis(ranked, middles[block], axis=1).mean(axis=1)
    medians[counts < LEAST_COVERAGE * (ends - starts)] = np.nan
    return medians


def _join(spans: list[tuple[int, int]], max_gap: int) -> list[tuple[int, int]]:
    joined: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if joined and start - joined[-1][1] <= max_gap:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def _widen(start: int, end: int, pairing: Structure) -> tuple[int, int]:
    while True:
        partners = pairing.partners[start:end]
        reached = np.append(partners[partners != UNPAIRED], [start, end - 1])
        wider = int(reached.min()), int(reached.max()) + 1
        if wider == (start, end):
            return wider
        start, end = wider


@dataclass(frozen=True, eq=False)
class RegionScan:
    """Regions, with the tracks and thresholds that gave them. Missing reactivities stay NaN."""

    median_reactivity: FloatArray
    median_entropy: FloatArray
    max_reactivity: float
    max_entropy: float
    regions: list[Region]


def scan_regions(
    sequence: str,
    pairing: Structure,
    reactivities: FloatArray,
    entropy: FloatArray,
    criteria: RegionCriteria,
) -> RegionScan:
    """Find where both rolling medians are at most their thresholds. No data gives no region."""
    measured = ~np.isnan(reactivities)
    max_reactivity, max_entropy = criteria.max_reactivity, criteria.max_entropy
    if max_reactivity is None:
        max_reactivity = float(np.median(reactivities[measured])) if measured.any() else math.nan
    if max_entropy is None:
        max_entropy = float(np.median(entropy))

    median_reactivity = rolling_median(reactivities, criteria.window)
    median_entropy = rolling_median(entropy, criteria.window)
    covered = np.zeros_like(measured)
    for start, end in _join(runs(measured).tolist(), criteria.max_gap):
        covered[start:end] = True
    low = covered & (median_reactivity <= max_reactivity) & (median_entropy <= max_entropy)

    spans = [span for span in runs(low).tolist() if span[1] - span[0] >= criteria.min_length]
    spans = _join([span for span in spans if measured[slice(*span)].any()], criteria.max_gap)
    if criteria.whole_pairs:
        spans = _join([_widen(start, end, pairing) for start, end in spans], max_gap=0)
    regions = [
        Region(
            start,
            end,
            sequence[start:end],
            pairing.within(start, end),
            float(np.nanmedian(reactivities[start:end])),
            float(np.median(entropy[start:end])),
        )
        for start, end in spans
    ]
    median_reactivity[~measured] = np.nan
    return RegionScan(median_reactivity, median_entropy, max_reactivity, max_entropy, regions)
