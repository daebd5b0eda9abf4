"""What placed values are: which are missing, of which reagent, and on which scale."""

import re

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError, NotFoldableError
from rnastructure_markov.inputs.options import Reading
from rnastructure_markov.inputs.placing import Placed
from rnastructure_markov.quality import scale as normalisation
from rnastructure_markov.quality.reagent import Likely, dms_offset, likely_reagent, on_a_and_c
from rnastructure_markov.quality.scale import UNIT_SCALE_FACTOR, Scale, scale_of

_MISSING_MARKS, _FEWEST_MARKS = (999, -99, -10, -1), 5
_DMS_IN_FILE_NAME = re.compile(r"(?<![a-z])dms(?!o)[^/\\]*$", re.IGNORECASE)


def settle(placed: Placed, reading: Reading) -> None:
    """Drop marks of missing values, tell the reagent, and set the scale."""
    if reading.normalise != "none":
        drop_missing_marks(placed)
    placed.unscaled = placed.values
    settle_reagent(placed, reading.reagent)
    settle_scale(placed, reading.normalise, reading.keep_unit_scale)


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
