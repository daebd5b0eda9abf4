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
    return _best(pairs, accuracy_gains(pairs, unpaired, gamma), must_pair)


def accuracy_gains(pairs: PairValues, unpaired: FloatArray, gamma: float) -> FloatArray:
    """What each pair adds to the expected accuracy, over leaving its ends unpaired."""
    starts, ends, probabilities = pairs
    return 2 * gamma * probabilities - unpaired[starts] - unpaired[ends]


def centroid(pairs: PairValues, must_pair: BoolArray) -> Structure:
    """The structure nearest to all others on average: its pairs are those above one half."""
    return _best(pairs, 2 * pairs[2] - 1, must_pair)


def _best(pairs: PairValues, gains: FloatArray, must_pair: BoolArray) -> Structure:
    return heaviest_nested(len(must_pair), *useful_pairs(pairs, gains, must_pair))


def useful_pairs(pairs: PairValues, gains: FloatArray, must_pair: BoolArray) -> PairValues:
    """The pairs that are worth having, each with its weight."""
    starts, ends, _ = pairs
    if must_pair.any():
        # Meeting one more constraint outweighs every other gain.
        bonus = len(must_pair) * (np.abs(gains).max() + 1)
        gains = gains + bonus * (must_pair[starts].astype(float) + must_pair[ends])
    useful = gains > 0
    return starts[useful], ends[useful], gains[useful]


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
    free = (partners[pairs[0]] == UNPAIRED) & (partners[pairs[1]] == UNPAIRED)
    starts, ends, probabilities = (column[free] for column in pairs)
    likeliest = np.zeros(len(partners))
    np.maximum.at(likeliest, starts, probabilities)
    np.maximum.at(likeliest, ends, probabilities)
    mutual = (probabilities == likeliest[starts]) & (probabilities == likeliest[ends])
    for i, j in zip(starts[mutual].tolist(), ends[mutual].tolist(), strict=True):
        if partners[i] == partners[j] == UNPAIRED:  # ties go to the first
            partners[i], partners[j] = j, i
    return bool(mutual.any())


def _drop_short_helices(partners: IndexArray, min_helix: int, must_pair: BoolArray) -> None:
    """A helix continues across a single bulged nucleotide, even one that pairs elsewhere."""
    helices: list[list[tuple[int, int]]] = []
    by_last_pair: dict[tuple[int, int], list[tuple[int, int]]] = {}
    for i, j in Structure(partners.copy()).pairs:
        outer = ((i - 1, j + 1), (i - 2, j + 1), (i - 1, j + 2))
        helix = next((by_last_pair.pop(pair) for pair in outer if pair in by_last_pair), [])
        if not helix:
            helices.append(helix)
        helix.append((i, j))
        by_last_pair[i, j] = helix
    for helix in helices:
        if len(helix) < min_helix and not must_pair[helix].any():
            partners[helix] = UNPAIRED
