"""Lazy maps over a pool of workers."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from contextlib import AbstractContextManager
from queue import SimpleQueue
from typing import TypeVar

from rnastructure_markov.execution.pool import Pool, WorkerLostError, thread_pool

Item = TypeVar("Item")
Result = TypeVar("Result")

# Tasks submitted ahead for each worker. In order, it takes more to stay busy behind a slow one.
ORDERED_LOOK_AHEAD = 8
UNORDERED_LOOK_AHEAD = 3


def _open_pool(threads: int | None, scheduler: str | None) -> AbstractContextManager[Pool]:
    if scheduler is None:
        return thread_pool(threads)
    from rnastructure_markov.execution.cluster import cluster_pool

    return cluster_pool(scheduler)


def ordered_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    threads: int | None = None,
    scheduler: str | None = None,
) -> Generator[Result, None, None]:
    """Yield `function(item)` for each item in order, reading only a few items ahead.

    `threads=None` means the cores that this process may use. With the address of a Dask
    `scheduler`, its workers do the work, and the function and items must be picklable.
    A function that folds should pass `threads=1, progress=stop_if_cancelled`, so that an error
    or Ctrl-C stops it at once.
    """
    with _open_pool(threads, scheduler) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            while pending and (
                pending[0].done() or len(pending) >= ORDERED_LOOK_AHEAD * pool.size()
            ):
                yield pool.result(pending.popleft())
        while pending:
            yield pool.result(pending.popleft())


def unordered_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    if_lost: Callable[[Item, WorkerLostError], Result],
    threads: int | None = None,
    scheduler: str | None = None,
) -> Generator[Result, None, None]:
    """Like `ordered_map`, but yield each result as soon as it is finished.

    An item on which workers keep dying yields `if_lost(item, error)`, and the rest go on.
    """
    with _open_pool(threads, scheduler) as pool:
        pending: dict[Future[Result], Item] = {}
        finished: SimpleQueue[Future[Result]] = SimpleQueue()

        def next_result() -> Result:
            future = finished.get()
            item = pending.pop(future)
            try:
                result: Result = pool.result(future)
            except WorkerLostError as error:
                result = if_lost(item, error)
            return result

        for item in items:
            future = pool.submit(function, item)
            pending[future] = item
            future.add_done_callback(finished.put)
            while not finished.empty() or len(pending) >= UNORDERED_LOOK_AHEAD * pool.size():
                yield next_result()
        while pending:
            yield next_result()
