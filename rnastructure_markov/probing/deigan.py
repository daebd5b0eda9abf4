"""The pseudoenergy of Deigan et al. 2009: m·ln(r + 1) + b for each nucleotide of a stack."""

from dataclasses import dataclass

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.probing.terms import STACKED, Conditions, EnergyTerms


def deigan_energies(reactivities: FloatArray, conditions: Conditions) -> FloatArray:
    """Return each nucleotide's term in kcal/mol: b for r ≤ 0, and 0 where data is missing."""
    # In tenths, as in RNAstructure, so that truncation falls on the same side.
    tenths = 10 * conditions.slope * np.log(np.maximum(reactivities, 0.0) + 1.0)
    tenths += 10 * conditions.intercept
    if conditions.truncate:
        np.trunc(tenths, out=tenths)
    tenths[np.isnan(tenths)] = 0.0
    return tenths / 10


def deigan_terms(reactivities: FloatArray, conditions: Conditions) -> EnergyTerms:
    terms = EnergyTerms.zeros(len(reactivities))
    terms.values[STACKED] = deigan_energies(reactivities, conditions)
    return terms


@dataclass(frozen=True)
class DeiganModel:
    """Deigan's term alone, as RNAstructure applies it."""

    @property
    def reagents(self) -> tuple[str, ...]:
        return ("shape", "dms")

    def parts(
        self, sequence: str, reactivities: FloatArray, conditions: Conditions
    ) -> dict[str, EnergyTerms]:
        return {"deigan": deigan_terms(reactivities, conditions)}
