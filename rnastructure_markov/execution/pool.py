"""Workers that take tasks, the local kind (threads), and stopping a task where Ctrl-C can't."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from typing import Any

from rnastructure_markov.core.errors import InputError, RnaMarkovError
from rnastructure_markov.folding.resources import available_cores

# Set by whatever runs a task; tells whether its result is no longer wanted.
is_abandoned: ContextVar[Callable[[], bool]] = ContextVar("is_abandoned", default=lambda: False)


def stop_if_cancelled(_fraction: float = 0.0) -> None:
    """Raise if the map that runs this task has ended. Pass it as the `progress` of a fold."""
    if is_abandoned.get()():
        raise CancelledError


class WorkerLostError(RnaMarkovError):
    """A task was running each time that a cluster's worker died, and was given up."""


@dataclass(frozen=True)
class Pool:
    """Where tasks run."""

    submit: Callable[[Callable[[Any], Any], Any], Future[Any]]
    size: Callable[[], int]  # how many tasks can run at once; a cluster's changes
    result: Callable[[Future[Any]], Any] = Future.result


def _run_at_once(function: Callable[[Any], Any], item: Any) -> Future[Any]:
    """One thread means one core: beside a worker, the caller would go on reading on a second."""
    future: Future[Any] = Future()
    future.set_result(copy_context().run(function, item))
    return future


@contextmanager
def thread_pool(threads: int | None) -> Iterator[Pool]:
    """Open a pool of threads. Closing it stops the tasks that call `stop_if_cancelled`."""
    if threads is None:
        threads = available_cores()
    if threads < 1:
        raise InputError(f"threads must be at least 1, not {threads}")
    if threads == 1:
        yield Pool(_run_at_once, lambda: 1)
        return
    closed = threading.Event()
    executor: Executor = ThreadPoolExecutor(
        threads, initializer=is_abandoned.set, initargs=(closed.is_set,)
    )
    try:
        yield Pool(executor.submit, lambda: threads)
    finally:
        closed.set()
        executor.shutdown(cancel_futures=True)
