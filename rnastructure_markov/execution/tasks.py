"""Folds as tasks of a map: on one thread each, stoppable, and sharing the memory."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from rnastructure_markov.execution.cancellation import stop_if_cancelled
from rnastructure_markov.execution.memory import reserve_memory
from rnastructure_markov.folding.options import EnergyOptions

Item = TypeVar("Item")

# A chunk takes about 0.1 s: long enough to hide the cost of a task, short enough to lose.
CELLS_IN_A_CHUNK = 5_000_000
MOST_IN_A_CHUNK = 500
COST_OF_ENSEMBLE = 8  # beside that of a minimum-energy fold


def _cells(length: int, options: EnergyOptions) -> int:
    return length * min(length, options.get("max_distance") or length)


@contextmanager
def fold_task(length: int, options: EnergyOptions, *, ensemble: bool) -> Iterator[EnergyOptions]:
    """Wait for the memory that a fold needs, and yield the options with which to run it."""
    stop_if_cancelled()
    with reserve_memory(_cells(length, options) * (64 if ensemble else 16)):
        yield options | {"threads": 1, "progress": stop_if_cancelled}


def chunks_of_work(
    items: Iterable[Item], length: Callable[[Item], int], options: EnergyOptions, *, ensemble: bool
) -> Iterator[list[Item]]:
    """Group neighbouring RNAs into tasks of similar cost, in the same way on every machine."""
    chunk: list[Item] = []
    cells, enough = 0, CELLS_IN_A_CHUNK // (COST_OF_ENSEMBLE if ensemble else 1)
    for item in items:
        chunk.append(item)
        cells += _cells(length(item), options)
        if cells >= enough or len(chunk) == MOST_IN_A_CHUNK:
            yield chunk
            chunk, cells = [], 0
    if chunk:
        yield chunk
