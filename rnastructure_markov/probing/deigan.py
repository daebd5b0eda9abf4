"""The pseudoenergy of Deigan et al. 2009: m·ln(r + 1) + b for each nucleotide of a stack."""

from dataclasses import dataclass

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.probing.penalty import KnotPenalty, shipped_penalty
from rnastructure_markov.probing.terms import STACKED, Conditions, EnergyTerms, ProbingModel


def deigan_energies(reactivities: FloatArray, conditions: Conditions) -> FloatArray:
    """Return each nucleotide's term in kcal/mol: b for r ≤ 0, and 0 where data is missing."""
    # In tenths, as in RNAstructure, so that truncation falls on the same side.
    slope, intercept = 10 * conditions.slope, 10 * conditions.intercept
    tenths = slope * np.log(np.maximum(reactivities, 0) + 1) + intercept
    if conditions.truncate:
        tenths = np.trunc(tenths)
    return np.where(np.isnan(tenths), 0, tenths / 10)


def deigan_terms(reactivities: FloatArray, conditions: Conditions) -> EnergyTerms:
    terms = EnergyTerms.zeros(len(reactivities))
    terms.values[STACKED] = deigan_energies(reactivities, conditions)
    return terms


@dataclass(frozen=True)
class DeiganModel(ProbingModel):
    """Deigan's term alone, as RNAstructure applies it."""

    kind = "deigan"

    def parts(
        self, sequence: str, reactivities: FloatArray, conditions: Conditions
    ) -> dict[str, EnergyTerms]:
        return {"deigan": deigan_terms(reactivities, conditions)}

    def knot_penalty(
        self, sequence: str, reactivities: FloatArray, conditions: Conditions
    ) -> KnotPenalty:
        # The term rewards every quiet stack, so under it a helix must clear a higher bar.
        return shipped_penalty("deigan")
