"""A structure's loops and helices.

A loop goes by the start of its closing pair, and the exterior loop by the structure's length, as
in the kernel's energies by loop. Its arms are the unpaired runs between its pairs, empty or not.

    .((..(...).))     loop 13 is the exterior, loop 1 a stack with two empty arms,
    0123456789012     loop 2 an internal loop with arms 3-4 and 10, and loop 5 a hairpin
"""

from collections import defaultdict
from functools import cached_property
from itertools import pairwise

import numpy as np

from rnastructure_markov.core.arrays import BoolArray, IndexArray, Integers
from rnastructure_markov.core.structure import UNPAIRED, Structure

LOOP_KINDS = ("stack", "hairpin", "internal", "bulge", "multiloop", "exterior")
STACK, HAIRPIN, INTERNAL, BULGE, MULTILOOP, EXTERIOR = range(len(LOOP_KINDS))
NO_LOOP = -1
# By the number of a loop's arms (1, 2, more), and of those that are not empty (0, 1, more).
_KINDS = np.array([[HAIRPIN] * 3, [STACK, BULGE, INTERNAL], [MULTILOOP] * 3])


class Loops:
    """The loops of a nested structure.

    `kinds` has each loop's index in LOOP_KINDS, and NO_LOOP where no pair starts. `loop_of` has
    each nucleotide's loop: for a paired one, the loop outside its pair.
    """

    def __init__(self, structure: Structure) -> None:
        partners = structure.partners
        self.exterior = len(partners)
        is_paired = partners != UNPAIRED
        (paired,) = is_paired.nonzero()
        self._firsts = np.concatenate(([0], paired + 1))
        self._stops = np.concatenate((paired, [self.exterior]))

        # Among the arms at one depth, a loop's come together, led by the one after its opening.
        leads = np.concatenate(([True], partners[paired] > paired))
        depths = (2 * leads - 1).cumsum()
        order = depths.astype(np.min_scalar_type(depths.max())).argsort(kind="stable")
        leading = leads[order]
        names = np.concatenate(([self.exterior], paired))[order.compress(leading)]
        self._loop_of_arm = loop = np.empty_like(order)
        number = leading.cumsum() - 1
        loop[order] = names[number]

        arm = is_paired.cumsum()
        arm[paired] -= leads[1:]
        self.loop_of: Integers = loop[arm]
        arms = np.bincount(number)
        filled = np.bincount(number, (self._stops > self._firsts)[order]).astype(np.intp)
        self.kinds: Integers = np.full(self.exterior + 1, NO_LOOP)
        self.kinds[names] = _KINDS[np.minimum(arms, 3) - 1, np.minimum(filled, 2)]
        self.kinds[self.exterior] = EXTERIOR

    @cached_property
    def arms(self) -> dict[int, list[range]]:
        """Each loop's arms, from 5' to 3'. The exterior loop is first, then the rest in order."""
        arms = defaultdict(list)
        runs = map(range, self._firsts.tolist(), self._stops.tolist())
        for loop, arm in zip(self._loop_of_arm.tolist(), runs, strict=True):
            arms[loop].append(arm)
        return dict(arms)

    def branches(self, loop: int) -> list[tuple[int, int]]:
        """The pairs that border a loop, other than the one that closes it."""
        return [(before.stop, after.start - 1) for before, after in pairwise(self.arms[loop])]


def stacked_links(partners: IndexArray) -> BoolArray:
    """Whether k - 1 and k are one strand of a stack, for k up to the length. Pairs may cross."""
    links = np.zeros(len(partners) + 1, bool)
    links[1:-1] = (partners[:-1] == partners[1:] + 1) & (partners[1:] != UNPAIRED)
    return links


def inside_helices(structure: Structure) -> BoolArray:
    """Whether each nucleotide's pair is stacked on both sides. Pairs may cross."""
    links = stacked_links(structure.partners)
    return links[:-1] & links[1:]


def helices(structure: Structure) -> tuple[Integers, Integers]:
    """The start of each run of stacked pairs, and how many it has. Pairs may cross."""
    starts = structure.starts
    outermost = np.flatnonzero(~stacked_links(structure.partners)[starts])
    return starts[outermost], np.diff(outermost, append=len(starts))
