"""How good a profile is: its coverage, scale, reagent, agreement with a structure, and register."""

from dataclasses import dataclass

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.quality.reagent import on_a_and_c
from rnastructure_markov.quality.register import (
    Shift,
    shift_against_ensemble,
    shift_against_structure,
)
from rnastructure_markov.quality.scale import Scale, level, ranked, scale_of

LOW_COVERAGE = 0.7
# Data that separate paired from unpaired no better than this do little for a prediction.
LOW_AUC = 0.6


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


def assess(
    profile: Profile, reference: Structure | None = None, unpaired: FloatArray | None = None
) -> Quality:
    """Judge a profile, against a reference structure if there is one.

    Without one, `unpaired` serves: the unpaired probabilities of the sequence with no probing data.
    """
    values = profile.values_or_missing()
    for other in (reference, unpaired):
        if other is not None and len(other) != len(profile):
            raise InputError(f"the reference has {len(other)} nucleotides, not {len(profile)}")
    informative, counted = np.delete(values, list(profile.primers)), "nucleotides"
    if profile.reagent == "dms":
        letters = "".join(np.delete(list(profile.sequence), list(profile.primers)))
        informative, counted = on_a_and_c(letters, informative), "A and C"
    counted += " outside the primers" * bool(profile.primers)
    descending = ranked(informative)
    coverage = len(descending) / max(len(informative), 1)
    auc = shift = against = None
    if reference is not None:
        against = "reference"
        shift = shift_against_structure(profile.sequence, values, reference)
        auc = _auc(values[reference.partners < 0], values[reference.partners >= 0])
    elif unpaired is not None:
        against = "unprobed ensemble"
        shift = shift_against_ensemble(profile.sequence, values, unpaired)

    concerns = []
    if coverage < LOW_COVERAGE:
        concerns.append(f"Only {coverage:.0%} of the {counted} have data.")
    if auc is not None and auc <= LOW_AUC:
        concerns.append(f"The data hardly tell paired from unpaired nucleotides (AUC {auc:.2f}).")
    if shift is not None:
        concerns.append(_describe(shift, profile.start, against))
    return Quality(
        with_data=int(np.count_nonzero(~np.isnan(values))),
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


def _auc(unpaired: FloatArray, paired: FloatArray) -> float | None:
    unpaired, paired = ranked(unpaired), ranked(paired)[::-1]
    if not len(unpaired) or not len(paired):
        return None
    below = np.searchsorted(paired, unpaired, "left") + np.searchsorted(paired, unpaired, "right")
    return float(below.mean()) / 2 / len(paired)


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
