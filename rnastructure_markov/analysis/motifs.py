"""The six types of motif in a nested structure, under the PU and the IN scheme."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rnastructure_markov.core.arrays import BoolArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.structure import UNPAIRED, Structure
from rnastructure_markov.probing.tables import SCHEMES

MOTIF_TYPES = ("stem", "hairpin", "internal", "bulge", "multiloop", "exterior")
# The names of each scheme's superclasses: that of stems, then that of loops.
SUPERCLASSES = {"in": ("I-Paired", "NI-Paired"), "pu": ("Paired", "Unpaired")}


@dataclass(frozen=True)
class Motif:
    """A stem or a loop. Each arm is a run of 0-based positions; they go from 5' to 3'."""

    type: str
    arms: tuple[range, ...]


def parse_motifs(structure: Structure, scheme: str = "in") -> list[Motif]:
    """Return the stems, then the loops. Under "in", a helix's end pairs belong to the loops."""
    _check(structure, scheme)
    partners = structure.partners.tolist()
    length, shift = len(partners), int(scheme == "in")
    stems, loops = [], [("exterior", list(_gaps(partners, -1, length)))]
    for i, j in structure.pairs:
        if i > 0 and partners[i - 1] == j + 1:
            continue
        p, q = i, j
        while p + 1 < q - 1 and partners[p + 1] == q - 1:
            p, q = p + 1, q - 1
        stems.append(("stem", [range(i + shift, p + 1 - shift), range(q + shift, j + 1 - shift)]))
        gaps = list(_gaps(partners, p, q))
        loops.append((_loop_type(gaps), gaps))
    widened = [
        (kind, [range(max(gap.start - shift, 0), min(gap.stop + shift, length)) for gap in gaps])
        for kind, gaps in loops
    ]
    return [Motif(kind, tuple(filter(None, arms))) for kind, arms in stems + widened if any(arms)]


def loop_labels(structure: Structure, scheme: str = "in") -> BoolArray:
    """Whether each nucleotide is in the scheme's loop superclass, NI-Paired or Unpaired."""
    _check(structure, scheme)
    partners = structure.partners
    in_loop: BoolArray = partners == UNPAIRED
    if scheme == "pu":
        return in_loop
    stacked = np.zeros(len(partners) + 1, dtype=bool)
    stacked[1:-1] = (np.diff(partners) == -1) & ~in_loop[:-1] & ~in_loop[1:]
    return ~(stacked[:-1] & stacked[1:])


def _check(structure: Structure, scheme: str) -> None:
    if scheme not in SCHEMES:
        raise InputError(f"unknown scheme {scheme!r}; choose {' or '.join(SCHEMES)}")
    if not structure.is_nested:
        raise InputError("motifs need a structure without pseudoknots")


def _gaps(partners: list[int], i: int, j: int) -> Iterator[range]:
    """The unpaired runs, empty ones too, between the helices of the loop that (i, j) closes."""
    start = position = i + 1
    while position < j:
        if partners[position] == UNPAIRED:
            position += 1
        else:
            yield range(start, position)
            start = position = partners[position] + 1
    yield range(start, j)


def _loop_type(gaps: list[range]) -> str:
    if len(gaps) == 2:
        return "internal" if all(gaps) else "bulge"
    return "hairpin" if len(gaps) == 1 else "multiloop"
