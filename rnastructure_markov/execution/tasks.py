"""Folds as tasks of a map: on one thread each, stoppable, and sharing the memory.

A `job` is "fold", "suboptimal" or "partition", as for `memory_needed`.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

from rnastructure_markov.core.sequence import encode
from rnastructure_markov.execution.memory import reserve_memory
from rnastructure_markov.execution.pool import stop_if_cancelled
from rnastructure_markov.folding.memory import memory_needed
from rnastructure_markov.folding.options import EnergyOptions

Item = TypeVar("Item")

# A chunk takes about 0.1 s: long enough to hide the cost of a task, short enough to lose.
CELLS_IN_A_CHUNK = {"fold": 5_000_000, "suboptimal": 1_500_000, "partition": 600_000}
MOST_IN_A_CHUNK = 500
# A shorter RNA needs a few megabytes, and would take longer to account for than it is worth.
SHORTEST_TO_RESERVE = 400


def _span(length: int, options: EnergyOptions) -> int:
    return max(1, min(length, options.get("max_distance") or length))


def job_of(method: str = "mfe", gamma: float = 1.0, pseudoknots: bool | None = None) -> str:
    """Return the costliest job that `fold` may run with these options."""
    return "fold" if method == "mfe" and not pseudoknots else "partition"


def task_options(options: EnergyOptions) -> EnergyOptions:
    """Return the options for a fold that runs as a task."""
    return options | {"threads": 1, "progress": stop_if_cancelled}


def room_for(job: str, sequence: str, options: EnergyOptions) -> AbstractContextManager[None]:
    """Wait until the job fits in memory beside the other tasks, and hold its share."""
    stop_if_cancelled()
    if len(sequence) < SHORTEST_TO_RESERVE:
        return nullcontext()
    return reserve_memory(memory_needed(encode(sequence), _span(len(sequence), options), job))


def chunks_of_work(
    job: str, items: Iterable[Item], length_of: Callable[[Item], int], options: EnergyOptions
) -> Iterator[list[Item]]:
    """Group neighbouring RNAs into tasks of similar cost, in the same way on every machine."""
    chunk: list[Item] = []
    cells = 0
    for item in items:
        chunk.append(item)
        length = length_of(item)
        cells += length * _span(length, options)
        if cells >= CELLS_IN_A_CHUNK[job] or len(chunk) == MOST_IN_A_CHUNK:
            yield chunk
            chunk, cells = [], 0
    if chunk:
        yield chunk
