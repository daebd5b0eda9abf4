"""Estimating the Markov tables from RNAs of known structure (Eq. 10)."""

from collections.abc import Iterable

import numpy as np

from rnastructure_markov.analysis.motifs import NO_WINDOW, SUPERCLASSES, Arms, count_windows
from rnastructure_markov.core.arrays import BoolArray, FloatArray, Integers
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.datasets.records import Dataset, check_reagents
from rnastructure_markov.probing.markov import DEFAULT_THRESHOLD, MarkovModel
from rnastructure_markov.probing.states import SCHEMES, STANDARD_THRESHOLDS, WINDOW, MarkovTables

# A window that was never seen counts as this, so that its score is finite. Other counts stand.
UNSEEN_COUNT = 0.5
DECIMALS = 6


def log_ratios(windows: Integers, in_loop: BoolArray, kind: str) -> FloatArray:
    """Return ln(P_loop / P_stem) for each window of states."""
    loop, stem = (
        np.maximum(count_windows(windows[chosen], kind), UNSEEN_COUNT)
        for chosen in (in_loop, ~in_loop)
    )
    ratios: FloatArray = np.log(loop / loop.sum()) - np.log(stem / stem.sum())
    return ratios.round(DECIMALS)


def train_tables(
    dataset: Dataset, thresholds: Iterable[float] = STANDARD_THRESHOLDS
) -> MarkovTables:
    """Return the i.i.d., first-order, Dropend and 3-mer tables under both schemes."""
    check_reagents(dataset, ("shape",), "a Markov model")
    ascending = tuple(sorted(set(thresholds)))
    scores = {}
    for scheme in SCHEMES:
        arms = Arms.of_runs(dataset, scheme)
        _check_both_classes(arms, scheme, dataset)
        for kind in WINDOW:
            tables = [log_ratios(arms.windows(t, kind), arms.in_loop, kind) for t in ascending]
            scores[scheme, kind] = np.array(tables)
    return MarkovTables(ascending, scores)


def train(dataset: Dataset, *, threshold: float = DEFAULT_THRESHOLD) -> MarkovModel:
    """Estimate the Markov tables from RNAs of known structure.

    Args:
        dataset: RNAs of known structure, as from `load_dataset` or `fetch_weeks`.
        threshold: The model's t. It gets tables for t = 0.10 … 0.59 too.

    Returns:
        A first-order `MarkovModel`, for `model=` and `save_model`.

    Raises:
        InputError: The data aren't SHAPE, or stems or loops have no two neighbouring values.

    Example:
        >>> import rnastructure_markov as rm
        >>> known = rm.Structure.from_dot_bracket("((((....))))" * 2)
        >>> values = [0, 0, 0, 0.2, 1, 1, 0.1, 1, 0, 0, 0, 0] * 2
        >>> dataset = rm.Dataset(
        ...     rm.ReferenceRna(name, f"family {name}", "GGGCGAAAGCCC" * 2, values, known, known)
        ...     for name in "ab"
        ... )
        >>> rm.train(dataset, threshold=0.3).threshold
        0.3
    """
    tables = train_tables(dataset, [*STANDARD_THRESHOLDS, threshold])
    return MarkovModel(tables, threshold=threshold)


def _check_both_classes(arms: Arms, scheme: str, dataset: Dataset) -> None:
    linked = arms.windows(DEFAULT_THRESHOLD, "first-order") != NO_WINDOW
    for superclass, chosen in zip(SUPERCLASSES[scheme], (~arms.in_loop, arms.in_loop), strict=True):
        if not (linked & chosen).any():
            names = ", ".join(rna.name for rna in dataset)
            raise InputError(
                f"nothing to train on in {names}: "
                f"no two neighbouring {superclass} nucleotides both have a reactivity"
            )
