"""RNAstructure's additions to a probing model: repeated positions, offsets, unpaired terms."""

from dataclasses import dataclass, replace

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.probing.deigan import deigan_energies
from rnastructure_markov.probing.penalty import KnotPenalty, shipped_penalty
from rnastructure_markov.probing.terms import STACKED, Conditions, EnergyTerms, ProbingModel


@dataclass(frozen=True)
class Restraints(ProbingModel):
    """A probing model. A position listed again pays Deigan's term again, as bootstraps expect.

    The model's other terms aren't sums over positions, and see one value for each. `model` has
    been resolved for the reagent already.
    """

    model: ProbingModel
    layers: FloatArray  # rows of each position's first value, second value, ...
    unpaired_line: tuple[float, float]  # Deigan's slope and intercept, for unpaired nucleotides
    stacked_offsets: FloatArray
    unpaired_offsets: FloatArray

    def parts(
        self, sequence: str, reactivities: FloatArray, conditions: Conditions
    ) -> dict[str, EnergyTerms]:
        exact = replace(conditions, truncate=False)
        slope, intercept = self.unpaired_line
        for_unpaired = replace(exact, slope=slope, intercept=intercept)
        parts = dict(self.model.parts(sequence, reactivities, conditions))
        stacked, unpaired = self.stacked_offsets, self.unpaired_offsets
        for layer in self.layers:
            unpaired = unpaired + deigan_energies(layer, for_unpaired)
            if "deigan" in parts:
                stacked = stacked + deigan_energies(layer, exact)
        if conditions.truncate:
            stacked, unpaired = _cut_to_tenths(stacked), _cut_to_tenths(unpaired)
        in_stacks = EnergyTerms.zeros(len(sequence))
        in_stacks.values[STACKED] = stacked
        return parts | {"deigan": in_stacks, "unpaired": EnergyTerms.unpaired(unpaired)}

    def knot_penalty(
        self, sequence: str, reactivities: FloatArray, conditions: Conditions
    ) -> KnotPenalty:
        # Offsets in stacks reward a helix as Deigan's term does, and share its part.
        in_stacks = self.parts(sequence, reactivities, conditions)["deigan"].values.any()
        return shipped_penalty("deigan" if in_stacks else "learned")


def _cut_to_tenths(energies: FloatArray) -> FloatArray:
    return np.trunc(np.round(10 * energies, 9)) / 10
