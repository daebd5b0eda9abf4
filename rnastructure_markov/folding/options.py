"""The options that every folding function takes, their defaults and their limits."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TypedDict, TypeVar

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.constraints import Constraints, PlacedConstraints
from rnastructure_markov.core.errors import ConstraintError, InputError
from rnastructure_markov.core.profile import Profile, as_profile, chemical_of, reagent_of
from rnastructure_markov.folding.parameters import ZERO_CELSIUS
from rnastructure_markov.probing.models import DEFAULT_MODEL, ModelLike
from rnastructure_markov.probing.terms import EnergyTerms

COLDEST, HOTTEST = -150.0, 150.0
LARGEST_MAX_LOOP = 500
_Function = TypeVar("_Function", bound=Callable[..., object])


class EnergyOptions(TypedDict, total=False):
    """The keywords of `Settings`, for type checkers."""

    model: ModelLike | None
    reagent: str | None
    slope: float
    intercept: float
    celsius: float
    max_distance: int | None
    max_loop: int | None
    isolated: bool
    constraints: Constraints | None
    lowercase_unpaired: bool
    offsets: EnergyTerms | None
    threads: int | None
    progress: Callable[[float], None] | None


@dataclass(slots=True)  # never changed; freezing it would add a tenth to the time of a short fold
class Settings:
    """How to score and search; `_SHARED_HELP` describes each field."""

    model: ModelLike | None = None
    reagent: str | None = None
    slope: float = 1.8
    intercept: float = -0.6
    celsius: float = 37.0
    max_distance: int | None = None
    max_loop: int | None = None
    isolated: bool = False
    constraints: Constraints | None = None
    lowercase_unpaired: bool = False
    offsets: EnergyTerms | None = None
    threads: int | None = None
    progress: Callable[[float], None] | None = None

    def __post_init__(self) -> None:
        check_number("slope", self.slope)
        check_number("intercept", self.intercept)
        check_number("celsius", self.celsius)
        if not COLDEST <= self.celsius <= HOTTEST:
            as_celsius = self.celsius - ZERO_CELSIUS
            hint = f"; if that is kelvin, give {as_celsius:g}" * (COLDEST <= as_celsius <= HOTTEST)
            raise InputError(
                f"celsius must be from {COLDEST:g} to {HOTTEST:g}, not {self.celsius:g}{hint}"
            )
        if self.max_distance is not None:
            check_count("max_distance", self.max_distance, 1)
        if self.max_loop is not None:
            check_count("max_loop", self.max_loop, 0, LARGEST_MAX_LOOP)
        if self.threads is not None:
            check_count("threads", self.threads, 1)
        if not (self.constraints is None or isinstance(self.constraints, Constraints)):
            raise InputError(
                f"constraints must be a Constraints object, not {type(self.constraints).__name__}"
            )


def unpack(
    rna: str | Profile, reactivities: npt.ArrayLike | None, options: EnergyOptions
) -> tuple[str, npt.ArrayLike | None]:
    """Return the sequence and reactivities, and write into `options` what they know of themselves.

    That is the reagent, and for a profile its letter case and its numbering.
    """
    reagent = options.get("reagent")
    if not isinstance(rna, Profile):
        options["reagent"] = reagent_of(reactivities) if reagent is None else str(reagent).lower()
        return rna, reactivities
    rna = as_profile(rna, reactivities)
    options["reagent"] = own = rna.reagent.lower()
    if reagent is not None and rna.reactivities is not None:
        options["reagent"] = given = str(reagent).lower()
        if chemical_of(given) != chemical_of(own):
            raise InputError(
                f"the profile holds {chemical_of(own).upper()} data, but reagent={reagent!r} was "
                "given; leave it out, or give it to load_profile"
            )
    if rna.case_matters:
        options["lowercase_unpaired"] = True
    if rna.start != 1 and isinstance(constraints := options.get("constraints"), Constraints):
        options["constraints"] = _renumbered(constraints, rna)
    return rna.sequence, rna.reactivities


def chosen_model(options: EnergyOptions, reactivities: FloatArray | None) -> ModelLike:
    """Return the model that is named, or else the default for these options and data."""
    if (model := options.get("model")) is not None:
        return model
    if reactivities is None or np.isnan(reactivities).all():
        return "none"
    if "slope" in options or "intercept" in options:  # the Markov models take no DMS
        return "markov" if options.get("reagent") in (None, "shape") else "deigan"
    return DEFAULT_MODEL


def _renumbered(constraints: Constraints, profile: Profile) -> PlacedConstraints:
    """Constraints count as the input does, which may start past 1, as a region does."""
    # Those of a subclass, such as dot-bracket marks, lie on the nucleotides whatever their numbers.
    shift = profile.start - 1 if type(constraints) is Constraints else 0
    constraints = constraints.fitted_to(profile.sequence)

    def index(position: int) -> int:
        if not 0 <= (within := position - shift) < len(profile):
            raise ConstraintError(
                f"the constraint at position {position + 1} is outside the sequence, which runs "
                f"from {profile.start} to {profile.start + len(profile) - 1}"
            )
        return within

    return PlacedConstraints(
        unpaired=[index(k) for k in constraints.unpaired],
        paired=[index(k) for k in constraints.paired],
        pairs=[(index(i), index(j)) for i, j in constraints.pairs],
        forbidden=[(index(i), index(j)) for i, j in constraints.forbidden],
        wobble=[index(k) for k in constraints.wobble],
        start=profile.start,
    )


def check_number(name: str, value: object, lowest: float = -math.inf) -> None:
    """Refuse anything but a finite number from `lowest` up."""
    if not (isinstance(value, (float, Real)) and math.isfinite(value) and float(value) >= lowest):
        limit = f" from {lowest:g} up" if math.isfinite(lowest) else ""
        raise InputError(f"{name} must be a finite number{limit}, not {value!r}")


def check_count(name: str, value: object, lowest: int, highest: float = math.inf) -> None:
    """Refuse anything but a whole number from `lowest` to `highest`."""
    if not (isinstance(value, (int, Integral)) and lowest <= int(value) <= highest):
        limit = f"to {highest:,}" if math.isfinite(highest) else "up"
        raise InputError(f"{name} must be a whole number from {lowest} {limit}, not {value!r}")


def with_shared_help(function: _Function) -> _Function:
    """Put the text of the shared options into a docstring, ahead of its result."""
    text = inspect.cleandoc(function.__doc__ or "")
    function.__doc__ = text.replace("Returns:", _SHARED_HELP + "\nReturns:", 1)
    return function


_SHARED_HELP = """\
The RNA:
    sequence: A `Profile`, which brings its reactivities, reagent, letter case and numbering.
        Or a string of RNA or DNA letters; N and the ambiguity letters never pair.
    reactivities: With a string only: a value a nucleotide, used as given. NaN, None and
        anything up to -500 are missing.

The options of every folding function:
    model: "learned", "markov", "deigan", "dropend", "combined", "stacks-only",
        "likelihood-ratio", "learned-1", "none", a model file or a `ProbingModel`. By default
        "learned" with reactivities, and "none" without.
    reagent: "shape", "dms" (A and C) or "dms4" (all four letters). By default that of the
        profile, or of the profile that the reactivities came from, or else "shape".
    slope, intercept: Of Deigan's term, in the models that have it; 1.8 and -0.6 kcal/mol.
        Giving either makes the default model "markov", or "deigan" for DMS.
    celsius: The temperature, from -150 to 150; 37 by default.
    max_distance: A pair (i, j) needs j - i below this. Time and memory then grow linearly.
    max_loop: The most unpaired nucleotides in an internal loop or bulge, up to 500; by
        default 28, or 30 in an ensemble.
    isolated: Allow pairs that can't stack on another.
    constraints: A `Constraints`. With a profile, its first nucleotide is `start - 1` there.
    lowercase_unpaired: Keep lower-case nucleotides unpaired.
    offsets: `EnergyTerms` to add to the model's.
    threads: By default the cores that the process may use. Results don't depend on it.
    progress: A function that is given the fraction done, now and then.
"""
