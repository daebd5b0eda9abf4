"""What a probing model is, and the energy arrays that it produces for the kernel."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.probing.penalty import KnotPenalty, shipped_penalty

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
    """Energies that nucleotides pay by their place in a structure. Terms add with `+`.

    A `ProbingModel` returns them, and `offsets=` takes them. Start from `zeros` or `unpaired`.
    Folding refuses terms of another length, or beyond ±10,000 kcal/mol.

    Args:
        values: kcal/mol, with a column for each nucleotide and a row for each context. Row 0 is
            paid once if the nucleotide is paired, and row 1 for each stack that holds it.
            `rnastructure_markov.probing.terms` names all of the rows.

    Example:
        >>> import rnastructure_markov as rm
        >>> terms = rm.EnergyTerms.zeros(10)
        >>> terms.values[0, 0] = -1.0
        >>> rm.fold("GGGAAAUCCC", offsets=terms).energy
        -3.5
    """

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


class ProbingModel:
    """Turns a profile into energies. Subclass it and define `parts`; all else has a default.

    The other methods give the model's pseudoknot penalty, its form for each reagent, its settings
    for reports and its file. An object that has `reagents` and `parts` and is no subclass is a
    model too, and gets all of the defaults.

    Attributes:
        reagents: The data that it takes: "shape", "dms" or, by default, both. Four-base DMS comes
            as "dms", unless "dms4" is listed too.
        pseudoknots: Whether `pseudoknots=None` means on.
        any_scale: Whether its terms are the same on any scale of the reactivities.
        method, gamma: What `fold` takes if it is given none.
        tempering: Its ensemble is taken at this many times RT.
        needs_profile: If False, it has terms for a sequence alone too, and gets all-NaN values.
        threshold: The reactivity from which a state is High, if it has Low and High states.
        kind: Its name in model files, if it is one of the package's.

    Example:
        >>> import rnastructure_markov as rm
        >>> import numpy as np
        >>> class Linear(rm.ProbingModel):
        ...     def parts(self, sequence, reactivities, conditions):
        ...         return {"linear": rm.EnergyTerms.unpaired(-np.nan_to_num(reactivities))}
        >>> rna = rm.Profile("hairpin", "GGGAAAUCCC", [0, 0, 0, 1, 1, 1, 1, 0, 0, 0])
        >>> rm.fold(rna, model=Linear()).energy
        -6.5
    """

    kind = ""
    reagents: tuple[str, ...] = ("shape", "dms")
    pseudoknots = False
    method, gamma = "mfe", 1.0
    tempering = 1.0
    knot_effort = 1.0  # multiplies the number of helices that are tried
    needs_profile = True
    truncates = True  # if False, its terms ignore `Conditions.truncate`, and are computed once
    any_scale = False
    threshold: float | None = None

    def parts(
        self, sequence: str, reactivities: FloatArray, conditions: Conditions
    ) -> dict[str, EnergyTerms]:
        """Return the model's terms by name. They add up, and the names only label them.

        `sequence` is upper-case, with U for T; missing reactivities are NaN. `conditions` has
        the caller's `slope` and `intercept`, and `rt` in kcal/mol.
        """
        raise NotImplementedError(f"{type(self).__name__} must define parts()")

    def knot_penalty(
        self, sequence: str, reactivities: FloatArray, conditions: Conditions
    ) -> KnotPenalty:
        """Return what a crossing helix pays beside `parts`. It isn't asked if they are all zero."""
        return shipped_penalty("learned")

    def for_reagent(self, reagent: str) -> Self:
        """Return the model as it reads one of its `reagents`."""
        return self

    def report_settings(self) -> dict[str, object]:
        """Return the settings that a report lists, by the names of their options."""
        return {}

    def to_dict(self) -> dict[str, Any]:
        """Return the fields of the model's file. A batch knows the model by them, too."""
        names = getattr(self, "__dataclass_fields__", vars(self))
        return {name: getattr(self, name) for name in names}

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        """Build the model that `to_dict` described."""
        return cls(**fields)

    @classmethod
    def named(cls) -> Mapping[str, Callable[[], "ProbingModel"]]:
        """Return what builds each model of this kind that has a name."""
        return {cls.kind: cls}


@dataclass(frozen=True)
class NoModel(ProbingModel):
    """Thermodynamics alone: the profile is ignored."""

    kind = "none"
    any_scale = True

    def parts(
        self, sequence: str, reactivities: FloatArray, conditions: Conditions
    ) -> dict[str, EnergyTerms]:
        return {}
