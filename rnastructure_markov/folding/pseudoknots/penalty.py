"""What a crossing helix costs, beyond its own stacks."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.folding.options import check_number
from rnastructure_markov.folding.task import Task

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


def resolve_penalty(task: Task, pseudoknots: bool | KnotPenalty = True) -> KnotPenalty:
    """Return the penalty given, or else the shipped one for the task's kind of probing terms."""
    if isinstance(pseudoknots, KnotPenalty):
        for name, weight in pseudoknots._asdict().items():
            check_number(f"the penalty's {name}", weight)
        return pseudoknots
    if pseudoknots not in (True, False):
        raise InputError(f"pseudoknots must be True, False or a KnotPenalty, not {pseudoknots!r}")
    # Deigan's term rewards every quiet stack, so under it a helix must clear a higher bar.
    in_use = {name for name, part in task.parts.items() if part.values.any()} - {"offsets"}
    return _shipped()["deigan" if "deigan" in in_use else "learned" if in_use else "none"]


@cache
def _shipped() -> dict[str, KnotPenalty]:
    weights = json.loads(SHIPPED_PENALTIES.read_bytes())
    return {kind: KnotPenalty(**fields) for kind, fields in weights.items()}
