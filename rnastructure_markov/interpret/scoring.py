"""Sensitivity, PPV and F1 of a predicted structure, as RNAstructure's scorer counts them."""

from dataclasses import dataclass

import numpy as np

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.structure import UNPAIRED, Prediction, Structure, pairing_of


@dataclass(frozen=True)
class Score:
    """Counts of pairs, and the fractions made of them. A fraction of no pairs is 1."""

    reference_pairs: int
    found: int  # reference pairs that the prediction has
    predicted_pairs: int
    correct: int  # predicted pairs that the reference has

    @property
    def sensitivity(self) -> float:
        return self.found / self.reference_pairs if self.reference_pairs else 1.0

    @property
    def ppv(self) -> float:
        return self.correct / self.predicted_pairs if self.predicted_pairs else 1.0

    @property
    def f1(self) -> float:
        total = self.sensitivity + self.ppv
        return 2 * self.sensitivity * self.ppv / total if total else 0.0


def score(
    predicted: Structure | Prediction | str,
    reference: Structure | Prediction | str,
    *,
    flexible: bool = False,
) -> Score:
    """Compare a structure with the known one.

    Args:
        predicted, reference: Each is dot-bracket text, a `Structure` or a `Prediction`.
        flexible: Count (i±1, j) or (i, j±1) as (i, j).

    Returns:
        A score with `sensitivity`, `ppv` and `f1`, each from 0 to 1.

    Raises:
        InputError: A structure is malformed, or their lengths differ.

    Example:
        >>> import rnastructure_markov as rm
        >>> rm.score("((......))", "(((....)))").f1
        0.8
    """
    predicted, reference = pairing_of(predicted), pairing_of(reference)
    if len(predicted) != len(reference):
        raise InputError(
            f"the prediction has {len(predicted)} nucleotides, and the reference {len(reference)}"
        )
    slip = int(flexible)
    return Score(*_matches(reference, predicted, slip), *_matches(predicted, reference, slip))


def _matches(structure: Structure, other: Structure, slip: int) -> tuple[int, int]:
    """How many pairs `structure` has, and how many of them `other` has too."""
    i = structure.starts
    j = structure.partners[i]
    partners = np.where(other.partners == UNPAIRED, -1 - slip, other.partners)
    return len(i), int(((abs(partners[i] - j) <= slip) | (abs(partners[j] - i) <= slip)).sum())
