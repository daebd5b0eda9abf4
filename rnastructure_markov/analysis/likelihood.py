"""How a known structure's likelihood changes with each nucleotide's energy in each context."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rnastructure_markov.core.arrays import BoolArray, IndexArray
from rnastructure_markov.core.loops import stacked_links
from rnastructure_markov.core.sequence import CAN_PAIR, encode
from rnastructure_markov.core.structure import UNPAIRED, Structure
from rnastructure_markov.folding.pseudoknots.layers import main_layer
from rnastructure_markov.folding.pseudoknots.refolding import set_aside
from rnastructure_markov.folding.summation import sum_ensemble
from rnastructure_markov.folding.task import Rules, Task
from rnastructure_markov.probing.linear import context_terms
from rnastructure_markov.probing.network import Matrix
from rnastructure_markov.probing.paid_terms import times_paid

# Known structures stray further from the minimum than RT allows. Fitted at RT, the weights would
# be spent on flattening the ensemble.
TEMPERING = 2.7
_SHORTEST_PAIR = 4


@dataclass(frozen=True, eq=False)
class Target:
    """A known structure, as far as the nested recursions can express it."""

    sequence: str
    partners: IndexArray
    # Paired across the nested pairs, or out of the window. They are no loop, so they teach nothing.
    aside: BoolArray

    @classmethod
    def of(cls, sequence: str, reference: Structure) -> Self:
        """Pairs that the ensemble doesn't have, lone or non-canonical ones, are opened."""
        codes, partners = encode(sequence), reference.partners.copy()
        near = np.abs(partners - np.arange(len(codes))) < _SHORTEST_PAIR
        partners[near | ~CAN_PAIR[codes, codes[partners]]] = UNPAIRED
        links = stacked_links(partners)
        partners[~links[:-1] & ~links[1:]] = UNPAIRED
        whole = Structure(partners)
        nested = (whole if whole.is_nested else main_layer(codes, whole)).partners
        return cls(sequence, nested, nested != partners)

    def window(self, part: slice) -> "Target":
        partners = self.partners[part]
        inside = (part.start <= partners) & (partners < part.stop)
        shifted = np.where(inside, partners - part.start, UNPAIRED).astype(partners.dtype)
        leaving = (partners != UNPAIRED) & ~inside
        return Target(self.sequence[part], shifted, self.aside[part] | leaving)

    def slopes(self, energies: Matrix, samples: int, seed: int) -> Matrix:
        """Of -RT·ln(likelihood): what the target pays, less what drawn structures pay."""
        terms = context_terms(np.ascontiguousarray(energies.T, float))
        task = Task.prepare(self.sequence, None, Rules.ENSEMBLE, offsets=terms, threads=1)
        task = set_aside(task, frozenset((k, k) for k in np.flatnonzero(self.aside).tolist()))
        drawn = sum_ensemble(replace(task, tempering=TEMPERING), samples=samples, seed=seed).samples
        paid = times_paid(np.vstack((self.partners, drawn)), short_arms_too=True)
        slopes: Matrix = (paid[:, 0] - paid[:, 1:].sum(1, dtype=np.float32) / samples).T
        slopes[self.aside] = 0
        return slopes
