"""How well each predicted helix survives the noise in a profile."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Unpack

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.arrays import FloatArray, IndexArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.loops import helices
from rnastructure_markov.core.profile import Profile, as_profile
from rnastructure_markov.core.structure import Prediction
from rnastructure_markov.execution.mapping import ordered_map
from rnastructure_markov.execution.tasks import room_for, task_options
from rnastructure_markov.folding.choices import choices_for
from rnastructure_markov.folding.options import (
    EnergyOptions,
    check_count,
    check_number,
    unpack,
    with_shared_help,
)
from rnastructure_markov.folding.predict import fold

# A reactivity r without a standard error is assumed to have NOISE_FLOOR + noise·|r|.
NOISE_FLOOR = 0.05
DEFAULT_NOISE = 0.2


@dataclass(frozen=True)
class Helix:
    """The stacked pairs (i, j), (i + 1, j - 1) ..., counted from 0."""

    i: int
    j: int
    length: int
    support: float  # the share of replicates that have more than half of its pairs
    pair_frequency: float  # the share that have one of its pairs, averaged over them


@dataclass(frozen=True)
class HelixSupport:
    """The structure of the profile as measured, and the support of each of its helices."""

    prediction: Prediction
    helices: list[Helix]
    replicates: int
    assumed_errors: int  # how many reactivities came without a standard error


def _known_errors(rna: Profile) -> FloatArray:
    errors = np.zeros(len(rna)) if rna.standard_errors is None else rna.standard_errors.copy()
    if (negative := errors < 0).any():
        raise InputError(f"the standard error at position {negative.argmax() + 1} is negative")
    # A column of zeros is what converters write when they have no errors.
    return errors if (errors > 0).any() else np.full(len(rna), np.nan)


def resampled_profiles(
    reactivities: FloatArray, errors: FloatArray, count: int, seed: int
) -> Iterator[FloatArray]:
    """Yield the profile with independent normal noise added. Missing values stay missing."""
    generator = np.random.default_rng(seed)
    for _ in range(count):
        yield reactivities + errors * generator.standard_normal(len(reactivities))


@with_shared_help
def helix_support(
    sequence: str | Profile,
    reactivities: npt.ArrayLike | None = None,
    standard_errors: npt.ArrayLike | None = None,
    *,
    replicates: int = 100,
    seed: int = 0,
    noise: float = DEFAULT_NOISE,
    method: str | None = None,
    gamma: float | None = None,
    pseudoknots: bool | None = None,
    **options: Unpack[EnergyOptions],
) -> HelixSupport:
    """Fold the profile, then noisy copies of it, and count how often each helix comes back.

    Args:
        standard_errors: Of the reactivities; by default the profile's.
        replicates: How many noisy copies to fold.
        seed: The result depends on it, and not on the number of threads.
        noise: A reactivity r without a standard error is assumed to have 0.05 + noise·abs(r).
        method, gamma, pseudoknots: As for `fold`.

    Returns:
        The `prediction`, and its `helices`, each with `i`, `j`, `length`, `support` and
        `pair_frequency`. `assumed_errors` counts the values that had no standard error.

    Raises:
        InputError: As for `fold`; or there are no reactivities, or the model ignores them.

    Example:
        >>> import rnastructure_markov as rm
        >>> rna = rm.Profile("hairpin", "GGGAAAUCCC", [0, 0, 0, 1, 1, 1, 1, 0, 0, 0])
        >>> rm.helix_support(rna, replicates=5).helices
        [Helix(i=0, j=9, length=3, support=1.0, pair_frequency=1.0)]
    """
    check_count("replicates", replicates, 1)
    check_count("seed", seed, 0)
    check_number("noise", noise, 0)
    rna = as_profile(sequence, reactivities, standard_errors=standard_errors)
    sequence, _ = unpack(sequence, reactivities, options)
    if np.isnan(values := rna.values_or_missing()).all():
        raise InputError("resampling needs reactivities, and there are none")
    if options.get("model") == "none":
        raise InputError("resampling needs a model that uses the reactivities")
    errors = _known_errors(rna)
    assumed = np.isnan(errors) & ~np.isnan(values)
    errors[assumed] = NOISE_FLOOR + noise * np.abs(values[assumed])

    report = options.pop("progress", None)
    predict = partial(fold, sequence, method=method, gamma=gamma, pseudoknots=pseudoknots)
    prediction = predict(values, **options)
    job = choices_for(rna, options, method, gamma, pseudoknots).job

    def refold(profile: FloatArray) -> IndexArray:
        with room_for(job, sequence, options):
            return predict(profile, **task_options(options)).pairing.partners

    openings = prediction.pairing.starts
    closings = prediction.pairing.partners[openings]
    outermost, lengths = helices(prediction.pairing)
    starts = np.searchsorted(openings, outermost)
    majorities, pairs_seen = np.zeros((2, len(starts)), dtype=int)
    profiles = resampled_profiles(values, errors, replicates, seed)
    for done, partners in enumerate(
        ordered_map(refold, profiles, threads=options.get("threads")), 1
    ):
        kept = np.add.reduceat(partners[openings] == closings, starts, dtype=int)
        majorities += 2 * kept > lengths
        pairs_seen += kept
        if report:
            report(done / replicates)

    support, frequency = majorities / replicates, pairs_seen / (replicates * lengths)
    columns = outermost, closings[starts], lengths, support, frequency
    found = list(map(Helix, *(column.tolist() for column in columns)))
    return HelixSupport(prediction, found, replicates, int(assumed.sum()))
