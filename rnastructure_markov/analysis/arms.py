"""The arms of a dataset's motifs, laid end to end so that windows of states count in bulk."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rnastructure_markov.analysis.motifs import MOTIF_TYPES, loop_labels, parse_motifs
from rnastructure_markov.core.arrays import BoolArray, FloatArray, Integers
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.datasets.records import Dataset
from rnastructure_markov.probing.states import HIGH, MISSING, discretise
from rnastructure_markov.probing.tables import WINDOW

# The paper's statistics and classifier leave out anything shorter.
SHORTEST_ARM = 3
NO_WINDOW = -1


@dataclass(frozen=True, eq=False)
class Arms:
    """Each array has an entry for each nucleotide of each arm."""

    reactivities: FloatArray
    in_loop: BoolArray
    before: Integers  # nucleotides of its arm on its 5' side
    after: Integers  # and on its 3' side

    @classmethod
    def of_runs(cls, dataset: Dataset, scheme: str) -> Self:
        """Take each run of one label as an arm, whatever its length, as the folding tables do."""
        labels = [loop_labels(rna.nested, scheme) for rna in dataset]
        edges = [np.flatnonzero(np.diff(row, prepend=~row[0], append=~row[-1])) for row in labels]
        return cls(
            np.concatenate([rna.reactivities for rna in dataset]),
            np.concatenate(labels),
            *_places(np.concatenate([np.diff(row) for row in edges])),
        )

    def windows(self, threshold: float, kind: str) -> Integers:
        """The window that starts at each nucleotide, as an index into the flattened table.

        It is NO_WINDOW if it leaves the arm, lacks a value, or is the link that Dropend drops.
        """
        states = discretise(self.reactivities, threshold)
        counted = self.after >= WINDOW[kind] - 1 + (kind == "dropend")
        codes = np.zeros_like(states)
        for step in range(WINDOW[kind]):
            shifted = np.roll(states, -step)
            counted &= shifted != MISSING
            codes = 2 * codes + (shifted == HIGH)
        return np.where(counted, codes, NO_WINDOW)


@dataclass(frozen=True, eq=False)
class MotifArms(Arms):
    """The arms of SHORTEST_ARM nucleotides or more, with the motif that each belongs to."""

    motif: Integers  # ascends
    type: Integers  # index in MOTIF_TYPES
    family: Integers  # index in the dataset's families

    @classmethod
    def of_motifs(cls, dataset: Dataset, scheme: str) -> Self:
        families = {family: index for index, family in enumerate(dataset.families)}
        motifs = ((rna, motif) for rna in dataset for motif in parse_motifs(rna.nested, scheme))
        values, labels = [], []
        for number, (rna, motif) in enumerate(motifs):
            for arm in motif.arms:
                if len(arm) >= SHORTEST_ARM:
                    values.append(rna.reactivities[arm.start : arm.stop])
                    labels.append((number, MOTIF_TYPES.index(motif.type), families[rna.family]))
        if not values:
            raise InputError(f"the dataset has no motif of {SHORTEST_ARM} nucleotides or more")
        lengths = np.array([len(arm) for arm in values])
        numbers, types, family = np.repeat(labels, lengths, axis=0).T
        in_loop = types != MOTIF_TYPES.index("stem")
        return cls(np.concatenate(values), in_loop, *_places(lengths), numbers, types, family)


def count_windows(windows: Integers, kind: str) -> Integers:
    """Return how often each window occurs, with an axis (Low, High) for each of its positions."""
    width = WINDOW[kind]
    return np.bincount(windows[windows != NO_WINDOW], minlength=2**width).reshape([2] * width)


def _places(lengths: Integers) -> tuple[Integers, Integers]:
    ends, positions = lengths.cumsum(), np.arange(lengths.sum())
    return positions - np.repeat(ends - lengths, lengths), np.repeat(ends - 1, lengths) - positions
