"""An RNA with its probing data."""

from collections.abc import Container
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
# "dms" is read at A and C alone, and "dms4" at all four letters.
DMS_REAGENTS = ("dms", "dms4")
REAGENTS = ("shape", *DMS_REAGENTS)


def taken_as(reagent: str, accepted: Container[str]) -> str:
    """Four-base DMS is plain DMS to whatever doesn't accept it as such."""
    return "dms" if reagent == "dms4" and reagent not in accepted else reagent


def chemical_of(reagent: str) -> str:
    """Return "dms" for either way to read DMS, and any other reagent as it is."""
    return taken_as(reagent, ())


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
    if (infinite := np.isinf(reactivities)).any():
        raise InputError(f"the reactivity at position {infinite.argmax() + 1} is infinite")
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
        if not (array.ndim and array.dtype == float):  # a sum or a mask is no profile
            return np.asarray(array)[()]
        return array if isinstance(array, Reactivities) else _of_reagent(array, self.reagent)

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
    """An RNA with its probing data. `load_profile` reads one from files.

    Every function takes one in place of a sequence and its reactivities.

    Args:
        name, sequence: As in the file.
        reactivities, standard_errors: A value a nucleotide, NaN where missing; or None. They are
            kept as read-only arrays.
        reagent: "shape", "dms" for DMS at A and C, or "dms4" for DMS at all four letters.
        notes: What was done to the data on the way in.
        start: The number of the first nucleotide in the file or genome that it came from.
        structure: The `Structure` that came in the same file, if any.
        case_matters: Whether lower case means unpaired, as in a .seq file.
        primers: The indices under a primer, which can have no data.

    Raises:
        InputError: A letter is no nucleotide, or the values don't fit the sequence.

    Example:
        >>> import rnastructure_markov as rm
        >>> rna = rm.Profile("hairpin", "GGGAAAUCCC", [0, 0, 0, 1, 1, 1, 1, 0, 0, 0])
        >>> len(rna), rm.fold(rna).structure
        (10, '(((....)))')
    """

    name: str
    sequence: str
    reactivities: FloatArray | None = None
    standard_errors: FloatArray | None = None
    reagent: str = "shape"
    notes: tuple[str, ...] = ()
    start: int = 1
    structure: Structure | None = None
    case_matters: bool = False
    primers: tuple[int, ...] = ()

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
