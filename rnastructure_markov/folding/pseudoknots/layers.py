"""A structure as a nested main layer, and helices that cross it.

    ((((..[[[[..))))....]]]]     the main layer is ( ); the crossing helix [ ] has one strand
                                 in a hairpin loop, and the other in the exterior loop

A loop of the main layer goes by the start of its closing pair, and the exterior loop by the length.
"""

import math
from itertools import pairwise

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.sequence import G, N, U
from rnastructure_markov.core.structure import UNPAIRED, Structure
from rnastructure_markov.folding.nesting import heaviest_nested
from rnastructure_markov.folding.restrictions import Codes
from rnastructure_markov.probing.penalty import KnotPenalty

Helix = list[tuple[int, int]]  # from the outermost pair in

LONGEST_INTERRUPTION = 2  # unpaired nucleotides on one strand of a crossing helix
# Each feature is measured from a typical value, which leaves `helix` as the typical penalty.
TYPICAL_LOOP_ENERGY = 4.0
_TYPICAL_LINKERS = 10
_TYPICAL_LENGTH = 100


def main_layer(codes: Codes, structure: Structure) -> Structure:
    """The heaviest nested part of a structure: GC pairs weigh 4, AU 3 and GU 2."""
    starts = np.flatnonzero(structure.partners > np.arange(len(codes))).astype(np.int32)
    ends = structure.partners[starts]
    has_g, has_u = ((codes[starts] == letter) | (codes[ends] == letter) for letter in (G, U))
    return heaviest_nested(len(codes), starts, ends, np.where(has_u, 3.0 - has_g, 4.0))


class Layers:
    """`layers` holds the pairs outside `main` in nested sets, and `helices` the same by helix."""

    def __init__(self, codes: Codes, structure: Structure) -> None:
        self.codes, self.structure = codes, structure
        self.exterior = length = len(codes)
        self.main = main_layer(codes, structure)
        self.unpaired = structure.partners == UNPAIRED
        partners = self.main.partners
        self._starts = np.flatnonzero(partners > np.arange(length))
        self._ends = partners[self._starts]

        # For a nucleotide of the main layer, this is the loop outside its pair.
        self.loop_of = np.array(_enclosing_loops(partners.tolist()))
        self.branches = np.bincount(self.loop_of[self._starts], minlength=length + 1)
        crossing = ~self.unpaired & (partners == UNPAIRED)
        self.hosts = np.unique(self.loop_of[crossing])
        self.layers = Structure(np.where(crossing, structure.partners, UNPAIRED)).layers
        self.helices = [helix for layer in self.layers for helix in self._split(layer)]

    def _split(self, layer: list[tuple[int, int]]) -> list[Helix]:
        helices = [[layer[0]]]
        for (i, j), (p, q) in pairwise(layer):
            if self._continues(i, p) and self._continues(q, j):
                helices[-1].append((p, q))
            else:
                helices.append([(p, q)])
        return helices

    def _continues(self, before: int, after: int) -> bool:
        return 0 < after - before <= LONGEST_INTERRUPTION + 1 and all(
            self.unpaired[k] and self.codes[k] != N for k in range(before + 1, after)
        )

    @property
    def largest_internal_loop(self) -> int:
        """The most unpaired nucleotides in a bulge or internal loop with no crossing strand."""
        sizes = np.bincount(self.loop_of[self.unpaired], minlength=self.exterior + 1)
        sizes[self.hosts] = sizes[self.exterior] = 0
        gaps = (p - i + j - q - 2 for each in self.helices for (i, j), (p, q) in pairwise(each))
        return max(int(sizes[self.branches == 1].max(initial=0)), max(gaps, default=0))

    def features(self, helix: Helix, loop_energies: FloatArray) -> KnotPenalty:
        """How much of each feature a helix has, given the energies of the main layer's loops."""
        i, j = helix[0]
        starts, ends = self._starts, self._ends
        from_before = (starts < i) & (i < ends) & (ends < j)
        crossed = from_before | (i < starts) & (starts < j) & (j < ends)
        knot = slice(starts[crossed].min(initial=i), ends[crossed].max(initial=j))
        on_path = np.zeros(self.exterior + 1, bool)
        on_path[starts[crossed]] = on_path[self.loop_of[starts[crossed]]] = True
        linkers = (self.unpaired[knot] & on_path[self.loop_of[knot]]).sum()

        #   (((.[[[)))...]]]   or   [[[.(((]]]...)))
        #      ^                       ^   the linker that crosses the major groove
        major_linker = i - 1 if from_before.any() else helix[-1][0] + 1

        inner = [loop for loop in self.loop_of[[i, j]] if loop != self.exterior]
        simple = [loop for loop in inner if self.branches[loop] < 2]
        return KnotPenalty(
            helix=1,
            wobble_pairs=sum({self.codes[a], self.codes[b]} == {G, U} for a, b in helix),
            exterior_strands=2 - len(inner),
            multiloop_strands=len(inner) - len(simple),
            host_loop_energy=sum(loop_energies[loop] - TYPICAL_LOOP_ENERGY for loop in simple),
            log_linkers=math.log((1 + linkers) / _TYPICAL_LINKERS),
            no_major_linker=not self.unpaired[major_linker],
            log_length=math.log(len(self.codes) / _TYPICAL_LENGTH),
        )


def _enclosing_loops(partners: list[int]) -> list[int]:
    loops, open_loops = [], [len(partners)]
    for k, partner in enumerate(partners):
        if 0 <= partner < k:
            open_loops.pop()
        loops.append(open_loops[-1])
        if partner > k:
            open_loops.append(k)
    return loops
