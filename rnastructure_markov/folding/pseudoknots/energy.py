"""The energy of a structure whose pairs cross; docs/pseudoknots.md states the rule."""

from dataclasses import dataclass, replace

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.sequence import U
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.folding.parameters import free_energies
from rnastructure_markov.folding.pseudoknots.layers import TYPICAL_LOOP_ENERGY, Layers
from rnastructure_markov.folding.task import Task
from rnastructure_markov.probing.paid_terms import paid_by_loop
from rnastructure_markov.probing.penalty import KnotPenalty


@dataclass(frozen=True)
class CrossingEnergy:
    """`unpenalised` is like `Task.loop_energies`; `features` has a row for each crossing helix."""

    layers: Layers
    unpenalised: FloatArray
    features: FloatArray

    def by_loop(self, penalty: KnotPenalty) -> FloatArray:
        """With each helix's penalty at its outermost pair."""
        energies = self.unpenalised.copy()
        energies[[helix[0][0] for helix in self.layers.helices]] += self.features @ penalty
        return energies

    def total(self, penalty: KnotPenalty) -> float:
        return float(self.by_loop(penalty).sum())


class CrossingScorer:
    """Scores any structure of one task. A nested one gets the energy that the kernel gives it.

    If the task is a stretch of a longer RNA, `length` is that RNA's.
    """

    def __init__(self, task: Task, length: int | None = None) -> None:
        self._length = length or len(task.codes)
        self._task, self._thermodynamic = task, replace(task, parts={})
        self._helix_end = free_energies(float(task.settings.celsius))["helix_end"][0]
        _ = task.problem  # refuses terms that are out of range

    def __call__(self, structure: Structure) -> CrossingEnergy:
        codes = self._task.codes
        layers = Layers(codes, structure)
        energies = self._thermodynamic.loop_energies(layers.main)
        # The tables of small internal loops have no entry for an unknown nucleotide.
        energies[layers.hosts[np.isinf(energies[layers.hosts])]] = TYPICAL_LOOP_ENERGY
        features = [layers.features(helix, energies, self._length) for helix in layers.helices]

        for layer in layers.crossing:
            starts = [i for i, _ in layer]
            alone = Structure.from_pairs(len(codes), layer)
            energies[starts] = self._thermodynamic.loop_energies(alone)[starts]
        for helix in layers.helices:
            energies[helix[-1][0]] = 0  # the penalty stands in for the loop inside the helix
            for i, j in (helix[0], helix[-1]):
                energies[i] += self._helix_end * (U in (codes[i], codes[j]))
        # The kernel would take a crossing strand for part of a loop, so the terms are summed here.
        energies += paid_by_loop(self._task.terms, structure, *layers.all_loops)
        table = np.array(features, dtype=float).reshape(-1, len(KnotPenalty._fields))
        return CrossingEnergy(layers, energies, table)


def crossing_energy(
    task: Task, structure: Structure, pseudoknots: bool | KnotPenalty = True
) -> FloatArray:
    """Like `Task.loop_energies`, for pairs that may cross."""
    return CrossingScorer(task)(structure).by_loop(task.penalty(pseudoknots))
