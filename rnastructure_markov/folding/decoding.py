"""Structures from pair probabilities."""

import numpy as np

from rnastructure_markov.core.arrays import BoolArray, FloatArray, IndexArray
from rnastructure_markov.core.structure import UNPAIRED, Structure
from rnastructure_markov.folding.nesting import heaviest_nested
from rnastructure_markov.folding.summation import PairValues


def maximum_expected_accuracy(
    pairs: PairValues, unpaired: FloatArray, gamma: float, must_pair: BoolArray
) -> Structure:
    """Maximise 2γ·Σ P(pair) + Σ P(unpaired) over nested structures (Lu et al. 2009)."""
    starts, ends, probabilities = pairs
    return _best(pairs, 2 * gamma * probabilities - unpaired[starts] - unpaired[ends], must_pair)


def centroid(pairs: PairValues, must_pair: BoolArray) -> Structure:
    """The structure nearest to all others on average: its pairs are those above one half."""
    return _best(pairs, 2 * pairs[2] - 1, must_pair)


def _best(pairs: PairValues, gains: FloatArray, must_pair: BoolArray) -> Structure:
    starts, ends, _ = pairs
    if must_pair.any():
        # Meeting one more constraint outweighs every other gain.
        bonus = len(must_pair) * (np.abs(gains).max() + 1)
        gains = gains + bonus * (must_pair[starts].astype(float) + must_pair[ends])
    useful = gains > 0
    return heaviest_nested(len(must_pair), starts[useful], ends[useful], gains[useful])


def probknot(pairs: PairValues, min_helix: int, iterations: int, must_pair: BoolArray) -> Structure:
    """Pair nucleotides that are each other's likeliest partner (Bellaousov and Mathews 2010).

    Pairs may cross. Each further iteration does the same among the nucleotides still unpaired.
    """
    partners = np.full(len(must_pair), UNPAIRED, np.int32)
    for _ in range(iterations):
        if not _add_mutual_pairs(partners, pairs):
            break
    _drop_short_helices(partners, min_helix, must_pair)
    while (missing := must_pair & (partners == UNPAIRED)).any():
        wanted = missing[pairs[0]] | missing[pairs[1]]
        options = (pairs[0][wanted], pairs[1][wanted], pairs[2][wanted])
        if not _add_mutual_pairs(partners, options):
            # Every possible partner is taken: free those that needn't pair.
            taken = np.union1d(options[0], options[1])
            taken = taken[(partners[taken] != UNPAIRED) & ~must_pair[taken]]
            taken = taken[~must_pair[partners[taken]]]
            if not len(taken):
                return centroid(pairs, must_pair)
            partners[[taken[0], partners[taken[0]]]] = UNPAIRED
    return Structure(partners)


def _add_mutual_pairs(partners: IndexArray, pairs: PairValues) -> bool:
    starts, ends, probabilities = pairs
    free = partners == UNPAIRED
    if not free.all():
        both = free[starts] & free[ends]
        starts, ends, probabilities = starts[both], ends[both], probabilities[both]
    likeliest = np.zeros(len(partners))
    np.maximum.at(likeliest, starts, probabilities)
    np.maximum.at(likeliest, ends, probabilities)
    mutual = (probabilities == likeliest[starts]) & (probabilities == likeliest[ends])
    for i, j in zip(starts[mutual].tolist(), ends[mutual].tolist(), strict=True):
        if partners[i] == partners[j] == UNPAIRED:  # ties go to the first
            partners[i], partners[j] = j, i
    return bool(mutual.any())


def _drop_short_helices(partners: IndexArray, min_helix: int, must_pair: BoolArray) -> None:
    """A helix continues across a single bulged nucleotide."""
    helices: list[list[tuple[int, int]]] = []
    for i, j in Structure(partners.copy()).pairs:
        p, q = helices[-1][-1] if helices else (-9, -9)
        bulged = i - 1 if i - p == 2 else j + 1
        if (i - p, q - j) == (1, 1) or (
            (i - p, q - j) in ((1, 2), (2, 1)) and partners[bulged] == UNPAIRED
        ):
            helices[-1].append((i, j))
        else:
            helices.append([(i, j)])
    for helix in helices:
        if len(helix) < min_helix and not must_pair[helix].any():
            partners[helix] = UNPAIRED
