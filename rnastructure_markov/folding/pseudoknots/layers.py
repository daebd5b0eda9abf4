"""A structure as a nested main layer, and helices that cross it.

((((..[[[[..))))....]]]]     the main layer is ( ); the crossing helix [ ] has one strand
                             in a hairpin loop, and the other in the exterior loop
"""

import math
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from rnastructure_markov.core.arrays import FloatArray, Integers
from rnastructure_markov.core.loops import BULGE, INTERNAL, MULTILOOP, Loops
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
    starts = structure.starts.astype(np.int32)
    ends = structure.partners[starts]
    has_g, has_u = ((codes[starts] == letter) | (codes[ends] == letter) for letter in (G, U))
    return heaviest_nested(len(codes), starts, ends, np.where(has_u, 3.0 - has_g, 4.0))


class Layers:
    """`crossing` holds the pairs outside `main` in nested sets, and `helices` the same by helix."""

    def __init__(self, codes: Codes, structure: Structure) -> None:
        self.codes, self.structure = codes, structure
        self.main = main_layer(codes, structure)
        self.loops, self._starts = Loops(self.main), self.main.starts
        self.unpaired = structure.partners == UNPAIRED
        crossing = ~self.unpaired & (self.main.partners == UNPAIRED)
        self.hosts = np.unique(self.loops.loop_of[crossing])
        self.crossing = Structure(np.where(crossing, structure.partners, UNPAIRED)).layers
        self.helices = [helix for layer in self.crossing for helix in self._split(layer)]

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

    @cached_property
    def all_loops(self) -> tuple[Integers, Integers]:
        """The main layer's `loop_of` and `kinds`, with the loops that crossing helices make."""
        loop_of, kinds = self.loops.loop_of.copy(), self.loops.kinds.copy()
        # A loop with a crossing strand in it is a junction, whatever the main layer makes of it.
        kinds[self.hosts[self.hosts != self.loops.exterior]] = MULTILOOP
        for (i, j), (p, q) in chain.from_iterable(map(pairwise, self.helices)):
            if p - i + j - q > 2:
                loop_of[i + 1 : p] = loop_of[q + 1 : j] = i
                kinds[i] = INTERNAL if min(p - i, j - q) > 1 else BULGE
        return loop_of, kinds

    @property
    def largest_internal_loop(self) -> int:
        """The most unpaired nucleotides in a bulge or internal loop with no crossing strand."""
        loop_of, kinds = self.all_loops
        sizes = np.bincount(loop_of[self.unpaired], minlength=len(kinds))
        return int(sizes[(kinds == INTERNAL) | (kinds == BULGE)].max(initial=0))

    def features(self, helix: Helix, loop_energies: FloatArray, length: int) -> KnotPenalty:
        """How much of each feature a helix has, given the energies of the main layer's loops.

        `length` is that of the whole RNA, of which these layers may be a stretch.
        """
        i, j = helix[0]
        starts, loop_of = self._starts, self.loops.loop_of
        ends = self.main.partners[starts]
        from_before = (starts < i) & (i < ends) & (ends < j)
        crossed = from_before | (i < starts) & (starts < j) & (j < ends)
        knot = slice(starts[crossed].min(initial=i), ends[crossed].max(initial=j))
        on_path = np.zeros(self.loops.exterior + 1, bool)
        on_path[starts[crossed]] = on_path[loop_of[starts[crossed]]] = True
        linkers = (self.unpaired[knot] & on_path[loop_of[knot]]).sum()

        #   (((.[[[)))...]]]   or   [[[.(((]]]...)))
        #      ^                       ^   the linker that crosses the major groove
        major_linker = i - 1 if from_before.any() else helix[-1][0] + 1

        inner = [loop for loop in loop_of[[i, j]] if loop != self.loops.exterior]
        simple = [loop for loop in inner if self.loops.kinds[loop] != MULTILOOP]
        return KnotPenalty(
            helix=1,
            wobble_pairs=sum({self.codes[a], self.codes[b]} == {G, U} for a, b in helix),
            exterior_strands=2 - len(inner),
            multiloop_strands=len(inner) - len(simple),
            host_loop_energy=sum(loop_energies[loop] - TYPICAL_LOOP_ENERGY for loop in simple),
            log_linkers=math.log((1 + linkers) / _TYPICAL_LINKERS),
            no_major_linker=not self.unpaired[major_linker],
            log_length=math.log(length / _TYPICAL_LENGTH),
        )
