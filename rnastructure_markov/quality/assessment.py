"""How good a profile is: its coverage, scale, signal, agreement with a structure, and register."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rnastructure_markov.core import statistics
from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import DMS_REAGENTS, Profile
from rnastructure_markov.core.sequence import C, N, encode
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.quality.register import (
    FEWEST_VALUES,
    Shift,
    shift_against_ensemble,
    shift_against_structure,
)
from rnastructure_markov.quality.scale import (
    UNIT_SCALE_FACTOR,
    USUAL_LEVELS,
    Scale,
    doubt_about,
    level,
    ranked,
    scale_of,
)
from rnastructure_markov.quality.signal import Signal, signal_of

LOW_COVERAGE = 0.7
# Data that separate paired from unpaired no better than this do little for a prediction.
LOW_AUC = 0.6
# Local pairs are enough for the register check, and keep its cost linear.
_LONGEST_UNBANDED, _BAND = 600, 300
_LONGEST_FOLDED = 100_000
# With fewer values, many good profiles can't be told from chance.
_ENOUGH_FOR_SIGNAL = 60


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
    signal: Signal
    troubles: dict[str, str]  # a sentence for each of coverage, agreement, register, signal, scale

    @property
    def concerns(self) -> tuple[str, ...]:
        return tuple(self.troubles.values())


class Coverage(NamedTuple):
    """The values of the nucleotides that the reagent could have marked."""

    values: FloatArray
    counted: str  # which nucleotides those are

    @classmethod
    def of(cls, profile: Profile) -> "Coverage":
        markable = encode(profile.sequence) <= (C if profile.reagent in DMS_REAGENTS else N)
        markable[list(profile.primers)] = False
        counted = "A and C" if profile.reagent in DMS_REAGENTS else "nucleotides"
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
    raw: bool = False,
) -> Quality:
    """Judge a profile against a reference or else, with `fold`, the unprobed ensemble.

    The scale of `raw` values is no concern, since they have yet to be normalised.
    """
    values, (informative, counted) = profile.values_or_missing(), Coverage.of(profile)
    if reference is not None and len(reference) != len(profile):
        raise InputError(f"the reference has {len(reference)} nucleotides, not {len(profile)}")
    with_data = int(np.count_nonzero(~np.isnan(values)))
    descending = ranked(informative)
    coverage = len(descending) / max(len(informative), 1)
    auc = shift = against = unpaired = None
    signal = signal_of(profile)
    foldable = fold and with_data >= FEWEST_VALUES and len(profile) <= _LONGEST_FOLDED
    if foldable and (reference is None or signal is not Signal.CLEAR):
        unpaired = unprobed_unpaired(profile.sequence, threads)
        signal = signal_of(profile, unpaired)
    if reference is not None:
        against = "reference"
        shift = shift_against_structure(profile.sequence, values, reference)
        auc = None if np.isnan(found := statistics.auc(reference.partners < 0, values)) else found
    elif unpaired is not None:
        against = "unprobed ensemble"
        shift = shift_against_ensemble(profile.sequence, values, unpaired)

    troubles = {}
    if coverage < LOW_COVERAGE:
        troubles["coverage"] = f"Only {coverage:.0%} of the {counted} have data."
    if auc is not None and auc <= LOW_AUC:
        troubles["agreement"] = (
            f"The data hardly tell paired from unpaired nucleotides (AUC {auc:.2f})."
        )
    if shift is not None:
        troubles["register"] = _describe(shift, profile.start, against)
    if signal is not Signal.CLEAR and len(descending) >= FEWEST_VALUES:
        troubles["signal"] = _describe_signal(signal, len(descending))
    if doubt := doubt_about(descending) or (not raw and _unusual_scale(descending)):
        troubles["scale"] = f"{doubt[0].upper()}{doubt[1:]}."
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
        signal=signal,
        troubles=troubles,
    )


def unprobed_unpaired(sequence: str, threads: int | None = None) -> FloatArray:
    """Each nucleotide's chance of being unpaired, by the sequence alone."""
    from rnastructure_markov.folding.ensemble import partition

    band = _BAND if len(sequence) > _LONGEST_UNBANDED else None
    return partition(sequence, max_distance=band, threads=threads).unpaired


def _unusual_scale(descending: FloatArray) -> str | None:
    if (scale := scale_of(descending)) is Scale.UNKNOWN:
        return None
    top, (lowest, highest) = level(descending), USUAL_LEVELS
    as_folded = top * (UNIT_SCALE_FACTOR if scale is Scale.UNIT else 1)
    if scale is not Scale.TOO_HIGH and lowest <= as_folded <= highest:
        return None
    return (
        f"the scale is unusually {'low' if as_folded < lowest else 'high'}: the median is "
        f"{np.median(descending):.2g} and the most reactive tenth is near {top:.3g}, where 1 to 2 "
        "is usual. Unless the model takes any scale, try --normalise box-plot"
    )


def _describe_signal(signal: Signal, values: int) -> str:
    found = (
        "There is only a weak sign of structure in the data: shuffled values can show as much."
        if signal is Signal.WEAK
        else "There is no sign of structure in the data: they can't be told from shuffled values."
    )
    if values < _ENOUGH_FOR_SIGNAL:
        return f"{found} With only {values} values, that can happen to good data too."
    return f"{found} The probing may have failed, or the RNA may have no one fold."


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
