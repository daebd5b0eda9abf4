"""An RNA with its probing data."""

from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.sequence import check_sequence
from rnastructure_markov.core.structure import Structure

# Files mark a missing value with -999; RNAstructure takes anything up to this as missing.
MISSING_AT_OR_BELOW = -500.0


def _as_floats(values: npt.ArrayLike) -> FloatArray:
    try:
        return np.array(values, dtype=np.float64)
    except TypeError:
        import pandas as pd  # numpy doesn't know pd.NA, which Series.tolist() can leave in a list

        cells = np.array(values, dtype=object)
        return np.where(pd.isna(cells), np.nan, cells).astype(np.float64)


def as_reactivities(values: npt.ArrayLike, length: int) -> FloatArray:
    """Return one float a nucleotide, with NaN for None, NaN and -999."""
    try:
        array = np.ma.filled(values.astype(float), np.nan) if hasattr(values, "filled") else values  # type: ignore[union-attr]
        reactivities = _as_floats(array)
    except (TypeError, ValueError) as error:
        raise InputError(f"reactivities must be numbers, NaN or None: {error}") from None
    if reactivities.ndim != 1:
        raise InputError("reactivities must be a flat list, with one value for each nucleotide")
    if len(reactivities) != length:
        raise InputError(f"there are {len(reactivities)} reactivities for {length} nucleotides")
    if (infinite := np.isinf(reactivities).tobytes().find(True)) >= 0:
        raise InputError(f"the reactivity at position {infinite + 1} is infinite")
    reactivities[reactivities <= MISSING_AT_OR_BELOW] = np.nan
    return reactivities


@dataclass(frozen=True, eq=False)
class Profile:
    """A named sequence and, if it was probed, one reactivity a nucleotide (NaN if missing)."""

    name: str
    sequence: str
    reactivities: FloatArray | None = None
    standard_errors: FloatArray | None = None
    reagent: str = "shape"  # or "dms"
    notes: tuple[str, ...] = ()  # what was done to the data on the way in, for reports
    start: int = 1  # the number of the first nucleotide in the file or genome it came from
    structure: Structure | None = None  # the one that came in the same file, if any
    case_matters: bool = False  # lower case means forced unpaired, as in a .seq file
    primers: tuple[int, ...] = ()  # the indices under a primer, which can have no data

    def __post_init__(self) -> None:
        check_sequence(self.sequence)
        for field in ("reactivities", "standard_errors"):
            if (values := getattr(self, field)) is not None:
                array = as_reactivities(values, len(self.sequence))
                array.flags.writeable = False
                object.__setattr__(self, field, array)

    def __len__(self) -> int:
        return len(self.sequence)

    def values_or_missing(self) -> FloatArray:
        """The reactivities; all NaN if the RNA wasn't probed."""
        return np.full(len(self), np.nan) if self.reactivities is None else self.reactivities

    def _repr_svg_(self) -> str | None:
        from rnastructure_markov.plots.notebook import profile_svg

        return profile_svg(self)
