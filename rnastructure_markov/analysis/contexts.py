"""Which of the learned model's contexts each nucleotide of a structure is in."""

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.arrays import IndexArray
from rnastructure_markov.core.structure import UNPAIRED
from rnastructure_markov.probing.learned import CONTEXTS
from rnastructure_markov.probing.terms import (
    BULGE,
    EACH,
    EXTERIOR,
    FIRST,
    HAIRPIN,
    INTERNAL,
    LAST,
    MULTILOOP,
    PAIRED,
    SHORT_ARM,
    STACK_LINK,
    STACKED,
)


def context_counts(partners: IndexArray) -> npt.NDArray[np.uint8]:
    """How often each is paid, by context, structure and position. Rows are nested structures."""
    counts = np.zeros((len(CONTEXTS), *partners.shape), np.uint8)
    paired = partners != UNPAIRED
    links = paired[:, 1:] & (partners[:, :-1] == partners[:, 1:] + 1)
    counts[PAIRED] = paired
    counts[STACK_LINK, :, :-1] = counts[STACKED, :, :-1] = links
    counts[STACKED, :, 1:] += links

    depth = np.cumsum(np.sign(partners - np.arange(partners.shape[1])) * paired, axis=1)
    counts[EXTERIOR] = ~paired & (depth == 0)
    enclosed = ~paired & (depth > 0)
    row, before = np.nonzero(enclosed[:, 1:] & paired[:, :-1])
    last = np.nonzero(enclosed[:, :-1] & paired[:, 1:])[1]
    first, size = before + 1, last - before

    # In a loop of two pairs, nothing is paired between the partners of the arm's neighbours.
    far_end, far_start = partners[row, before], partners[row, last + 1]
    paired_so_far = np.cumsum(paired, axis=1)
    two_pairs = paired_so_far[row, far_end] - paired_so_far[row, far_start] == 1
    kinds = [far_end == last + 1, far_end == far_start + 1, two_pairs]
    block = np.select(kinds, [HAIRPIN.start, BULGE.start, INTERNAL.start])
    arm = block > 0
    each = np.where(arm, block + EACH, MULTILOOP)
    counts[np.repeat(each, size), *np.nonzero(enclosed)] = 1
    counts[block[arm] + FIRST, row[arm], first[arm]] = 1
    counts[block[arm] + LAST, row[arm], last[arm]] = 1
    short = arm & (size <= SHORT_ARM)
    counts[block[short] + size[short] - 1, row[short], first[short]] = 1
    return counts
