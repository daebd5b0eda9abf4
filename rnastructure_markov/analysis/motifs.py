"""The six types of motif in a nested structure, under the PU and the IN scheme, and their arms."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rnastructure_markov.core.arrays import BoolArray, FloatArray, Integers
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.loops import LOOP_KINDS, STACK, Loops, helices, inside_helices
from rnastructure_markov.core.structure import UNPAIRED, Structure
from rnastructure_markov.datasets.records import Dataset
from rnastructure_markov.probing.states import HIGH, MISSING, SCHEMES, WINDOW, discretise

MOTIF_TYPES = ("stem", *LOOP_KINDS[STACK + 1 :])
# The names of each scheme's superclasses: that of stems, then that of loops.
SUPERCLASSES = {"in": ("I-Paired", "NI-Paired"), "pu": ("Paired", "Unpaired")}
# The paper's statistics and classifier leave out anything shorter.
SHORTEST_ARM = 3
NO_WINDOW = -1


@dataclass(frozen=True)
class Motif:
    """A stem or a loop. Each arm is a run of 0-based positions; they go from 5' to 3'."""

    type: str
    arms: tuple[range, ...]


def parse_motifs(structure: Structure, scheme: str = "in") -> list[Motif]:
    """Return the stems, then the loops. Under "in", a helix's end pairs belong to the loops."""
    _check(structure, scheme)
    loops, length, shift = Loops(structure), len(structure), int(scheme == "in")
    motifs = []
    for i, pairs in np.transpose(helices(structure)).tolist():
        strands = (i, int(structure.partners[i + pairs - 1]))
        motifs.append(("stem", [range(k + shift, k + pairs - shift) for k in strands]))
    for loop, gaps in loops.arms.items():
        if loops.kinds[loop] != STACK:
            arms = [range(max(gap.start - shift, 0), min(gap.stop + shift, length)) for gap in gaps]
            motifs.append((LOOP_KINDS[loops.kinds[loop]], arms))
    return [Motif(kind, tuple(filter(None, arms))) for kind, arms in motifs if any(arms)]


def loop_labels(structure: Structure, scheme: str = "in") -> BoolArray:
    """Whether each nucleotide is in the scheme's loop superclass, NI-Paired or Unpaired."""
    _check(structure, scheme)
    return structure.partners == UNPAIRED if scheme == "pu" else ~inside_helices(structure)


def _check(structure: Structure, scheme: str) -> None:
    if scheme not in SCHEMES:
        raise InputError(f"unknown scheme {scheme!r}; choose {' or '.join(SCHEMES)}")
    if not structure.is_nested:
        raise InputError("motifs need a structure without pseudoknots")


@dataclass(frozen=True, eq=False)
class Arms:
    """A dataset's arms, laid end to end so that windows of states count in bulk.

    Each array has an entry for each nucleotide of each arm.
    """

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
