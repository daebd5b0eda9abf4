"""The energy arrays that every probing model produces, and the kernel consumes."""

from dataclasses import dataclass
from typing import Protocol, Self, runtime_checkable

import numpy as np

from rnastructure_markov.core.arrays import FloatArray

# Rows of `EnergyTerms.values`, as in kernel/energy/problem.hpp. Column k is paid ...
PAIRED = 0  # once if k is paired. With STACKED, this tells helix ends from helix interiors.
STACKED = 1  # for each stack that holds k: twice inside a helix, once at its end
STACK_LINK = 2  # if k and k+1 are neighbours in one stack
MULTILOOP = 3  # if k is unpaired in a multiloop
EXTERIOR = 4  # if k is unpaired in the exterior loop

# An arm is a run of unpaired nucleotides p..q in a hairpin, an internal loop or a bulge. Each of
# the three has a block of rows. An arm of up to SHORT_ARM pays only row (length - 1) at column p.
# A longer one pays FIRST at p, EACH at p..q, and LAST at q.
SHORT_ARM = 4
EACH, FIRST, LAST = SHORT_ARM, SHORT_ARM + 1, SHORT_ARM + 2
ARM_ROWS = SHORT_ARM + 3
HAIRPIN, INTERNAL, BULGE = (slice(5 + k * ARM_ROWS, 5 + (k + 1) * ARM_ROWS) for k in range(3))
ROWS = BULGE.stop


def arm_block(
    each: FloatArray, first: FloatArray | float = 0.0, last: FloatArray | float = 0.0
) -> FloatArray:
    """Return the rows of arms that pay first[p] + sum(each[p..q]) + last[q] at every length.

    Positions are on the last axis. Any others follow the block's axis of rows.
    """
    length = each.shape[-1]
    block = np.zeros((ARM_ROWS, *each.shape))
    block[EACH], block[FIRST], block[LAST] = each, first, last
    running = block[FIRST]
    for extra in range(min(SHORT_ARM, length)):
        running = running[..., : length - extra] + each[..., extra:]
        block[extra, ..., : length - extra] = running + block[LAST, ..., extra:]
    return block


@dataclass(frozen=True, eq=False)
class EnergyTerms:
    """Energies in kcal/mol: a row for each context above, a column for each nucleotide."""

    values: FloatArray

    @classmethod
    def zeros(cls, length: int) -> Self:
        return cls(np.zeros((ROWS, length)))

    @classmethod
    def unpaired(cls, energies: FloatArray) -> Self:
        """Terms that each nucleotide pays wherever it is unpaired."""
        terms = cls.zeros(len(energies))
        terms.values[MULTILOOP] = terms.values[EXTERIOR] = energies
        terms.values[HAIRPIN] = terms.values[INTERNAL] = terms.values[BULGE] = arm_block(energies)
        return terms

    def __add__(self, other: Self) -> Self:
        return type(self)(self.values + other.values)


@dataclass(frozen=True)
class Conditions:
    """What a model needs to know besides the profile."""

    slope: float
    intercept: float
    rt: float  # kcal/mol
    # RNAstructure cuts the Deigan term to tenths when it minimises, but not in an ensemble.
    truncate: bool


@runtime_checkable
class ProbingModel(Protocol):
    """Turns a profile into energies."""

    @property
    def reagents(self) -> tuple[str, ...]:
        """The kinds of data that the model takes: "shape", "dms" or both."""

    def parts(
        self, sequence: str, reactivities: FloatArray, conditions: Conditions
    ) -> dict[str, EnergyTerms]:
        """Return the model's terms by name, such as "deigan" and "markov". They add up.

        `sequence` is upper-case, with U for T; missing reactivities are NaN.
        """
