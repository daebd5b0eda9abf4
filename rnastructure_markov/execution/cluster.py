"""A pool on a Dask cluster that the user started. It only connects, and opens no port."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from typing import Any

from rnastructure_markov import __version__
from rnastructure_markov.core.errors import InputError, RnaMarkovError
from rnastructure_markov.execution.memory import worker_memory
from rnastructure_markov.execution.pool import Pool, WorkerLostError, is_abandoned

try:
    import distributed
except ImportError:
    raise RnaMarkovError(
        "--scheduler needs Dask: pip install 'rnastructure-markov[cluster]'"
    ) from None

SECONDS_BETWEEN_WORKER_COUNTS = 2.0


def run_task(function: Callable[[Any], Any], item: Any, client_version: str) -> Any:
    """On a worker: call the function, with the cancellation and memory limit that apply there."""
    if client_version != __version__:
        raise RnaMarkovError(
            f"a Dask worker has rnastructure-markov {__version__}, and the client {client_version}"
        )
    worker = distributed.get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    is_abandoned.set(lambda: task.state == "cancelled")
    worker_memory.set(worker.memory_manager.memory_limit)
    return function(item)


class _Cluster:
    def __init__(self, address: str) -> None:
        self._address = address
        try:
            # A client made with a malformed address hangs when it is collected.
            distributed.comm.get_address_host_port(address)
            self.client = distributed.Client(address, set_as_default=False)
        except (OSError, ValueError, NotImplementedError) as error:
            raise InputError(f"can't connect to a Dask scheduler at {address}: {error}") from None
        self._executor = self.client.get_executor(pure=False)
        self._threads = 1
        self._count_again_at = 0.0

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except distributed.KilledWorker:
            raise WorkerLostError("each Dask worker that took it died; out of memory?") from None
        except Exception as error:
            lost = isinstance(error, CancelledError | distributed.comm.CommClosedError)
            if lost or self.client.status != "running":
                raise RnaMarkovError(f"lost the Dask scheduler at {self._address}") from None
            raise

    def submit(self, function: Callable[[Any], Any], item: Any) -> Future[Any]:
        with self._plain_errors():
            future: Future[Any] = self._executor.submit(run_task, function, item, __version__)
            return future

    def size(self) -> int:
        if time.monotonic() >= self._count_again_at:
            with self._plain_errors():
                self._threads = max(1, sum(self.client.nthreads().values()))
            self._count_again_at = time.monotonic() + SECONDS_BETWEEN_WORKER_COUNTS
        return self._threads

    def result(self, future: Future[Any]) -> Any:
        with self._plain_errors():
            return future.result()


@contextmanager
def cluster_pool(address: str) -> Iterator[Pool]:
    """Connect to a scheduler. Tasks wait for workers, and those of a dead worker run again."""
    if not address:  # Dask would start a cluster of its own
        raise InputError("the scheduler's address is empty")
    # Dask logs a lost connection with tracebacks, which `_plain_errors` says in a line. Tornado
    # does the same for each result that is still on its way when the client closes.
    names = ("distributed", "distributed.client", "tornado.application")
    logs = [logging.getLogger(name) for name in names]
    levels = [log.level for log in logs]
    cluster = _Cluster(address)
    for log in logs:
        log.setLevel(logging.CRITICAL)
    try:
        yield Pool(cluster.submit, cluster.size, cluster.result)
    finally:
        cluster.client.close()
        for log, level in zip(logs, levels, strict=True):
            log.setLevel(level)
