"""Folds as tasks of a map: on one thread each, stoppable, and sharing the memory.

A `job` is "fold", "suboptimal" or "partition", as for `memory_needed`.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

from rnastructure_markov.core.sequence import encode
from rnastructure_markov.execution.memory import reserve_memory
from rnastructure_markov.execution.pool import stop_if_cancelled
from rnastructure_markov.folding.choices import span_of
from rnastructure_markov.folding.memory import memory_needed
from rnastructure_markov.folding.options import EnergyOptions

Item = TypeVar("Item")

# A chunk takes about 0.1 s: long enough to hide the cost of a task, short enough to lose.
CELLS_IN_A_CHUNK = {"fold": 5_000_000, "suboptimal": 1_500_000, "partition": 600_000}
MOST_IN_A_CHUNK = 500
# A shorter RNA needs a few megabytes, and would take longer to account for than it is worth.
SHORTEST_TO_RESERVE = 400


def task_options(options: EnergyOptions) -> EnergyOptions:
    """Return the options for a fold that runs as a task."""
    return options | {"threads": 1, "progress": stop_if_cancelled}


def room_for(job: str, sequence: str, options: EnergyOptions) -> AbstractContextManager[None]:
    """Wait until the job fits in memory beside the other tasks, and hold its share."""
    stop_if_cancelled()
    if len(sequence) < SHORTEST_TO_RESERVE:
        return nullcontext()
    return reserve_memory(memory_needed(encode(sequence), span_of(len(sequence), options), job))


def chunks_of_work(
    items: Iterable[Item], work_of: Callable[[Item], tuple[str, int]], options: EnergyOptions
) -> Iterator[list[Item]]:
    """Group neighbouring RNAs into tasks of similar cost, in the same way on every machine.

    `work_of` gives an RNA's job and its length.
    """
    chunk: list[Item] = []
    cells: Counter[str] = Counter()
    for item in items:
        chunk.append(item)
        job, length = work_of(item)
        cells[job] += length * span_of(length, options)
        filled = sum(count / CELLS_IN_A_CHUNK[each] for each, count in cells.items())
        if filled >= 1 or len(chunk) == MOST_IN_A_CHUNK:
            yield chunk
            chunk, cells = [], Counter()
    if chunk:
        yield chunk
