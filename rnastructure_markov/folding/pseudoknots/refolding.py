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

# In a longer RNA, only the nucleotides this near to a new helix may change partners.
WHOLE_UP_TO, NEAR = 700, 150


def set_aside(task: Task, pairs: Pairs) -> Task:
    """The task in which these pairs' nucleotides are unpaired, and pay nothing for it."""
    if not pairs:
        return task
    taken = np.array(list(pairs)).ravel()
    terms = task.terms.copy()
    terms[rows.MULTILOOP :, taken] = 0
    # A short arm's term is at its first nucleotide.
    for block in (rows.HAIRPIN, rows.INTERNAL, rows.BULGE):
        for extra in range(1, rows.SHORT_ARM):
            terms[block][extra : rows.SHORT_ARM, taken[taken >= extra] - extra] = 0
    partners, demands = task.restrictions.partners.copy(), task.restrictions.demands.copy()
    partners[taken], demands[taken] = NO_PARTNER, MAY_PAIR
    restrictions = replace(task.restrictions, partners=partners, demands=demands)
    return replace(task, parts={"all": rows.EnergyTerms(terms)}, restrictions=restrictions)


def with_pairs(structure: Structure, pairs: Iterable[tuple[int, int]]) -> Structure:
    partners = structure.partners.copy()
    for i, j in pairs:
        partners[i], partners[j] = j, i
    return Structure(partners)


def refold(task: Task, nested: Structure, helix: Helix) -> Structure:
    """Fold again, now that `task` sets a further helix aside. `nested` was its best before."""
    length = len(nested)
    if length <= WHOLE_UP_TO:
        return task.minimise()[0]
    before = nested.partners
    free = np.zeros(length, bool)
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
    cut = slice(first, last + 1)
    restrictions = Restrictions(
        np.where(partners[cut] > ANY_PARTNER, partners[cut] - first, partners[cut]).astype(
            np.int32
        ),
        demands[cut],
        [(i - first, j - first) for i, j in task.restrictions.forbidden if first <= i < j <= last],
    )
    part = replace(
        task,
        sequence=task.sequence[cut],
        codes=task.codes[cut],
        span=min(task.span, int(last - first) + 1),
        restrictions=restrictions,
        parts={"all": rows.EnergyTerms(task.terms[:, cut])},
    )
    folded, after = part.minimise()[0].partners, before.copy()
    after[cut] = np.where(folded == UNPAIRED, UNPAIRED, folded + first)
    return Structure(after)
