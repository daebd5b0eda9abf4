"""From a file's rows to reactivities that a model can use: placed, identified, scaled, cut."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import Profile, chemical_of
from rnastructure_markov.formats.records import Record
from rnastructure_markov.inputs.options import Reading, parse_region
from rnastructure_markov.inputs.placing import Placed, place_on, renumbers
from rnastructure_markov.inputs.settling import settle
from rnastructure_markov.quality import scale as normalisation
from rnastructure_markov.quality.replicates import average_replicates, averaging_note


def prepare(record: Record, data: Sequence[Record], reading: Reading) -> Profile:
    """Return an RNA's profile, given a record of reactivities for each replicate."""
    sequence = record.checked_sequence()
    record.check_one_strand()
    parts = [place_on(record, each, reading.offset) for each in data]
    start = record.start + reading.offset * (record in data and renumbers(record, reading.offset))
    for part, each in zip(parts, data, strict=True):
        try:
            for first, last in reading.masks():
                _mask(part, first, last, start)
            settle(part, reading)
        except InputError as error:
            raise type(error)(f"{each.name}: {error}", each.path) from None
    if not parts and not record.rows:
        if reading.offset or reading.column or reading.mask:
            raise InputError(
                "--offset, --column and --mask need reactivities; give them with --shape"
            )
        if reading.normalise in normalisation.METHODS:
            raise InputError("--normalise needs reactivities; give them with --shape")
    merged = _averaged(record, parts) if parts else None
    profile = Profile(
        record.name,
        sequence,
        merged.values if merged else None,
        merged.errors if merged else None,
        reagent=merged.reagent if merged else reading.reagent or "shape",
        notes=(*record.notes, *(merged.notes if merged else ())),
        start=start,
        structure=record.structure,
        case_matters=record.case_matters,
        primers=merged.primers if merged else (),
    )
    return cut_region(profile, reading.region) if reading.region else profile


def _mask(placed: Placed, first: int, last: int, start: int) -> None:
    """Comes before normalising, so that a primer's values don't set the scale."""
    length = len(placed.values)
    masked = range(max(first - start, 0), min(last - start + 1, length))
    if not masked:
        raise InputError(
            f"--mask {first}-{last} is outside the sequence, which runs from {start} "
            f"to {start + length - 1}"
        )
    for track in (placed.values, placed.errors, placed.rates):
        if track is not None:
            track[masked.start : masked.stop] = np.nan
    placed.primers = tuple(sorted({*placed.primers, *masked}))


def _averaged(record: Record, parts: list[Placed]) -> Placed:
    if len(parts) == 1:
        return parts[0]
    reagents = {part.reagent for part in parts}
    if len(set(map(chemical_of, reagents))) > 1:
        raise InputError(f"the replicates of {record.name!r} mix SHAPE and DMS", record.path)
    values, errors = average_replicates(
        [part.values for part in parts], [part.errors for part in parts]
    )
    notes = [
        *(note for part in parts for note in part.notes),
        averaging_note(parts[0].sequence, [part.values for part in parts], parts[0].reagent),
    ]
    primers = tuple(sorted(set.intersection(*(set(part.primers) for part in parts))))
    return replace(
        parts[0],
        values=values,
        errors=errors,
        reagent="dms4" if "dms4" in reagents else parts[0].reagent,
        notes=[*dict.fromkeys(notes)],
        primers=primers,
    )


def cut_region(profile: Profile, region: str) -> Profile:
    """Cut after normalising, so that a quiet region stays quiet."""
    first, last = parse_region(region)
    begin, end = first - profile.start, last - profile.start + 1
    if begin < 0 or end > len(profile):
        raise InputError(
            f"--region {region} is outside {profile.name!r}, which runs from {profile.start} "
            f"to {profile.start + len(profile) - 1}"
        )
    values, errors, structure = profile.reactivities, profile.standard_errors, profile.structure
    return replace(
        profile,
        sequence=profile.sequence[begin:end],
        reactivities=None if values is None else values[begin:end],
        standard_errors=None if errors is None else errors[begin:end],
        structure=None if structure is None else structure.within(begin, end),
        start=first,
        primers=tuple(k - begin for k in profile.primers if begin <= k < end),
        notes=(*profile.notes, f"only positions {first}-{last} were kept"),
    )
