"""The compiled kernel: one module for each instruction set, all from the same source."""

import os
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, cast

from rnastructure_markov.core.errors import InputError

if TYPE_CHECKING:
    from rnastructure_markov.folding.native.interface import Kernel

OVERRIDE = "RNAMARKOV_INSTRUCTION_SET"
# Best first. A set is listed here once the tests have passed on a processor that has it.
AUTOMATIC = ("avx2", "baseline")


@cache
def _load(name: str) -> "Kernel":
    return cast("Kernel", import_module(f"{__name__}.{name}"))


@cache
def usable_instruction_sets() -> list[str]:
    """The sets that this build has and this processor can run."""
    return _load("baseline").usable_instruction_sets()


def instruction_set() -> str:
    """The set in use: the best tested one, unless the environment names another."""
    return _choose(os.environ.get(OVERRIDE, ""))


@cache
def _choose(requested: str) -> str:
    usable = usable_instruction_sets()
    name = requested.lower() or next(s for s in AUTOMATIC if s in usable)
    if name not in usable:
        raise InputError(f"{OVERRIDE} is {name!r}, but this machine runs only {', '.join(usable)}")
    return name


def kernel() -> "Kernel":
    """The module in use; interface.pyi lists its contents."""
    return _load(instruction_set())
