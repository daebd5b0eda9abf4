"""How well scores separate two classes, and tests and intervals for paired differences."""

import numpy as np

from rnastructure_markov.core.arrays import BoolArray, FloatArray

RESAMPLES = 10_000


def auc(positive: BoolArray, scores: FloatArray) -> float:
    """The chance that a positive outscores a negative, a tie counting half.

    Scores that are NaN are left out. The result is NaN if either class is then empty.
    """
    known = ~np.isnan(scores)
    high, low = scores[known & positive], np.sort(scores[known & ~positive])
    if not len(high) or not len(low):
        return np.nan
    below = np.searchsorted(low, high, "left") + np.searchsorted(low, high, "right")
    return float(below.mean()) / 2 / len(low)


def average_precision(positive: BoolArray, scores: FloatArray) -> float:
    """The mean, over positives, of the share of positives among the scores at least as high."""
    high = np.sort(scores[positive])
    found = len(high) - np.searchsorted(high, high)
    return float((found / (len(scores) - np.searchsorted(np.sort(scores), high))).mean())


def signed_rank_p(differences: FloatArray, alternative: str) -> float:
    """The Wilcoxon signed-rank p-value, with zero differences left out; NaN if there is no data."""
    from scipy import stats  # slow to load, and folding needs only `auc`

    if not len(differences):
        return np.nan
    nonzero = differences[differences.round(12) != 0]
    if not len(nonzero):
        return 1.0
    return float(stats.wilcoxon(nonzero, alternative=alternative).pvalue)


def bootstrap_interval(values: FloatArray, seed: int) -> tuple[float, float]:
    """The 95% percentile interval of the mean."""
    means = np.random.default_rng(seed).choice(values, (RESAMPLES, len(values))).mean(axis=1)
    low, high = np.percentile(means, [2.5, 97.5])
    return float(low), float(high)
