"""The energy of a structure whose pairs cross; docs/pseudoknots.md states the rule."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.sequence import U
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.folding.parameters import free_energies
from rnastructure_markov.folding.pseudoknots.layers import TYPICAL_LOOP_ENERGY, Layers
from rnastructure_markov.folding.task import Task
from rnastructure_markov.probing import terms as rows
from rnastructure_markov.probing.penalty import KnotPenalty


@dataclass(frozen=True)
class CrossingEnergy:
    """`unpenalised` is like `Task.loop_energies`; `features` has a row for each crossing helix."""

    layout: Layers
    unpenalised: FloatArray
    features: FloatArray

    def by_loop(self, penalty: KnotPenalty) -> FloatArray:
        """With each helix's penalty at its outermost pair."""
        energies = self.unpenalised.copy()
        energies[[helix[0][0] for helix in self.layout.helices]] += self.features @ penalty
        return energies

    def total(self, penalty: KnotPenalty) -> float:
        return float(self.by_loop(penalty).sum())


class CrossingScorer:
    """Scores any structure of one task. A nested one gets the energy that the kernel gives it."""

    def __init__(self, task: Task) -> None:
        self._task, self._thermodynamic = task, replace(task, parts={})
        self._helix_end = free_energies(float(task.settings.celsius))["helix_end"][0]
        _ = task.problem  # refuses terms that are out of range

    def __call__(self, structure: Structure) -> CrossingEnergy:
        codes = self._task.codes
        layout = Layers(codes, structure)
        energies = self._thermodynamic.loop_energies(layout.main)
        # The tables of small internal loops have no entry for an unknown nucleotide.
        energies[layout.hosts[np.isinf(energies[layout.hosts])]] = TYPICAL_LOOP_ENERGY
        features = [layout.features(helix, energies) for helix in layout.helices]

        for layer in layout.layers:
            starts = [i for i, _ in layer]
            alone = Structure.from_pairs(len(codes), layer)
            energies[starts] = self._thermodynamic.loop_energies(alone)[starts]
        for helix in layout.helices:
            energies[helix[-1][0]] = 0  # the penalty stands in for the loop inside the helix
            for i, j in (helix[0], helix[-1]):
                energies[i] += self._helix_end * (U in (codes[i], codes[j]))
        energies += _probing_energies(self._task.terms, layout)
        table = np.array(features, dtype=float).reshape(-1, len(KnotPenalty._fields))
        return CrossingEnergy(layout, energies, table)


def crossing_energy(
    task: Task, structure: Structure, pseudoknots: bool | KnotPenalty = True
) -> FloatArray:
    """Like `Task.loop_energies`, for pairs that may cross."""
    return CrossingScorer(task)(structure).by_loop(task.penalty(pseudoknots))


def stack_links(terms: FloatArray) -> FloatArray:
    """The probing energy of k and k+1 as one strand of a stack."""
    links: FloatArray = (
        terms[rows.STACKED, 1:] + (terms[rows.STACKED] + terms[rows.STACK_LINK])[:-1]
    )
    return links


def _probing_energies(terms: FloatArray, layout: Layers) -> FloatArray:
    """The kernel would take a crossing strand for part of a loop, so these are summed here."""
    partners = layout.structure.partners
    energies = np.zeros(len(partners) + 1)
    starts = np.flatnonzero(partners > np.arange(len(partners)))
    energies[starts] = terms[rows.PAIRED, starts] + terms[rows.PAIRED, partners[starts]]
    stacks = starts[partners[starts + 1] == partners[starts] - 1]
    links = stack_links(terms)
    energies[stacks] += links[stacks] + links[partners[stacks] - 1]

    interruptions = {
        first: (i, rows.INTERNAL if min(p - i, j - q) > 1 else rows.BULGE)
        for helix in layout.helices
        for (i, j), (p, q) in pairwise(helix)
        for first in (i + 1, q + 1)
    }
    runs = np.flatnonzero(np.diff(layout.unpaired, prepend=False, append=False)).reshape(-1, 2)
    for first, stop in runs.tolist():
        loop, place = interruptions.get(first) or _place(layout, first)
        block = terms[place, first:stop]
        if isinstance(place, int):
            energies[loop] += block.sum()
        elif stop - first <= rows.SHORT_ARM:
            energies[loop] += block[stop - first - 1, 0]
        else:
            energies[loop] += block[rows.FIRST, 0] + block[rows.EACH].sum() + block[rows.LAST, -1]
    return energies


def _place(layout: Layers, position: int) -> tuple[int, int | slice]:
    """The main layer's loop that holds an unpaired nucleotide, and its rows of the terms."""
    loop = int(layout.loop_of[position])
    if loop == layout.exterior:
        return loop, rows.EXTERIOR
    # A loop with a crossing strand in it is a junction, whatever the main layer makes of it.
    if layout.branches[loop] > 1 or loop in layout.hosts:
        return loop, rows.MULTILOOP
    if not layout.branches[loop]:
        return loop, rows.HAIRPIN
    partners = layout.main.partners
    one_sided = max(partners[loop + 1], partners[partners[loop] - 1]) >= 0
    return loop, rows.BULGE if one_sided else rows.INTERNAL
