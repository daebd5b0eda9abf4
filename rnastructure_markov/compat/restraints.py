"""RNAstructure's additions to a probing model: repeated positions, offsets, unpaired terms."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.probing.deigan import deigan_energies
from rnastructure_markov.probing.terms import STACKED, Conditions, EnergyTerms, ProbingModel


class Restraints(NamedTuple):
    """A probing model. A position that a file lists again pays again, as bootstraps expect."""

    model: ProbingModel
    repeats: Sequence[FloatArray]  # profiles of the second values, the third values, ...
    unpaired_line: tuple[float, float]  # Deigan's slope and intercept, for unpaired nucleotides
    stacked_offsets: FloatArray
    unpaired_offsets: FloatArray

    @property
    def reagents(self) -> tuple[str, ...]:
        return self.model.reagents

    def parts(
        self, sequence: str, reactivities: FloatArray, conditions: Conditions
    ) -> dict[str, EnergyTerms]:
        exact = replace(conditions, truncate=False)
        slope, intercept = self.unpaired_line
        for_unpaired = replace(exact, slope=slope, intercept=intercept)
        stacked = EnergyTerms.zeros(len(sequence))
        stacked.values[STACKED] = self.stacked_offsets
        parts, unpaired = {"deigan": stacked}, self.unpaired_offsets
        for profile in (reactivities, *self.repeats):
            unpaired = unpaired + deigan_energies(profile, for_unpaired)
            for name, terms in self.model.parts(sequence, profile, exact).items():
                parts[name] = parts[name] + terms if name in parts else terms
        if conditions.truncate:
            parts["deigan"] = EnergyTerms(_cut_to_tenths(parts["deigan"].values))
            unpaired = _cut_to_tenths(unpaired)
        return parts | {"unpaired": EnergyTerms.unpaired(unpaired)}


def _cut_to_tenths(energies: FloatArray) -> FloatArray:
    return np.trunc(np.round(10 * energies, 9)) / 10
