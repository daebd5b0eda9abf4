"""What a crossing helix costs, beyond its own stacks."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

SHIPPED_PENALTIES = Path(__file__).with_name("penalties.json")


class KnotPenalty(NamedTuple):
    """The kcal/mol that a crossing helix pays for each unit of a feature.

    `Layers.features` measures them, and docs/pseudoknots.md defines them.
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
