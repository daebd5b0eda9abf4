"""Tests and intervals for paired differences."""

import numpy as np
from scipy import stats

from rnastructure_markov.core.arrays import FloatArray

RESAMPLES = 10_000


def signed_rank_p(differences: FloatArray, alternative: str) -> float:
    """The Wilcoxon signed-rank p-value, with zero differences left out; NaN if there is no data."""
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
