"""The helices that are most worth trying as crossing ones."""

from collections import defaultdict

import numpy as np

from rnastructure_markov.core.arrays import BoolArray, FloatArray, IndexArray
from rnastructure_markov.core.sequence import CAN_PAIR, LETTERS, G
from rnastructure_markov.folding.parameters import free_energies, thermal_energy
from rnastructure_markov.folding.pseudoknots.layers import Helix
from rnastructure_markov.folding.restrictions import ANY_PARTNER, MUST_WOBBLE
from rnastructure_markov.folding.task import Task
from rnastructure_markov.probing.terms import EACH, HAIRPIN, MULTILOOP, PAIRED, STACK_LINK, STACKED

FEWEST_PAIRS, MOST_PAIRS = 3, 15
LONGEST_REACH = 600
_SHORTEST_REACH = 6  # a crossing helix encloses at least a strand of another
_VARIANTS = 3  # of one helix, trimmed in different ways
_DISTANCE = 0.5  # kcal/mol for each factor of e between the strands
_RAREST = 1e-12  # one minus a sum of probabilities is noise below this
_STARTS_AT_ONCE = 1000
_PAIR_NAMES = ("CG", "GC", "GU", "UG", "AU", "UA")  # the order of the parameter tables
_PAIR_TYPE = np.array(
    [[(*_PAIR_NAMES, a + b).index(a + b) for b in LETTERS] for a in LETTERS], dtype=np.int8
)


def promising_helices(task: Task, unpaired: FloatArray, count: int) -> list[Helix]:
    """Return up to `count` helices, best first.

    A helix is ranked by its own energy, plus that of freeing its strands in the nested ensemble,
    whose probabilities of being unpaired are given.
    """
    opening = -thermal_energy(task.settings.celsius) * np.log(np.maximum(unpaired, _RAREST))
    firsts = range(0, len(task.codes), _STARTS_AT_ONCE)
    table = np.concatenate([_estimates(task, opening, first) for first in firsts])
    helices: list[Helix] = []
    taken: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for i, j, pairs in table[np.argsort(table[:, 0], kind="stable"), 1:].astype(int):
        if len(helices) == count:
            break
        if sum(start < i + pairs and i < stop for start, stop in taken[i + j]) < _VARIANTS:
            taken[i + j].append((i, i + pairs))
            helices.append([(int(i + k), int(j - k)) for k in range(pairs)])
    return helices


def _estimates(task: Task, opening: FloatArray, first: int) -> FloatArray:
    """Rows of (estimate, i, j, pairs) for the favourable helices that start in one stretch."""
    codes, terms = task.codes, task.terms
    tables = free_energies(float(task.settings.celsius))
    end_energies = tables["helix_end"][0] * (_PAIR_TYPE > 1)
    links = terms[STACKED, 1:] + (terms[STACKED] + terms[STACK_LINK])[:-1]  # k, k+1 in a stack
    pairing = terms[PAIRED] - (terms[MULTILOOP] + terms[HAIRPIN][EACH]) / 2

    starts = np.arange(first, min(first + _STARTS_AT_ONCE, len(codes)), dtype=np.int32)
    reaches = np.arange(min(task.span, LONGEST_REACH), dtype=np.int32)
    i, j = starts.repeat(len(reaches)), np.add.outer(starts, reaches).ravel()
    i, j = i[j < len(codes)], j[j < len(codes)]
    allowed = _allowed(task, i, j).nonzero()[0]
    i, j = i[allowed], j[allowed]
    energy = pairing[i] + pairing[j] + end_energies[codes[i], codes[j]] + _DISTANCE * np.log(j - i)
    left, right = opening[i], opening[j]

    found = [np.empty((0, 4))]
    for pairs in range(2, MOST_PAIRS + 1):
        allowed = _allowed(task, i + pairs - 1, j - pairs + 1).nonzero()[0]
        if not len(allowed):
            break
        i, j, energy = i[allowed], j[allowed], energy[allowed]
        left, right = left[allowed], right[allowed]
        p, q = i + pairs - 1, j - pairs + 1
        outer, inner = _PAIR_TYPE[codes[p - 1], codes[q + 1]], _PAIR_TYPE[codes[q], codes[p]]
        energy += tables["stack"][outer, inner] + links[p - 1] + links[q] + pairing[p] + pairing[q]
        left, right = np.maximum(left, opening[p]), np.maximum(right, opening[q])
        if pairs >= FEWEST_PAIRS:
            # Freeing one strand often goes some way toward freeing the other.
            freeing = np.maximum(left, right) + np.minimum(left, right) / 2
            estimate = energy + end_energies[codes[p], codes[q]] + freeing
            found.append(np.column_stack((estimate, i, j, np.full(len(i), pairs)))[estimate < 0])
    return np.concatenate(found)


def _allowed(task: Task, i: IndexArray, j: IndexArray) -> BoolArray:
    codes, restrictions = task.codes, task.restrictions
    allowed: BoolArray = CAN_PAIR[codes[i], codes[j]] & (j - i >= _SHORTEST_REACH)
    if restrictions.demands.any() or (restrictions.partners != ANY_PARTNER).any():
        for one, other in ((i, j), (j, i)):
            only = restrictions.partners[one]
            allowed &= (only == ANY_PARTNER) | (only == other)
            allowed &= (restrictions.demands[one] != MUST_WOBBLE) | (codes[other] == G)
    if restrictions.forbidden:
        keys = np.array(restrictions.forbidden) @ (len(codes), 1)
        allowed &= ~np.isin(i.astype(np.int64) * len(codes) + j, keys)
    return allowed
