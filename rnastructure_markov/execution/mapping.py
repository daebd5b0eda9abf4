"""A lazy, ordered map over a pool of workers."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from rnastructure_markov.execution.cancellation import is_abandoned

Item = TypeVar("Item")
Result = TypeVar("Result")

# Tasks submitted ahead for each worker: enough to keep it busy behind one slow item.
LOOK_AHEAD = 8


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], *, threads: int | None = None
) -> Generator[Result, None, None]:
    """Yield `function(item)` for each item in order, reading only a few items ahead.

    `threads=None` means the cores that this process may use. A function that folds should pass
    `threads=1, progress=stop_if_cancelled`, so that an error or Ctrl-C stops it at once.
    """
    if threads is None:
        from rnastructure_markov.folding.resources import available_cores

        threads = available_cores()
    ended = threading.Event()
    pool = ThreadPoolExecutor(threads, initializer=is_abandoned.set, initargs=(ended.is_set,))
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) >= LOOK_AHEAD * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        ended.set()
        pool.shutdown(cancel_futures=True)
