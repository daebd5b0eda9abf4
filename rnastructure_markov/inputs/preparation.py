"""From a file's rows to reactivities that a model can use: placed, identified, scaled, cut."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError, NotFoldableError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.formats.placement import locate, spread
from rnastructure_markov.formats.records import Record, Rows
from rnastructure_markov.inputs.catalogue import same_name
from rnastructure_markov.inputs.options import Reading, parse_region
from rnastructure_markov.quality import scale as normalisation
from rnastructure_markov.quality.reagent import Likely, dms_offset, likely_reagent, on_a_and_c
from rnastructure_markov.quality.scale import UNIT_SCALE_FACTOR, Scale, scale_of

# Rows that stop before this share of the sequence may belong to another one.
_EXPECTED_REACH = 0.5
_MISSING_MARKS, _FEWEST_MARKS = (999, -99, -10, -1), 5
_DMS_IN_FILE_NAME = re.compile(r"(?<![a-z])dms(?!o)[^/\\]*$", re.IGNORECASE)


@dataclass(slots=True)
class Placed:
    """One file's values on a sequence, and what has been done to them."""

    rows: Rows
    sequence: str
    values: FloatArray
    errors: FloatArray | None = None
    rates: FloatArray | None = None
    reagent: str = "shape"
    notes: list[str] = field(default_factory=list)
    primers: tuple[int, ...] = ()
    unscaled: FloatArray | None = None  # the usable values, on the file's own scale


def prepare(record: Record, data: Sequence[Record], reading: Reading) -> Profile:
    """Return an RNA's profile, given a record of reactivities for each replicate."""
    sequence = record.checked_sequence()
    parts = [place_on(record, each, reading.offset) for each in data]
    for part, each in zip(parts, data, strict=True):
        try:
            settle(part, reading)
        except InputError as error:
            raise type(error)(f"{each.name!r}: {error}", each.path) from None
    if not parts and not record.rows:
        if reading.offset or reading.column:
            raise InputError("--offset and --column need reactivities; give them with --shape")
        if reading.normalise in normalisation.METHODS:
            raise InputError("--normalise needs reactivities; give them with --shape")
    merged = _averaged(record, parts) if parts else None
    profile = Profile(
        record.name,
        sequence,
        merged.values if merged else None,
        merged.errors if merged else None,
        reagent=merged.reagent if merged else reading.reagent or "shape",
        notes=tuple(merged.notes if merged else ()),
        start=record.start,
        structure=record.structure,
        case_matters=record.case_matters,
        primers=merged.primers if merged else (),
    )
    return cut_region(profile, reading.region) if reading.region else profile


def settle(placed: Placed, reading: Reading) -> None:
    """Drop marks of missing values, tell the reagent, and set the scale."""
    if reading.normalise != "none":
        drop_missing_marks(placed)
    placed.unscaled = placed.values
    settle_reagent(placed, reading.reagent)
    settle_scale(placed, reading.normalise, reading.keep_unit_scale)


def _averaged(record: Record, parts: list[Placed]) -> Placed:
    if len(parts) == 1:
        return parts[0]
    if len({part.reagent for part in parts}) > 1:
        raise InputError(f"the replicates of {record.name!r} mix SHAPE and DMS", record.path)
    values, errors = normalisation.average_replicates(
        [part.values for part in parts], [part.errors for part in parts]
    )
    notes = [
        *(note for part in parts for note in part.notes),
        f"{len(parts)} replicates were averaged",
    ]
    primers = tuple(sorted(set.intersection(*(set(part.primers) for part in parts))))
    return replace(
        parts[0], values=values, errors=errors, notes=[*dict.fromkeys(notes)], primers=primers
    )


def place_on(record: Record, data: Record, offset: int = 0) -> Placed:
    """Lay one record's reactivities on another's sequence, checking all that can be checked."""
    rows = data.rows
    assert rows is not None
    if data is not record and data.sequence and not rows.letters:  # its own letters must agree
        own = _place(rows, data.checked_sequence(), data.start)
        rows = replace(
            rows,
            values=own.values,
            standard_errors=own.errors,
            positions=np.arange(len(own.values)) + data.start,
            letters=data.sequence,
            lines=rows.lines[:1],
        )
    placed = _place(rows, record.checked_sequence(), record.start, offset)
    if record.named and data.named and not (rows.letters or same_name(record.name, data.name)):
        placed.notes.append(f"the profile has another name, {data.name!r}")
    return placed


def _place(rows: Rows, sequence: str, start: int = 1, offset: int = 0) -> Placed:
    length = len(sequence)
    indices = locate(rows, sequence, start, offset)
    placed = Placed(rows, sequence, spread(rows.values, indices, length))
    if rows.standard_errors is not None:
        placed.errors = spread(rows.standard_errors, indices, length)
        placed.errors[np.isnan(placed.values)] = np.nan
    if rows.rates is not None:
        placed.rates = spread(rows.rates, indices, length)
    if rows.primers is not None:
        placed.primers = tuple(
            sorted({k for k in indices[rows.primers].tolist() if 0 <= k < length})
        )
    if offset:
        if lost := np.count_nonzero(~np.isnan(rows.values[(indices < 0) | (indices >= length)])):
            placed.notes.append(f"--offset {offset} leaves {lost} of the values off the sequence")
    elif len(indices) and not rows.letters and indices.max() + 1 < _EXPECTED_REACH * length:
        placed.notes.append(
            f"the profile ends at position {indices.max() + 1} of {length}; "
            "check that it belongs to this sequence"
        )
    return placed


def drop_missing_marks(placed: Placed) -> None:
    """Read a round number that recurs far from all other values as "no data"."""
    values = placed.values
    if np.count_nonzero((values <= -1) | (values >= 999)) < _FEWEST_MARKS:
        return
    for mark in _MISSING_MARKS:
        count = np.count_nonzero(marked := values == mark)
        if count >= _FEWEST_MARKS and count == np.count_nonzero(values / mark > 0.5):
            placed.values = values = np.where(marked, np.nan, values)
            if placed.errors is not None:
                placed.errors = np.where(marked, np.nan, placed.errors)
            placed.notes.append(
                f"values of exactly {mark} were read as missing ({count} of them); "
                "--normalise none keeps them"
            )


def evident_reagent(placed: Placed) -> str:
    """What the file says, or else what its values show: "shape", "dms", "unclear" or a name."""
    if placed.rows.reagent:
        return placed.rows.reagent
    # ShapeMapper can normalise each letter by itself, which hides what the raw rates show.
    if placed.rates is not None and likely_reagent(placed.sequence, placed.rates) is Likely.DMS:
        return "dms"
    likely = likely_reagent(placed.sequence, placed.values)
    if likely is not Likely.DMS and _named_dms(placed.rows.path):
        return "dms" if likely is Likely.UNCLEAR else "unclear"
    return likely.value


def _named_dms(path: str) -> bool:
    return "dms" in path.lower() and bool(_DMS_IN_FILE_NAME.search(path))


def settle_reagent(placed: Placed, stated: str | None) -> None:
    """Set the reagent. The user's word wins, but never silently against the evidence."""
    evident = evident_reagent(placed)
    if evident != "dms" and (offset := dms_offset(placed.sequence, placed.values)):
        message = (
            f"this looks like DMS data out of register: moved by {offset:+}, every value is on "
            "an A or a C. --offset moves it"
        )
        if stated is None:
            raise InputError(message)
        placed.notes.append(message)
    if stated is not None:
        placed.reagent = stated
        if (stated, evident) == ("shape", "dms"):
            placed.notes.append("this looks like DMS data, but is treated as SHAPE, as asked")
    elif evident == "dms":
        placed.reagent = "dms"
        sign = (
            "the file says so" if placed.rows.reagent else "G and U show less signal than A and C"
        )
        placed.notes.append(f"read as DMS data, since {sign}; --reagent shape overrides that")
    elif evident == "unclear":
        sign = "the file's name" if _named_dms(placed.rows.path) else "its signal at A and C"
        placed.notes.append(
            f"treated as SHAPE, though {sign} suggests DMS; "
            "settle it with --reagent dms or --reagent shape"
        )
    elif evident != "shape":
        what = "an untreated control" if evident == "none" else f"probed with {evident}"
        raise NotFoldableError(f"this is {what}, not SHAPE or DMS; --reagent overrides that")


def settle_scale(placed: Placed, method: str, keep_unit_scale: bool = False) -> None:
    """Normalise by `method`; "auto" does what the data need, and "none" nothing."""
    basis = on_a_and_c(placed.sequence, placed.values) if placed.reagent == "dms" else placed.values
    descending = normalisation.ranked(basis)
    if not len(descending):
        placed.notes.append("no nucleotide has data, so the sequence alone decides the structure")
        return
    if method == "none":
        return
    if method == "auto":
        scale = scale_of(descending)
        off_scale = scale in (Scale.TOO_LOW, Scale.TOO_HIGH)
        if descending[0] <= 0:
            raise NotFoldableError("no value is above zero; --normalise none uses them even so")
        if placed.rows.raw or (placed.rows.any_scale and off_scale):
            _normalise(placed, "box-plot", basis, "raw values were normalised")
        elif off_scale:
            top = normalisation.level(descending)
            raise InputError(
                f"the scale of the reactivities is {scale}: the most reactive tenth is near "
                f"{top:.3g}, where the model expects 1 to 2. Normalise them with "
                "--normalise box-plot, or use them as they are with --normalise none"
            )
        elif scale is Scale.UNIT:
            _stretch(placed)
        return
    _normalise(placed, method, basis, "normalised")
    if method == "winsorise" and not keep_unit_scale:
        _stretch(placed)


def _normalise(placed: Placed, method: str, basis: FloatArray, action: str) -> None:
    placed.values, divisor = normalisation.normalise(placed.values, method, basis)
    placed.errors = None if placed.errors is None else placed.errors / divisor
    placed.notes.append(f"{action} by the {method} rule (divided by {divisor:.4g})")


def _stretch(placed: Placed) -> None:
    placed.values = placed.values * UNIT_SCALE_FACTOR
    placed.errors = None if placed.errors is None else placed.errors * UNIT_SCALE_FACTOR
    placed.notes.append(
        f"values on a 0-1 scale were rescaled for the model (multiplied by {UNIT_SCALE_FACTOR}); "
        "--normalise none keeps them"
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
