"""Transition and marginal probabilities of the High state, and tests of their difference."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from rnastructure_markov.analysis.motifs import (
    MOTIF_TYPES,
    NO_WINDOW,
    SUPERCLASSES,
    MotifArms,
    count_windows,
)
from rnastructure_markov.core.arrays import BoolArray, FloatArray, Integers
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.progress import Progress, no_progress
from rnastructure_markov.datasets.records import Dataset
from rnastructure_markov.probing.states import HIGH, LOW, SCHEMES

# The thresholds of the paper's Figures 2 and 3, and the one that it tests at.
THRESHOLD_SWEEP = tuple(twentieths / 20 for twentieths in range(2, 21))
TEST_THRESHOLD = 0.3
POSITIONS = 8
# Shuffled nucleotides held at a time.
_BATCH = 500_000


def transition_probabilities(
    dataset: Dataset, thresholds: Iterable[float] = THRESHOLD_SWEEP
) -> pd.DataFrame:
    """A row for each scheme, threshold and group: a superclass or a type of loop."""
    rows = []
    thresholds = list(thresholds)
    for scheme in SCHEMES:
        arms = MotifArms.of_motifs(dataset, scheme)
        for threshold in thresholds:
            states, links = arms.windows(threshold, "iid"), arms.windows(threshold, "first-order")
            rows += [
                {"scheme": scheme, "group": group, "threshold": threshold}
                | _estimates(states[chosen], links[chosen])
                for group, chosen in _groups(arms, scheme)
            ]
    return pd.DataFrame(rows)


def transitions_by_position(dataset: Dataset, threshold: float = TEST_THRESHOLD) -> pd.DataFrame:
    """The same estimates by place in the arm: 1 is its first nucleotide or link, -1 its last."""
    rows = []
    for scheme in SCHEMES:
        arms = MotifArms.of_motifs(dataset, scheme)
        states, links = arms.windows(threshold, "iid"), arms.windows(threshold, "first-order")
        places = [(k + 1, arms.before == k, arms.before == k) for k in range(POSITIONS)]
        places += [(-k, arms.after == k - 1, arms.after == k) for k in range(POSITIONS, 0, -1)]
        rows += [
            {"scheme": scheme, "group": group, "threshold": threshold, "position": position}
            | _estimates(states[chosen & nucleotide], links[chosen & link])
            for group, chosen in _groups(arms, scheme)
            for position, nucleotide, link in places
        ]
    return pd.DataFrame(rows)


def permutation_tests(
    dataset: Dataset,
    threshold: float = TEST_THRESHOLD,
    *,
    permutations: int = 1000,
    seed: int = 0,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """Test whether P(High|High) - P(High|Low) is larger than with each motif's states shuffled."""
    if permutations < 1 or seed < 0:
        raise InputError("there must be at least one permutation, and the seed can't be negative")
    generator = np.random.default_rng(seed)
    rows = []
    for number, scheme in enumerate(SCHEMES):
        arms = MotifArms.of_motifs(dataset, scheme)
        states = arms.windows(threshold, "iid")
        # Missing values stay where they are, so only measured nucleotides take part.
        measured = states != NO_WINDOW
        high, motif = states[measured] == HIGH, arms.motif[measured]
        linked = arms.windows(threshold, "first-order") != NO_WINDOW
        groups = {
            name: np.flatnonzero((linked & chosen)[measured])
            for name, chosen in _groups(arms, scheme)
        }
        null: dict[str, list[FloatArray]] = {name: [] for name in groups}
        batch = max(1, _BATCH // max(1, len(high)))
        for done in range(0, permutations, batch):
            keys = motif + generator.random((min(batch, permutations - done), len(high)))
            shuffled = high[keys.argsort(axis=1)]
            for name, links in groups.items():
                null[name].append(_dependence(shuffled, links))
            progress((number + done / permutations) / len(SCHEMES))
        for name, links in groups.items():
            observed = float(_dependence(high[np.newaxis], links)[0])
            rows.append(
                {"scheme": scheme, "group": name, "threshold": threshold, "links": len(links)}
                | _compare(observed, pd.Series(np.concatenate(null[name])).dropna())
            )
    return pd.DataFrame(rows)


def _groups(arms: MotifArms, scheme: str) -> Iterator[tuple[str, BoolArray]]:
    """Both superclasses, of which the first is the stems, then each type of loop."""
    yield from zip(SUPERCLASSES[scheme], (~arms.in_loop, arms.in_loop), strict=True)
    for index, name in enumerate(MOTIF_TYPES):
        if name != "stem":
            yield name, arms.type == index


def _estimates(states: Integers, links: Integers) -> dict[str, float]:
    singles, transitions = count_windows(states, "iid"), count_windows(links, "first-order")

    def share_high(counts: Integers) -> float:
        return float(counts[HIGH] / counts.sum()) if counts.any() else np.nan

    return {
        "p_high": share_high(singles),
        "p_high_after_low": share_high(transitions[LOW]),
        "p_high_after_high": share_high(transitions[HIGH]),
        "nucleotides": int(singles.sum()),
        "links_from_low": int(transitions[LOW].sum()),
        "links_from_high": int(transitions[HIGH].sum()),
    }


def _dependence(high: BoolArray, links: Integers) -> FloatArray:
    """P(High|High) - P(High|Low) for each row of states; NaN if either is undefined."""
    first, second = high[:, links], high[:, links + 1]
    with np.errstate(invalid="ignore"):
        after_high = (first & second).sum(axis=1) / first.sum(axis=1)
        after_low = (~first & second).sum(axis=1) / (~first).sum(axis=1)
    return np.asarray(after_high - after_low)


def _compare(observed: float, null: "pd.Series[float]") -> dict[str, float]:
    p_value = (1 + (null >= observed).sum()) / (1 + len(null))
    return {
        "observed": observed,
        "shuffled_mean": null.mean(),
        "shuffled_sd": null.std(),
        "p_value": np.nan if np.isnan(observed) else p_value,
    }
