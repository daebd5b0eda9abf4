"""One step of the search: a change to a stretch of a structure, and what it does to the energy."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rnastructure_markov.core.structure import UNPAIRED, Structure
from rnastructure_markov.folding.pseudoknots.energy import CrossingEnergy, CrossingScorer
from rnastructure_markov.folding.pseudoknots.refolding import Pairs, with_pairs, with_part
from rnastructure_markov.probing.penalty import KnotPenalty

# A row of helices that touch is cut after this many gaps, so a stretch stays short in a repeat.
_LONGEST_ROW = 32


@dataclass(frozen=True)
class Trial:
    """The best nested structure across the pairs set aside, and the energy of both together.

    It differs from the nested structure `base` only in `part`, which starts at `first`; `before`
    and `after` are the energies of that stretch. What concerns the whole RNA is made when it is
    asked for, since a genome has too many trials for each to hold it.
    """

    aside: Pairs
    base: Structure
    first: int
    part: Structure
    before: CrossingEnergy
    after: CrossingEnergy
    score: CrossingScorer

    def rise(self, penalty: KnotPenalty) -> float:
        """How much the change adds to the energy."""
        return self.after.total(penalty) - self.before.total(penalty)

    @cached_property
    def nested(self) -> Structure:
        return with_part(self.base, self.first, self.part)

    @cached_property
    def structure(self) -> Structure:
        return with_pairs(self.nested, self.aside)

    @cached_property
    def energy(self) -> CrossingEnergy:
        return self.after if len(self.part) == len(self.base) else self.score(self.structure)

    def around(self, first: int, stop: int) -> tuple[int, int]:
        """Widen a stretch until a change in it leaves the energy of the rest as it is."""
        cuts = self._cuts
        before, after = bisect_left(cuts, first) - 1, bisect_right(cuts, stop)
        return cuts[max(before, 0)], cuts[min(after, len(cuts) - 1)]

    @cached_property
    def _cuts(self) -> list[int]:
        """The ends, and places in the exterior loop that no dangle or coaxial stack bridges."""
        partners = self.structure.partners
        reach = np.maximum.accumulate(partners)[:-1]
        gaps = np.flatnonzero(reach <= np.arange(len(reach))) + 1
        clear = (partners[gaps - 1] == UNPAIRED) & (partners[gaps] == UNPAIRED)
        number = np.arange(1, len(gaps) + 1)
        since_clear = number - np.maximum.accumulate(number * clear)
        return [0, *gaps[since_clear % _LONGEST_ROW == 0].tolist(), len(partners)]
