"""One step of the search: a change to a stretch of a structure, and what it does to the energy."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rnastructure_markov.core.arrays import Integers
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.folding.pseudoknots.energy import CrossingEnergy, CrossingScorer
from rnastructure_markov.folding.pseudoknots.refolding import Pairs, with_pairs, with_part
from rnastructure_markov.probing.penalty import KnotPenalty

# An exterior helix's dangles and coaxial stacks involve no nucleotide further off than this.
_CONTACT = 3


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
        """Widen a stretch until no pair leaves it, and then by the helices that touch its ends."""
        for margin in (0, _CONTACT):
            first = self._cuts[self._cuts.searchsorted(max(0, first - margin), "right") - 1]
            stop = self._cuts[self._cuts.searchsorted(min(len(self.base), stop + margin))]
        return int(first), int(stop)

    @cached_property
    def _cuts(self) -> Integers:
        """Each k for which no pair joins the first k nucleotides to the others."""
        reach = np.maximum.accumulate(self.structure.partners)
        return np.flatnonzero(np.concatenate(([True], reach <= np.arange(len(reach)))))
