"""Tasks with some pairs set aside, so that the kernel folds the rest across them."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from rnastructure_markov.core.structure import UNPAIRED, Structure
from rnastructure_markov.folding.pseudoknots.layers import Helix
from rnastructure_markov.folding.restrictions import (
    ANY_PARTNER,
    MAY_PAIR,
    MUST_PAIR,
    NO_PARTNER,
    Restrictions,
)
from rnastructure_markov.folding.task import Task
from rnastructure_markov.probing import terms as rows

Pairs = frozenset[tuple[int, int]]

NEAR = 150  # how far from a new helix `refold_near` lets nucleotides change partners
# A short arm's term is at its first nucleotide, which lies this far before one that it holds.
_ARM_ROWS, _ARM_OFFSETS = np.array(
    [
        (block.start + last, offset)
        for block in (rows.HAIRPIN, rows.INTERNAL, rows.BULGE)
        for last in range(rows.SHORT_ARM)
        for offset in range(1, last + 1)
    ]
).T


def set_aside(task: Task, pairs: Pairs) -> Task:
    """The task in which these pairs' nucleotides are unpaired, and pay nothing for it."""
    if not pairs:
        return task
    taken = np.array(list(pairs)).ravel()
    terms = task.terms.copy()
    terms[rows.MULTILOOP :, taken] = 0
    columns = taken[:, np.newaxis] - _ARM_OFFSETS
    np.put(terms, (_ARM_ROWS * terms.shape[1] + columns)[columns >= 0], 0)
    partners, demands = task.restrictions.partners.copy(), task.restrictions.demands.copy()
    partners[taken], demands[taken] = NO_PARTNER, MAY_PAIR
    restrictions = replace(task.restrictions, partners=partners, demands=demands)
    return replace(task, parts={"all": rows.EnergyTerms(terms)}, restrictions=restrictions)


def with_pairs(structure: Structure, pairs: Iterable[tuple[int, int]]) -> Structure:
    partners = structure.partners.copy()
    for i, j in pairs:
        partners[i], partners[j] = j, i
    return Structure(partners)


def part_of(task: Task, first: int, stop: int) -> Task:
    """The task of one stretch, whose nucleotides keep the terms that they have in the whole."""
    cut, limits = slice(first, stop), task.restrictions
    only = limits.partners[cut]
    moved = np.where((first <= only) & (only < stop), only - first, NO_PARTNER)
    return replace(
        task,
        sequence=task.sequence[cut],
        reactivities=None if task.reactivities is None else task.reactivities[cut],
        codes=task.codes[cut],
        span=min(task.span, stop - first),
        restrictions=Restrictions(
            np.where(only > ANY_PARTNER, moved, only).astype(np.int32),
            limits.demands[cut],
            pairs_within(limits.forbidden, first, stop),
        ),
        parts={"all": rows.EnergyTerms(task.terms[:, cut])},
    )


def pairs_within(pairs: Iterable[tuple[int, int]], first: int, stop: int) -> list[tuple[int, int]]:
    """The pairs that lie in a stretch, numbered from its start."""
    return [(i - first, j - first) for i, j in pairs if first <= i < j < stop]


def with_part(whole: Structure, first: int, part: Structure) -> Structure:
    """Replace a stretch that no pair leaves."""
    partners, new = whole.partners.copy(), part.partners
    partners[first : first + len(new)] = np.where(new == UNPAIRED, UNPAIRED, new + first)
    return Structure(partners)


def refold_near(task: Task, nested: Structure, helix: Helix) -> Structure:
    """Fold again, now that `task` sets a further helix aside. `nested` was its best before."""
    before = nested.partners
    free = np.zeros(len(nested), bool)
    for k in (*helix[0], *helix[-1]):
        free[max(0, k - NEAR) : k + NEAR + 1] = True
    free[before[free & (before != UNPAIRED)]] = True
    partners = np.where(free, task.restrictions.partners, Restrictions.only(nested).partners)
    demands = task.restrictions.demands.copy()

    # Cut out the stretch that holds the free nucleotides, with the pair that encloses it.
    first, last = np.flatnonzero(free)[[0, -1]]
    reached = before[first : last + 1]
    first, last = reached[reached != UNPAIRED].min(initial=first), reached.max(initial=last)
    if len(enclosing := np.flatnonzero(before[:first] > last)):
        first, last = enclosing[-1], before[enclosing[-1]]
        demands[[first, last]] = np.maximum(demands[[first, last]], MUST_PAIR)
    held = replace(
        task, restrictions=replace(task.restrictions, partners=partners, demands=demands)
    )
    return with_part(nested, first, part_of(held, int(first), int(last) + 1).minimise()[0])
