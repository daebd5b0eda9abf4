"""Telling loops from stems by their states alone (Eq. 1), cross-validated by family."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from rnastructure_markov.analysis.motifs import NO_WINDOW, MotifArms
from rnastructure_markov.analysis.training import log_ratios
from rnastructure_markov.analysis.transitions import THRESHOLD_SWEEP
from rnastructure_markov.core.arrays import BoolArray, FloatArray, Integers
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.progress import Progress, no_progress
from rnastructure_markov.core.statistics import auc, average_precision
from rnastructure_markov.datasets.records import Dataset
from rnastructure_markov.probing.states import SCHEMES, WINDOW
from rnastructure_markov.probing.terms import SHORT_ARM

CLASSIFIERS = ("iid", "first-order", "dropend", "combined", "3-mer")
METRICS = ("auc", "average_precision", "f1", "accuracy")
FOLDS = 5
# The paper tests on neither, because they are short.
ALWAYS_TRAINING = re.compile("riboswitch|(?<![a-z])trna", re.IGNORECASE)


def classify(
    dataset: Dataset,
    thresholds: Iterable[float] = THRESHOLD_SWEEP,
    *,
    folds: int = FOLDS,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """Measure how well each kind of table tells loops from stems, on held-out families.

    Args:
        dataset: RNAs of known structure, as from `load_dataset` or `fetch_weeks`.
        thresholds: The values of t to try.
        folds: Into how many groups the families are dealt.
        progress: A function that is given the fraction done.

    Returns:
        A pandas table with `auc`, `average_precision`, `f1` and `accuracy` for each scheme,
        threshold, classifier and fold. Loops are positive.

    Raises:
        InputError: There are fewer than 2 folds, or fewer families to test than folds.

    Example:
        >>> import rnastructure_markov as rm
        >>> known = rm.Structure.from_dot_bracket("((((....))))" * 2)
        >>> values = [0, 0, 0, 0.2, 1, 1, 0.1, 1, 0, 0, 0, 0] * 2
        >>> dataset = rm.Dataset(
        ...     rm.ReferenceRna(name, f"family {name}", "GGGCGAAAGCCC" * 2, values, known, known)
        ...     for name in "ab"
        ... )
        >>> rm.classify(dataset, [0.15], folds=2)["model"].unique().tolist()
        ['iid', 'first-order', 'dropend', 'combined', '3-mer']
    """
    rows = []
    thresholds = list(thresholds)
    for number, scheme in enumerate(SCHEMES):
        arms = MotifArms.of_motifs(dataset, scheme)
        motifs = _measured_motifs(arms)
        tested = held_out_families(dataset, arms.family[motifs], folds)
        for step, threshold in enumerate(thresholds):
            windows = {kind: arms.windows(threshold, kind) for kind in WINDOW}
            for fold, families in enumerate(tested, start=1):
                held_out = np.isin(arms.family, families)
                chosen = motifs[held_out[motifs]]
                labels = {
                    "fold": fold,
                    "families": ",".join(dataset.families[index] for index in families),
                    "motifs": len(chosen),
                }
                rows += [
                    {"scheme": scheme, "threshold": threshold, "model": name, **labels}
                    | _metrics(arms.in_loop[chosen], scores[arms.motif[chosen]])
                    for name, scores in motif_scores(arms, windows, ~held_out).items()
                ]
            progress((number + (step + 1) / len(thresholds)) / len(SCHEMES))
    return pd.DataFrame(rows)


def mean_over_folds(results: pd.DataFrame) -> pd.DataFrame:
    grouped = results.groupby(["scheme", "threshold", "model"], sort=False)
    return grouped[list(METRICS)].mean().reset_index()


def held_out_families(dataset: Dataset, family_of_motif: Integers, folds: int) -> list[list[int]]:
    """Deal the families out, largest first, each to the fold with the fewest motifs."""
    sizes = np.bincount(family_of_motif, minlength=len(dataset.families))
    testable = [
        index
        for index, family in enumerate(dataset.families)
        if sizes[index] and not ALWAYS_TRAINING.search(family)
    ]
    if folds < 2:
        raise InputError("cross-validation needs at least 2 folds")
    if len(testable) < folds:
        names = ", ".join(dataset.families[index] for index in testable) or "none"
        raise InputError(
            f"{folds} folds need {folds} families besides riboswitches and tRNAs, which are "
            f"always trained on; the dataset has {len(testable)} ({names})"
        )
    tested: list[list[int]] = [[] for _ in range(folds)]
    for index in sorted(testable, key=lambda index: -sizes[index]):
        min(tested, key=lambda families: sizes[families].sum()).append(index)
    return tested


def motif_scores(
    arms: MotifArms, windows: dict[str, Integers], training: BoolArray
) -> dict[str, FloatArray]:
    """Each classifier's score for every motif, with tables from the `training` nucleotides."""
    scores = {}
    for kind, codes in windows.items():
        table = log_ratios(codes[training], arms.in_loop[training], kind).ravel()
        scores[kind] = np.where(codes == NO_WINDOW, 0.0, table[codes])
    short = arms.before + 1 + arms.after <= SHORT_ARM
    scores["combined"] = np.where(short, scores["first-order"], scores["dropend"])
    # Rounded, so that motifs with the same windows in another order tie.
    return {
        name: np.bincount(arms.motif, scores[name]).astype(float).round(9) for name in CLASSIFIERS
    }


def _measured_motifs(arms: MotifArms) -> Integers:
    """One nucleotide of each motif that has any data."""
    measured = np.flatnonzero(~np.isnan(arms.reactivities))
    return measured[np.unique(arms.motif[measured], return_index=True)[1]]


def _metrics(is_loop: BoolArray, scores: FloatArray) -> dict[str, float]:
    if is_loop.all() or not is_loop.any():
        return dict.fromkeys(METRICS, np.nan)
    called = scores > 0
    return {
        "auc": auc(is_loop, scores),
        "average_precision": average_precision(is_loop, scores),
        "f1": float(2 * (called & is_loop).sum() / (called.sum() + is_loop.sum())),
        "accuracy": float((called == is_loop).mean()),
    }
