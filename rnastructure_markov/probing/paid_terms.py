"""Which energy terms a structure pays. The kernel's loops.hpp follows the same rule."""

from collections.abc import Iterator

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.arrays import FloatArray, IndexArray, Integers, runs
from rnastructure_markov.core.loops import MULTILOOP, Loops, stacked_links
from rnastructure_markov.core.structure import UNPAIRED, Structure
from rnastructure_markov.probing import terms as rows

# By kind of loop, in the order of LOOP_KINDS. A stack has no unpaired nucleotide, and so no row.
_FIRST_ROW = np.array(
    [-1, rows.HAIRPIN.start, rows.INTERNAL.start, rows.BULGE.start, rows.MULTILOOP, rows.EXTERIOR]
)


def paid_by_loop(
    terms: FloatArray, structure: Structure, loop_of: Integers, kinds: Integers
) -> FloatArray:
    """The terms that each loop pays. Pairs may cross, if `loop_of` and `kinds` allow for it."""
    energies = np.zeros(len(kinds))
    for row, column, loop in _payments(structure, loop_of, kinds):
        energies += np.bincount(loop, terms[row, column], len(kinds))
    return energies


def times_paid(partners: IndexArray, *, short_arms_too: bool = False) -> npt.NDArray[np.uint8]:
    """How often each term is paid, by row, structure and position. `partners` has a row for each.

    With `short_arms_too`, arms of any length pay the EACH, FIRST and LAST rows, as the learned
    model's contexts do. The structures must be nested.
    """
    # End to end they are one structure, whose loops are found at once.
    shifts = np.arange(len(partners))[:, np.newaxis] * partners.shape[1]
    joined = Structure(np.where(partners == UNPAIRED, UNPAIRED, partners + shifts).ravel())
    loops, counts = Loops(joined), np.zeros(rows.ROWS * len(joined), np.uint8)
    for row, column, _ in _payments(joined, loops.loop_of, loops.kinds, short_arms_too):
        counts[row * len(joined) + column] += 1
    return counts.reshape(rows.ROWS, *partners.shape)


def _payments(
    structure: Structure, loop_of: Integers, kinds: Integers, short_arms_too: bool = False
) -> Iterator[tuple[int | Integers, Integers, Integers]]:
    """Yield rows and columns of the terms, no entry twice in a yield, and the loops that pay."""
    partners, starts = structure.partners, structure.starts
    yield rows.PAIRED, np.concatenate((starts, partners[starts])), np.concatenate((starts, starts))
    stacks = starts[stacked_links(partners)[starts + 1]]
    strands: Integers = np.concatenate((stacks, partners[stacks] - 1))
    stack = np.concatenate((stacks, stacks))
    yield rows.STACKED, strands, stack
    yield rows.STACKED, strands + 1, stack
    yield rows.STACK_LINK, strands, stack

    unpaired = partners == UNPAIRED
    first, stop = runs(unpaired).T
    loop, size = loop_of[first], stop - first
    kind = kinds[loop]
    block, is_arm = _FIRST_ROW[kind], kind < MULTILOOP
    short = is_arm & (size <= rows.SHORT_ARM)
    yield (block + size - 1)[short], first[short], loop[short]
    long = is_arm if short_arms_too else is_arm & ~short
    yield block[long] + rows.FIRST, first[long], loop[long]
    yield block[long] + rows.LAST, stop[long] - 1, loop[long]
    each = (long | ~is_arm).repeat(size)
    columns = unpaired.nonzero()[0][each]
    yield (block + rows.EACH * is_arm).repeat(size)[each], columns, loop_of[columns]
