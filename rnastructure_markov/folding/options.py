"""The options that every folding function takes, their defaults and their limits."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TypedDict

from rnastructure_markov.core.constraints import Constraints
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.folding.parameters import ZERO_CELSIUS
from rnastructure_markov.probing.terms import EnergyTerms, ProbingModel

COLDEST, HOTTEST = -150.0, 150.0
LARGEST_MAX_LOOP = 500


class EnergyOptions(TypedDict, total=False):
    """The keywords of `Settings`, for type checkers."""

    model: str | os.PathLike[str] | ProbingModel | None
    reagent: str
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
    """How to score and search; docs/python.md describes each field."""

    model: str | os.PathLike[str] | ProbingModel | None = None
    reagent: str = "shape"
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
