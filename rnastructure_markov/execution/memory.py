"""Keeps the tasks that run at once in one process within its memory."""

import functools
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from rnastructure_markov.core.errors import TooLargeError
from rnastructure_markov.execution.pool import stop_if_cancelled
from rnastructure_markov.folding.resources import available_memory

# The limit in bytes of the Dask worker that runs this task, if it has one.
worker_memory: ContextVar[int | None] = ContextVar("worker_memory", default=None)

# The rest is for the interpreter and results in transit. Dask pauses a worker at 80%.
SHARE_FOR_TASKS = 0.7
SECONDS_BETWEEN_CANCEL_CHECKS = 0.1


class MemoryBudget:
    """Admits tasks in order of arrival while they fit. One that is too large runs alone."""

    def __init__(self, size: float) -> None:
        self._size = size
        self._reserved = 0
        self._released = threading.Condition()
        self._turnstile = threading.Lock()  # so that small tasks can't starve a large one

    @contextmanager
    def reserve(self, size: int) -> Iterator[None]:
        with self._turnstile, self._released:
            while self._reserved and self._reserved + size > self._size:
                self._released.wait(SECONDS_BETWEEN_CANCEL_CHECKS)
                stop_if_cancelled()
            self._reserved += size
        try:
            yield
        finally:
            with self._released:
                self._reserved -= size
                self._released.notify()


@functools.cache
def _budget(limit: int | None) -> MemoryBudget:
    return MemoryBudget(SHARE_FOR_TASKS * (limit or available_memory()))


_first_use = threading.Lock()


@contextmanager
def reserve_memory(size: int) -> Iterator[None]:
    """Wait until `size` bytes fit beside this process's other tasks, and hold them."""
    limit = worker_memory.get()
    if limit and size > SHARE_FOR_TASKS * limit:
        raise TooLargeError(
            f"it needs {size / 1e9:.2g} GB, too much for a Dask worker of {limit / 1e9:.2g} GB; "
            "use --max-distance, or larger workers"
        )
    with _first_use:
        budget = _budget(limit)
    with budget.reserve(size):
        yield
