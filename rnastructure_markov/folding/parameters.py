"""The Turner 2004 parameters at a temperature, in the layout of kernel/energy/parameters.hpp."""

from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.sequence import LETTERS

if TYPE_CHECKING:
    from rnastructure_markov.folding.native.interface import Kernel

ZERO_CELSIUS = 273.15
GAS_CONSTANT = 0.001987213  # kcal/(mol·K)
_MEASURED_AT = 310.15
_LARGE_LOOP = 1.079
# In the order of the kernel's PairType and MismatchClass. Each has one more entry, for "neither".
PAIR_TYPES = ("CG", "GC", "GU", "UG", "AU", "UA")
COAXIAL_KINDS = ("mismatch", "watson_crick", "wobble")
# An unknown letter adds nothing in these tables, and can't be in any other.
_UNKNOWN_IS_NEUTRAL = ("mismatch", "dangle3")


def thermal_energy(celsius: float) -> float:
    """RT in kcal/mol."""
    return GAS_CONSTANT * (celsius + ZERO_CELSIUS)


@cache
def _tenths() -> dict[str, FloatArray]:
    """Each table, with a leading axis of two: free energy at 37 °C, enthalpy."""
    tables = {}
    for line in Path(__file__).with_name("turner2004.txt").read_text("ascii").splitlines():
        if not line.startswith("#"):
            name, shape, numbers = line.split(maxsplit=2)
            values = np.fromstring(numbers, dtype=np.int32, sep=" ")
            tables[name] = values.reshape(2, *map(int, shape.split("x"))).astype(float)
    return tables


@lru_cache(maxsize=8)
def free_energies(celsius: float) -> dict[str, FloatArray]:
    """Each table in kcal/mol, rounded to tenths in single precision as RNAstructure does."""
    kelvin, measured_at = np.float32(celsius + ZERO_CELSIUS), np.float32(_MEASURED_AT)
    energies = {}
    for name, (free_energy, enthalpy) in _tenths().items():
        entropic = (enthalpy - free_energy).astype(np.float32) * kelvin / measured_at
        energies[name] = (enthalpy - np.floor(entropic.astype(float) + 0.5)) / 10
    return energies


def large_loop_coefficient(celsius: float) -> float:
    return _LARGE_LOOP * (celsius + ZERO_CELSIUS) / _MEASURED_AT


@lru_cache(maxsize=8)
def kernel_parameters(kernel: "Kernel", celsius: float, tempering: float) -> "Kernel.Parameters":
    """The parameters as an object of the given kernel module. `tempering` multiplies RT."""
    energies = free_energies(celsius)
    arrays = {
        name: _with_unknowns(table, neutral=name.endswith(_UNKNOWN_IS_NEUTRAL))
        if table.ndim > 1
        else table
        for name, table in energies.items()
    }
    specials = [name for name in energies if name.startswith("hairpin:")]
    digits = str.maketrans(LETTERS, "01234")
    keys = [int("1" + name.partition(":")[2].translate(digits), len(LETTERS)) for name in specials]
    coaxial = [energies[f"coaxial_{kind}"][0] for kind in COAXIAL_KINDS]
    has_end_penalty = [pair not in ("CG", "GC") for pair in PAIR_TYPES]
    arrays |= {
        "special_hairpin_keys": np.array(keys, dtype=float),
        "special_hairpins": np.concatenate([energies[name] for name in specials]),
        "helix_end": np.where([*has_end_penalty, True], energies["helix_end"], 0.0),
        "coaxial": np.array([*coaxial, np.inf]),
        "large_loop": np.array([large_loop_coefficient(celsius)]),
        "rt": np.array([tempering * thermal_energy(celsius)]),
    }
    return kernel.Parameters(arrays)


def _with_unknowns(table: FloatArray, *, neutral: bool) -> FloatArray:
    """Extend each axis by one entry: the letter N, or two letters that are no pair."""
    extended = np.full([size + 1 for size in table.shape], 0.0 if neutral else np.inf)
    extended[tuple(map(slice, table.shape))] = table
    return extended
