"""The structure of maximum expected accuracy, and distinct alternatives to it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rnastructure_markov.core.arrays import BoolArray, IndexArray
from rnastructure_markov.core.structure import UNPAIRED, Structure
from rnastructure_markov.folding.decoding import accuracy_gains, useful_pairs
from rnastructure_markov.folding.ensemble import Ensemble
from rnastructure_markov.folding.nesting import heaviest_nested
from rnastructure_markov.folding.options import check_count, check_number
from rnastructure_markov.folding.suboptimal import UsedPairs
from rnastructure_markov.folding.summation import PairValues


def most_accurate(
    ensemble: Ensemble,
    *,
    gamma: float = 1.0,
    count: int = 1000,
    percent: float = 50,
    window: int = 5,
) -> list[tuple[Structure, float]]:
    """Return structures with their scores, 2γ·Σ P(pair) + Σ P(unpaired), best first.

    As in `suboptimal`, each is the best structure that holds some pair, and is kept if more than
    `window` of its pairs are new. Only pairs that score above their two unpaired ends are tried.
    """
    check_number("gamma", gamma, 0)
    check_count("count", count, 1)
    check_number("percent", percent, 0)
    check_count("window", window, 0)
    length, must_pair = len(ensemble.sequence), ensemble.task.restrictions.demands.astype(bool)
    gains = accuracy_gains(ensemble.pairs, ensemble.unpaired, gamma)
    useful = useful_pairs(ensemble.pairs, gains, must_pair)
    keys = ensemble.pairs[0].astype(np.int64) * length + ensemble.pairs[1]

    def scored(structure: Structure) -> tuple[Structure, float]:
        starts = structure.starts
        held = np.searchsorted(keys, starts * length + structure.partners[starts])
        return structure, float(ensemble.unpaired.sum() + gains[held].sum())

    found = [scored(best := heaviest_nested(length, *useful))]
    if count == 1:
        return found
    used = UsedPairs(length, ensemble.task.span, min(window, length))
    used.add(best)
    starts, ends, _ = useful
    changes = _changes(useful, best, seeds=~used.holds(starts, ends))
    for change in sorted(changes, key=lambda change: change.cost):
        if len(found) == count:
            break
        if used.holds(starts[change.seed], ends[change.seed]):
            continue
        partners = best.partners.copy()
        partners[change.freed] = UNPAIRED
        partners[change.added] = change.added[::-1]
        structure, score = scored(Structure(partners))
        allowed = score >= found[0][1] * (1 - percent / 100) - 1e-9
        if allowed and (partners[must_pair] != UNPAIRED).all() and used.add(structure) > window:
            found.append((structure, score))
    return found


class _Change(NamedTuple):
    cost: float
    seed: int  # an index into the useful pairs
    freed: IndexArray
    added: IndexArray  # a row of starts and a row of ends


def _changes(useful: PairValues, best: Structure, seeds: BoolArray) -> Iterator[_Change]:
    """Yield the cheapest change to `best` that brings in each seed pair.

    Pairs that no chain of conflicts joins to the seed stay as they are in `best`, so each seed
    needs only its own cluster solved again, with the other positions left out.
    """
    starts, ends, gains = useful
    waiting = seeds.copy()
    while waiting.any():
        cluster = _cluster(starts, ends, int(waiting.argmax()))
        positions, local = np.unique([starts[cluster], ends[cluster]], return_inverse=True)
        lefts, rights = local.reshape(2, -1).astype(np.int32)
        weights = gains[cluster]
        before = weights[best.partners[starts[cluster]] == ends[cluster]].sum()
        for seed in np.flatnonzero(seeds[cluster]).tolist():
            fits = ~_conflicts(lefts, rights, seed)
            fits[seed] = True
            nested = heaviest_nested(len(positions), lefts[fits], rights[fits], weights[fits])
            held = nested.partners[lefts] == rights
            added = positions[np.stack((lefts[held], rights[held]))]
            yield _Change(before - weights[held].sum(), cluster[seed], positions, added)
        waiting[cluster] = False


def _conflicts(starts: IndexArray, ends: IndexArray, k: int) -> BoolArray:
    """Which pairs cross pair k or share a nucleotide with it."""
    i, j = starts[k], ends[k]
    nested = ((starts < i) & (ends > j)) | ((starts > i) & (ends < j))
    conflicts: BoolArray = ~(nested | (ends < i) | (starts > j))
    return conflicts


def _cluster(starts: IndexArray, ends: IndexArray, seed: int) -> IndexArray:
    members = np.zeros(len(starts), bool)
    pending = [seed]
    while pending:
        joined = np.flatnonzero(_conflicts(starts, ends, pending.pop()) & ~members)
        members[joined] = True
        pending += joined.tolist()
    return np.flatnonzero(members).astype(np.int32)
