"""An RNA with its probing data."""

from dataclasses import dataclass, replace
from typing import Any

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


class Reactivities(np.ndarray[Any, np.dtype[np.float64]]):
    """Values that remember their reagent, so that apart from their profile they aren't SHAPE.

    Slices, copies, pickles and arithmetic remember too; lists and `np.array` don't.
    """

    reagent: str

    def __array_finalize__(self, source: Any) -> None:
        self.reagent = getattr(source, "reagent", "shape")

    def __array_wrap__(self, array: Any, *_: Any) -> Any:
        is_profile = array.ndim and array.dtype == float  # as a sum or a mask is not
        return _of_reagent(array, self.reagent) if is_profile else np.asarray(array)[()]

    def __reduce__(self) -> tuple[Any, ...]:
        return _of_reagent, (np.asarray(self), self.reagent)


def _of_reagent(values: FloatArray, reagent: str) -> FloatArray:
    marked = values.view(Reactivities)
    marked.reagent = reagent
    return marked


def reagent_of(values: object) -> str:
    """Return the reagent that values remember, or else "shape"."""
    return values.reagent if isinstance(values, Reactivities) else "shape"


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
                if field == "reactivities" and self.reagent != "shape":
                    array = _of_reagent(array, self.reagent)
                object.__setattr__(self, field, array)

    def __len__(self) -> int:
        return len(self.sequence)

    def values_or_missing(self) -> FloatArray:
        """The reactivities; all NaN if the RNA wasn't probed."""
        return np.full(len(self), np.nan) if self.reactivities is None else self.reactivities

    def _repr_svg_(self) -> str | None:
        from rnastructure_markov.plots.notebook import profile_svg

        return profile_svg(self)


def as_profile(rna: str | Profile, reactivities: Any = None, **fields: Any) -> Profile:
    """Take a profile, or a sequence and reactivities. `fields` replace its own, unless None."""
    if not isinstance(rna, Profile):
        rna = Profile("", rna, reactivities, reagent=reagent_of(reactivities))
    elif reactivities is not None:
        raise InputError("a Profile has its own reactivities; to use others, give its sequence")
    given = {name: value for name, value in fields.items() if value is not None}
    return replace(rna, **given) if given else rna
