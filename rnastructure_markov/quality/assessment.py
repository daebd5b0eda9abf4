"""How good a profile is: its coverage, scale, reagent, agreement with a structure, and register."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rnastructure_markov.core import statistics
from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.core.sequence import C, N, encode
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.quality.register import (
    FEWEST_VALUES,
    Shift,
    shift_against_ensemble,
    shift_against_structure,
)
from rnastructure_markov.quality.scale import Scale, level, ranked, scale_of

LOW_COVERAGE = 0.7
# Data that separate paired from unpaired no better than this do little for a prediction.
LOW_AUC = 0.6
# Local pairs are enough for the register check, and keep its cost linear.
_LONGEST_UNBANDED, _BAND = 600, 300
_LONGEST_FOLDED = 100_000


@dataclass(frozen=True)
class Quality:
    """Figures about one profile. Those that can't be had are None."""

    with_data: int
    coverage: float  # the share of nucleotides with data, of those that `counted` names
    counted: str
    median: float | None
    level: float | None  # the mean of the reactive tenth, its top 2% left out
    scale: Scale
    auc: float | None  # the chance that an unpaired nucleotide is more reactive than a paired one
    checked_against: str | None  # "reference" or "unprobed ensemble"
    shift: Shift | None
    concerns: tuple[str, ...]  # a sentence each, about coverage, agreement and register


class Coverage(NamedTuple):
    """The values of the nucleotides that the reagent could have marked."""

    values: FloatArray
    counted: str  # which nucleotides those are

    @classmethod
    def of(cls, profile: Profile) -> "Coverage":
        markable = encode(profile.sequence) <= (C if profile.reagent == "dms" else N)
        markable[list(profile.primers)] = False
        counted = "A and C" if profile.reagent == "dms" else "nucleotides"
        counted += " outside the primers" * bool(profile.primers)
        return cls(profile.values_or_missing()[markable], counted)

    @property
    def measured(self) -> int:
        return int(np.count_nonzero(self.values == self.values))


def assess(
    profile: Profile,
    reference: Structure | None = None,
    *,
    fold: bool = True,
    threads: int | None = None,
) -> Quality:
    """Judge a profile against a reference or else, with `fold`, the unprobed ensemble."""
    values, (informative, counted) = profile.values_or_missing(), Coverage.of(profile)
    if reference is not None and len(reference) != len(profile):
        raise InputError(f"the reference has {len(reference)} nucleotides, not {len(profile)}")
    with_data = int(np.count_nonzero(~np.isnan(values)))
    descending = ranked(informative)
    coverage = len(descending) / max(len(informative), 1)
    auc = shift = against = None
    if reference is not None:
        against = "reference"
        shift = shift_against_structure(profile.sequence, values, reference)
        auc = None if np.isnan(found := statistics.auc(reference.partners < 0, values)) else found
    elif fold and with_data >= FEWEST_VALUES and len(profile) <= _LONGEST_FOLDED:
        from rnastructure_markov.folding.ensemble import partition

        against, band = "unprobed ensemble", _BAND if len(profile) > _LONGEST_UNBANDED else None
        unpaired = partition(profile.sequence, max_distance=band, threads=threads).unpaired
        shift = shift_against_ensemble(profile.sequence, values, unpaired)

    concerns = []
    if coverage < LOW_COVERAGE:
        concerns.append(f"Only {coverage:.0%} of the {counted} have data.")
    if auc is not None and auc <= LOW_AUC:
        concerns.append(f"The data hardly tell paired from unpaired nucleotides (AUC {auc:.2f}).")
    if shift is not None:
        concerns.append(_describe(shift, profile.start, against))
    return Quality(
        with_data=with_data,
        coverage=coverage,
        counted=counted,
        median=float(np.median(descending)) if len(descending) else None,
        level=level(descending) if len(descending) else None,
        scale=scale_of(descending),
        auc=auc,
        checked_against=against,
        shift=shift,
        concerns=tuple(concerns),
    )


def _describe(shift: Shift, start: int, against: str | None) -> str:
    way = f"{abs(shift.offset)} nt toward the {'3′' if shift.offset > 0 else '5′'} end"
    if shift.stretch is not None:
        first, last = (index + start for index in shift.stretch)
        return (
            f"Positions {first}-{last} may be out of register: their values fit the {against} "
            f"better {way}. Other stretches may be too, but not the whole, so no one offset "
            "fits. Nothing was shifted."
        )
    return (
        f"The profile {'is likely' if shift.evidence > 1.5 else 'may be'} out of register: it fits "
        f"the {against} better {way}. Nothing was shifted; --offset {shift.offset} would do so."
    )
