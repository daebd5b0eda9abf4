"""What a crossing helix costs, beyond its own stacks."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

SHIPPED_PENALTIES = Path(__file__).with_name("penalties.json")


class KnotPenalty(NamedTuple):
    """The kcal/mol that a crossing helix pays for each unit of a feature.

    Give one as `pseudoknots`, in place of the model's. Folding refuses weights that aren't finite.

    Args:
        helix: Paid once by each crossing helix.
        wobble_pairs: For each of its GU pairs.
        exterior_strands, multiloop_strands: For each of its strands in the exterior loop, or in a
            multiloop.
        host_loop_energy: For each strand in a hairpin, bulge or internal loop, that loop's energy
            less 4 kcal/mol.
        log_linkers: ln((1 + u) / 10), for u unpaired nucleotides within the knot.
        no_major_linker: If no unpaired nucleotide is left to cross the major groove.
        log_length: ln(n / 100), for an RNA of n nucleotides.

    Example:
        >>> import rnastructure_markov as rm
        >>> sequence = "GGCGCAAGUGGCAGCGCCAAAAAGCCACA"
        >>> rm.fold(sequence, pseudoknots=rm.KnotPenalty(helix=50)).pairing.is_nested
        True
    """

    helix: float = 0.0
    wobble_pairs: float = 0.0
    exterior_strands: float = 0.0
    multiloop_strands: float = 0.0
    host_loop_energy: float = 0.0
    log_linkers: float = 0.0
    no_major_linker: float = 0.0
    log_length: float = 0.0


@cache
def shipped_penalty(name: str) -> KnotPenalty:
    """The penalty that was fitted with no data ("none"), under "deigan" terms or "learned" ones."""
    return KnotPenalty(**json.loads(SHIPPED_PENALTIES.read_bytes())[name])
