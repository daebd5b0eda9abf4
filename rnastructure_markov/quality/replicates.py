"""Averaging replicates, and saying how well they agree."""

import re
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.quality.reagent import informative

LOW_CORRELATION = 0.5
_FEWEST_SHARED = 10
_DISAGREE = "the replicates disagree"
_NOTE = re.compile(rf"\d+ replicates were averaged|{_DISAGREE}")


class Agreement(NamedTuple):
    """Pearson's r of the two replicates that agree least."""

    r: float
    shared: int  # the informative nucleotides that both have
    pair: tuple[int, int]  # counted from 1


def average_replicates(
    replicates: Sequence[FloatArray], errors: Sequence[FloatArray | None]
) -> tuple[FloatArray, FloatArray]:
    """Return the mean of the replicates that have data at each position, and its standard error.

    That is the larger of two estimates: from their scatter, and from their own errors.
    """
    values = np.array(replicates)
    present = ~np.isnan(values)
    stated = np.array([np.full(values.shape[1], np.nan) if e is None else e for e in errors])
    count = present.sum(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.nansum(values, axis=0) / count
        scatter = np.sqrt(np.nansum((values - mean) ** 2, axis=0) / (count - 1) / count)
        propagated = np.sqrt(np.where(present, stated**2, 0).sum(axis=0)) / count
    return mean, np.fmax(np.where(count > 1, scatter, np.nan), propagated)


def agreement(sequence: str, replicates: Sequence[FloatArray], reagent: str) -> Agreement | None:
    """Compare every two replicates that overlap enough; None if no two do."""
    found = []
    usable = [informative(sequence, values, reagent) for values in replicates]
    for (i, one), (j, other) in combinations(enumerate(usable, 1), 2):
        both = ~np.isnan(one + other)
        if (shared := int(np.count_nonzero(both))) >= _FEWEST_SHARED:
            found.append(Agreement(_pearson(one[both], other[both]), shared, (i, j)))
    return min(found, default=None)


def _pearson(one: FloatArray, other: FloatArray) -> float:
    """A replicate whose values are all the same confirms nothing, so that counts as 0."""
    if not (np.ptp(one) and np.ptp(other)):
        return 0.0
    one, other = one - one.mean(), other - other.mean()
    return float(one @ other / np.sqrt((one @ one) * (other @ other)))


def averaging_note(sequence: str, replicates: Sequence[FloatArray], reagent: str) -> str:
    """The sentence that tells the user of the averaging and of the agreement."""
    averaged = f"{len(replicates)} replicates were averaged"
    if (worst := agreement(sequence, replicates, reagent)) is None:
        return f"{averaged} (they share too few nucleotides to be compared)"
    figure = f"Pearson r = {worst.r:.2f} over {worst.shared} nucleotides"
    if len(replicates) > 2:
        figure += " for the worst pair, {} and {}".format(*worst.pair)
    if worst.r >= LOW_CORRELATION:
        return f"{averaged} ({figure})"
    return (
        f"{_DISAGREE} ({figure}); {averaged} even so. Check that they are of the same RNA and "
        "condition, and in register"
    )


def noted_agreement(notes: Iterable[str]) -> tuple[str, bool] | None:
    """Find the `averaging_note` among a profile's notes, and whether it tells of disagreement."""
    return next(((note, note.startswith(_DISAGREE)) for note in notes if _NOTE.match(note)), None)
