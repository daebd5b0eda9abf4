"""The six types of motif in a nested structure, under the PU and the IN scheme."""

from dataclasses import dataclass

import numpy as np

from rnastructure_markov.core.arrays import BoolArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.loops import LOOP_KINDS, STACK, Loops, helices, inside_helices
from rnastructure_markov.core.structure import UNPAIRED, Structure
from rnastructure_markov.probing.tables import SCHEMES

MOTIF_TYPES = ("stem", *LOOP_KINDS[STACK + 1 :])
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
    loops, length, shift = Loops(structure), len(structure), int(scheme == "in")
    motifs = []
    for i, pairs in np.transpose(helices(structure)).tolist():
        strands = (i, int(structure.partners[i + pairs - 1]))
        motifs.append(("stem", [range(k + shift, k + pairs - shift) for k in strands]))
    for loop, gaps in loops.arms.items():
        if loops.kinds[loop] != STACK:
            arms = [range(max(gap.start - shift, 0), min(gap.stop + shift, length)) for gap in gaps]
            motifs.append((LOOP_KINDS[loops.kinds[loop]], arms))
    return [Motif(kind, tuple(filter(None, arms))) for kind, arms in motifs if any(arms)]


def loop_labels(structure: Structure, scheme: str = "in") -> BoolArray:
    """Whether each nucleotide is in the scheme's loop superclass, NI-Paired or Unpaired."""
    _check(structure, scheme)
    return structure.partners == UNPAIRED if scheme == "pu" else ~inside_helices(structure)


def _check(structure: Structure, scheme: str) -> None:
    if scheme not in SCHEMES:
        raise InputError(f"unknown scheme {scheme!r}; choose {' or '.join(SCHEMES)}")
    if not structure.is_nested:
        raise InputError("motifs need a structure without pseudoknots")
