"""The energy of a given structure: in total, loop by loop, and as efn2 scores it."""

import math
from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.loops import LOOP_KINDS, MULTILOOP, NO_LOOP, Loops
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.core.structure import Prediction, Structure, pairing_of
from rnastructure_markov.folding.options import EnergyOptions, with_shared_help
from rnastructure_markov.folding.parameters import free_energies
from rnastructure_markov.folding.pseudoknots.energy import crossing_energy
from rnastructure_markov.folding.pseudoknots.layers import main_layer
from rnastructure_markov.folding.restrictions import check_pairs
from rnastructure_markov.folding.task import Rules, Task, tidy, total
from rnastructure_markov.probing.penalty import KnotPenalty

_NO_PENALTY = KnotPenalty()


@dataclass(frozen=True)
class LoopEnergy:
    """One loop's energy by source: "thermodynamic", the probing model's parts, "pseudoknot"."""

    kind: str  # exterior, stack, hairpin, bulge, internal, multiloop or pseudoknot
    closing_pair: tuple[int, int] | None
    parts: dict[str, float]

    @property
    def total(self) -> float:
        return tidy(sum(self.parts.values()))


@with_shared_help
def evaluate(
    sequence: str | Profile,
    structure: str | Structure | Prediction,
    reactivities: npt.ArrayLike | None = None,
    *,
    pseudoknots: bool | KnotPenalty | None = None,
    **options: Unpack[EnergyOptions],
) -> float:
    """Return the energy that `fold` would give this structure.

    Args:
        structure: Dot-bracket text, a `Structure` or a `Prediction`, of AU, GC and GU pairs.
            Isolated pairs and loops of any size are accepted.
        pseudoknots: True lets helices cross, under the model's penalty; a `KnotPenalty` does so
            under that one. None is on for the learned model, and off for all others.

    Returns:
        The energy in kcal/mol, probing terms included.

    Raises:
        InputError: As for `fold`; or the structure has the wrong length, an impossible pair, or
            crossing pairs without `pseudoknots`.
        ConstraintError: The structure breaks the constraints.

    Example:
        >>> import rnastructure_markov as rm
        >>> rm.evaluate("GGGAAAUCCC", "(((....)))")
        -2.5
    """
    task = Task.prepare(sequence, reactivities, Rules.FOLDING, pseudoknots, **options)
    pairing = _checked(task, structure)
    return total(_finite_energies(task, pairing, task.pseudoknots))


@with_shared_help
def energy_by_loop(
    sequence: str | Profile,
    structure: str | Structure | Prediction,
    reactivities: npt.ArrayLike | None = None,
    *,
    pseudoknots: bool | KnotPenalty | None = None,
    **options: Unpack[EnergyOptions],
) -> list[LoopEnergy]:
    """Break the energy of `evaluate` down by loop and by source.

    Args:
        structure: Dot-bracket text, a `Structure` or a `Prediction`, of AU, GC and GU pairs.
            Isolated pairs and loops of any size are accepted.
        pseudoknots: True lets helices cross, under the model's penalty; a `KnotPenalty` does so
            under that one. None is on for the learned model, and off for all others.

    Returns:
        The exterior loop, then the loop that each pair closes. Each has a `kind`, a `closing_pair`,
        its `parts` by source and their `total`.

    Raises:
        InputError: As for `fold`; or the structure has the wrong length, an impossible pair, or
            crossing pairs without `pseudoknots`.
        ConstraintError: The structure breaks the constraints.

    Example:
        >>> import rnastructure_markov as rm
        >>> [loop.kind for loop in rm.energy_by_loop("GGGAAAUCCC", "(((....)))")]
        ['exterior', 'stack', 'stack', 'hairpin']
    """
    task = Task.prepare(sequence, reactivities, Rules.FOLDING, pseudoknots, **options)
    pairing = _checked(task, structure)
    # Probing terms don't depend on the choice of dangles, so each part can be found alone.
    thermodynamic = _finite_energies(replace(task, parts={}), pairing)
    parts = {"thermodynamic": thermodynamic}
    for name, terms in task.parts.items():
        parts[name] = _finite_energies(replace(task, parts={name: terms}), pairing) - thermodynamic
    if not pairing.is_nested:
        penalised = _finite_energies(task, pairing, task.pseudoknots)
        parts["pseudoknot"] = penalised - _finite_energies(task, pairing)

    kinds = Loops(main_layer(task.codes, pairing)).kinds

    def loop(closing_pair: tuple[int, int] | None, index: int) -> LoopEnergy:
        kind = "pseudoknot" if kinds[index] == NO_LOOP else LOOP_KINDS[kinds[index]]
        return LoopEnergy(kind, closing_pair, {k: tidy(v[index]) for k, v in parts.items()})

    return [loop(None, -1), *(loop((i, j), i) for i, j in pairing.pairs)]


@with_shared_help
def efn2(
    sequence: str | Profile,
    structure: str | Structure | Prediction,
    reactivities: npt.ArrayLike | None = None,
    *,
    pseudoknots: bool | KnotPenalty | None = None,
    **options: Unpack[EnergyOptions],
) -> float:
    """Return the energy that RNAstructure's efn2 gives, which scores multiloops more fully.

    Args:
        structure: Dot-bracket text, a `Structure` or a `Prediction`, of AU, GC and GU pairs.
            Isolated pairs and loops of any size are accepted.
        pseudoknots: True lets helices cross, under the model's penalty; a `KnotPenalty` does so
            under that one. None is on for the learned model, and off for all others.

    Returns:
        The energy in kcal/mol, probing terms included.

    Raises:
        InputError: As for `fold`; or the structure has the wrong length, an impossible pair, or
            crossing pairs without `pseudoknots`.
        ConstraintError: The structure breaks the constraints.

    Example:
        >>> import rnastructure_markov as rm
        >>> rm.efn2("GGGAAAUCCC", "(((....)))")
        -2.5
    """
    task = Task.prepare(sequence, reactivities, Rules.EFN2, pseudoknots, **options)
    pairing = _checked(task, structure)
    energy = _finite_energies(task, pairing, task.pseudoknots).sum()
    tables = free_energies(float(task.settings.celsius))
    loops = Loops(main_layer(task.codes, pairing))
    for loop in np.flatnonzero(loops.kinds == MULTILOOP).tolist():
        arms = [len(arm) for arm in loops.arms[loop]]
        energy += _efn2_extra(arms, tables["efn2_asymmetry"][0], tables["efn2_strain"][0])
    return tidy(energy)


def _efn2_extra(arms: list[int], asymmetry: float, strain: float) -> float:
    def to_tenths(kcal: float) -> float:
        return math.floor(10 * kcal + 0.5 + 1e-9) / 10

    unpaired = sum(arms)
    imbalance = sum(abs(arm - arms[k - 1]) for k, arm in enumerate(arms)) / len(arms)
    extra = to_tenths(asymmetry * min(2.0, imbalance))
    if len(arms) % 2 and unpaired <= 1:
        extra += strain
    if unpaired > 8:
        extra += to_tenths(1.1 * math.log(unpaired / 8))
    return extra


def _checked(task: Task, structure: str | Structure | Prediction) -> Structure:
    structure = pairing_of(structure, len(task.codes))
    check_pairs(structure, task.codes, task.span)
    task.restrictions.check(structure, task.codes)
    if not (task.pseudoknots or structure.is_nested):
        i, j = structure.layers[1][0]
        raise InputError(
            f"the pair {i + 1}-{j + 1} crosses another; that needs --pseudoknots "
            "(pseudoknots=True in Python)"
        )
    return structure


def _finite_energies(
    task: Task, structure: Structure, penalty: bool | KnotPenalty = _NO_PENALTY
) -> FloatArray:
    if structure.is_nested:
        energies = task.loop_energies(structure)
    else:
        energies = crossing_energy(task, structure, penalty)
    if np.isinf(energies).any():
        i = int(np.isinf(energies).argmax())
        raise InputError(
            f"the pair {i + 1}-{structure.partners[i] + 1} closes a small internal loop with an "
            "unknown nucleotide, which has no energy"
        )
    return energies
