"""What placed values are: which are missing, of which reagent, and on which scale."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError, NotFoldableError
from rnastructure_markov.inputs.options import Reading
from rnastructure_markov.inputs.placing import Placed
from rnastructure_markov.quality import scale as normalisation
from rnastructure_markov.quality.marks import missing_marks
from rnastructure_markov.quality.reagent import (
    Letters,
    Likely,
    dms_offset,
    has_four_bases,
    informative,
    shared_reagent,
)
from rnastructure_markov.quality.scale import OFF_SCALE_NOTE, UNIT_SCALE_FACTOR, Scale, scale_of

_DMS_IN_FILE_NAME = re.compile(r"(?<![a-z])dms(?!o)[^/\\]*$", re.IGNORECASE)
_DMS_ENDING = re.compile(r"\.dms4?(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
_FEWEST_TO_OVERRULE = 10  # values on A and C
_ASK = "settle it with --reagent dms or --reagent shape"


def settle(placed: Placed, reading: Reading) -> None:
    """Drop marks of missing values, tell the reagent, and set the scale."""
    if reading.normalise != "none":
        drop_missing_marks(placed)
    placed.unscaled = placed.values
    settle_reagent(placed, reading.reagent)
    settle_scale(placed, reading)


def drop_missing_marks(placed: Placed) -> None:
    """Read numbers that lie far from all measurements as "no data"."""
    for mark, count in missing_marks(placed.values).items():
        marked = placed.values == mark
        placed.values = np.where(marked, np.nan, placed.values)
        if placed.errors is not None:
            placed.errors = np.where(marked, np.nan, placed.errors)
        placed.notes.append(
            f"values of exactly {mark:g} were read as missing ({count} of them); "
            "--normalise none keeps them"
        )


def reagent_in_values(records: Sequence[Placed]) -> Likely:
    """What the values of one file's records show together."""
    # ShapeMapper can normalise each letter by itself, which hides what the raw rates show.
    rates = [(each.sequence, each.rates) for each in records if each.rates is not None]
    if rates and shared_reagent(rates) is Likely.DMS:
        return Likely.DMS
    return shared_reagent([(each.sequence, each.values) for each in records])


def evident_reagent(placed: Placed) -> str:
    """What the file says, or else what its values show: "shape", "dms", "unclear" or a name."""
    return _evidence(placed).reagent


class _Evidence(NamedTuple):
    reagent: str
    reason: str  # what points to DMS
    odd_one_out: str | None = None  # a note, if the record doesn't fit its file


def _evidence(placed: Placed) -> _Evidence:
    if placed.rows.reagent:
        return _Evidence(placed.rows.reagent, "the file")
    of_file = _of_file(placed)
    return (
        _against_own_letters(placed, *of_file)
        if placed.rows.pooled_reagent
        else _Evidence(*of_file)
    )


def _of_file(placed: Placed) -> tuple[str, str]:
    """The reagent that a file's values and name show, and the reason."""
    rows = placed.rows
    if rows.pooled_reagent is None:
        likely, whose = reagent_in_values([placed]), "its"
    else:
        likely, whose = Likely(rows.pooled_reagent), "the whole file's"
    if likely in (Likely.SHAPE, Likely.UNCLEAR) and "dms" in rows.path.lower():
        if _DMS_ENDING.search(rows.path):
            return "dms", "the file's ending"
        if _DMS_IN_FILE_NAME.search(rows.path):
            if likely is Likely.UNCLEAR:
                return "dms", "the file's name, with its values,"
            return "unclear", "the file's name"
    return likely.value, f"{whose} pattern over A, C, G and U"


def settle_reagent(placed: Placed, stated: str | None) -> None:
    """Set the reagent. The user's word wins, but never silently against the evidence."""
    evident, reason, odd_one_out = _evidence(placed)
    if offset := dms_offset(placed.sequence, placed.values):
        message = (
            f"this looks like DMS data out of register: moved by {offset:+}, every value is on "
            "an A or a C. --offset moves it"
        )
        if stated is None and evident != "dms":
            raise InputError(message)
        placed.notes.append(message)
    if stated is not None:
        placed.reagent = stated
        if (stated, evident) == ("shape", "dms"):
            placed.notes.append("this looks like DMS data, but is treated as SHAPE, as asked")
        elif evident in (Likely.G_AND_U, Likely.G_ALONE, "N7-G"):
            placed.notes.append(f"probed with {evident}, but treated as {stated.upper()}, as asked")
        elif stated == "dms4" and not has_four_bases(placed.sequence, placed.values):
            placed.notes.append("read as four-base DMS, as asked, but G and U have next to no data")
        return
    if evident == "dms":
        placed.reagent = "dms"
        placed.notes.append(
            f"read as DMS data, as {reason} indicates; --reagent shape overrides that"
        )
        if has_four_bases(placed.sequence, placed.values):
            placed.reagent = "dms4"
            placed.notes[-1] += ". G and U have data too; --reagent dms goes by A and C alone"
    elif evident == "unclear":
        placed.notes.append(f"treated as SHAPE, though {reason} suggests DMS; {_ASK}")
    elif evident == "N7-G":
        raise NotFoldableError(
            "this is N7-G protection, not SHAPE or DMS reactivity, and no model takes it; "
            "give the .map, .dms or _profile.txt file of the same run"
        )
    elif evident != "shape":
        what = "an untreated control" if evident == "none" else f"probed with {evident}"
        raise NotFoldableError(f"this is {what}, not SHAPE or DMS; --reagent overrides that")
    if odd_one_out:
        placed.notes.append(odd_one_out)


def _against_own_letters(placed: Placed, evident: str, reason: str) -> _Evidence:
    """Hold a record against its file's reagent, and return that with a note if it doesn't fit.

    Only letters that are left out altogether overrule the file.
    """
    own = Letters.of(placed.sequence, placed.values if placed.rates is None else placed.rates)
    if own.only in (Likely.G_AND_U, Likely.G_ALONE):
        return _Evidence(own.only.value, reason)
    if own.comparable and evident in (Likely.G_AND_U, Likely.G_ALONE):
        return _Evidence(reagent_in_values([placed]).value, "its pattern over A, C, G and U")
    if own.only and evident != "dms" and sum(own.counts[:2]) >= _FEWEST_TO_OVERRULE:
        differs = "the reagent differs from that of the file's other records"
        return _Evidence("dms", "its lack of signal at G and U", differs)
    if evident in ("shape", "dms") and own.contradicts(evident):
        other = "SHAPE" if evident == "dms" else "DMS"
        differs = (
            f"the reagent differs, it seems: this record looks like {other}, but is read as "
            f"{evident.upper()} with the rest of its file; if the file mixes reagents, split it, "
            "or use --record and --reagent"
        )
        return _Evidence(evident, reason, differs)
    return _Evidence(evident, reason)


def settle_scale(placed: Placed, reading: Reading) -> None:
    """Normalise as `reading` says; "auto" does what the data need, and "none" nothing."""
    basis, method = informative(placed.sequence, placed.values, placed.reagent), reading.normalise
    descending = normalisation.ranked(basis)
    if not len(descending):
        placed.notes.append("no nucleotide has data, so the sequence alone decides the structure")
        return
    if method == "none":
        return
    if method == "auto":
        any_scale = placed.reagent != "shape" if reading.any_scale is None else reading.any_scale
        _do_what_is_needed(placed, basis, descending, any_scale, reading.compared)
        return
    if doubt := normalisation.doubt_about(descending):
        placed.notes.append(doubt)
    _normalise(placed, method, basis, "normalised")
    if method == "winsorise" and not reading.keep_unit_scale:
        _stretch(placed)


def _do_what_is_needed(
    placed: Placed, basis: FloatArray, descending: FloatArray, any_scale: bool, compared: bool
) -> None:
    rows, scale = placed.rows, scale_of(descending)
    if descending[0] <= 0:
        logs = ", as with logarithms" * (scale is Scale.LOGARITHMIC)
        raise NotFoldableError(f"no value is above zero{logs}; --normalise none uses them even so")
    if doubt := normalisation.doubt_about(descending):
        trusted = any_scale or rows.normalised or rows.raw or rows.any_scale
        if scale is Scale.LOGARITHMIC and not trusted:
            raise InputError(f"{doubt}; --normalise none uses them as they are")
        placed.notes.append(doubt)
    off_scale = scale in (Scale.TOO_LOW, Scale.TOO_HIGH)
    if rows.raw or (rows.any_scale and off_scale):
        _normalise_if_possible(placed, basis, "raw values were normalised", any_scale)
    elif off_scale:
        fault = (
            f"{OFF_SCALE_NOTE} {scale}: the most reactive tenth is near "
            f"{normalisation.level(descending):.3g}"
        )
        if any_scale and compared:
            action = f"{fault}; for the comparison with another model, they were normalised"
            _normalise_if_possible(placed, basis, action, any_scale)
        elif any_scale:
            placed.notes.append(
                f"{fault}; the model takes any scale, so they are used as they are. For a Markov "
                "or Deigan model, add --normalise box-plot"
            )
        elif rows.normalised:
            _normalise(placed, "box-plot", basis, f"{fault}; they were normalised again")
        else:
            raise InputError(
                f"{fault}, where the model expects 1 to 2. Normalise them with "
                "--normalise box-plot, or use them as they are with --normalise none"
            )
    elif scale is Scale.UNIT:
        _stretch(placed)


def _normalise_if_possible(placed: Placed, basis: FloatArray, action: str, any_scale: bool) -> None:
    try:
        _normalise(placed, "box-plot", basis, action)
    except InputError as error:
        if not any_scale:
            raise
        placed.notes.append(f"used as they are, since {error}")


def _normalise(placed: Placed, method: str, basis: FloatArray, action: str) -> None:
    if (placed.rows.column or "").lower() == "hq_profile":
        basis = placed.values  # ShapeMapper scales this by all four letters, whatever the reagent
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
