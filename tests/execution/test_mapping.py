import itertools
import threading
import time
from concurrent.futures import CancelledError

import pytest

from rnastructure_markov.core.errors import InputError, TooLargeError
from rnastructure_markov.execution.mapping import ORDERED_LOOK_AHEAD, ordered_map, unordered_map
from rnastructure_markov.execution.memory import MemoryBudget, reserve_memory, worker_memory
from rnastructure_markov.execution.pool import stop_if_cancelled


def test_results_keep_their_order_when_a_later_one_finishes_first():
    second_done = threading.Event()

    def work(item):
        assert second_done.wait(10) if item == 0 else second_done.set() is None
        return item

    assert list(ordered_map(work, range(50), threads=2)) == list(range(50))


def test_unordered_results_come_as_they_finish():
    release = threading.Event()
    results = unordered_map(
        lambda item: item or release.wait(10) - 1, range(20), threads=2, if_lost=None
    )
    assert list(itertools.islice(results, 19)) == list(range(1, 20))
    release.set()
    assert list(results) == [0]


def test_an_endless_input_is_read_only_a_little_ahead():
    items = itertools.count()
    results = ordered_map(str, items, threads=2)
    assert next(results) == "0"
    results.close()
    assert next(items) <= 2 * ORDERED_LOOK_AHEAD


@pytest.mark.parametrize("failure", [KeyboardInterrupt, InputError])
def test_a_failure_stops_running_tasks(failure):
    running, stopped = threading.Event(), []

    def work(item):
        if item == 0:
            running.wait(10)
            raise failure("stop")
        running.set()
        try:
            for _ in range(10_000):
                stop_if_cancelled()
                time.sleep(0.001)
        except CancelledError:
            stopped.append(item)

    with pytest.raises(failure):
        list(ordered_map(work, range(2), threads=2))
    assert stopped == [1]


def test_no_threads_is_refused():
    with pytest.raises(InputError, match="at least 1"):
        list(ordered_map(str, [1], threads=0))


def test_running_tasks_fit_the_budget_together_and_a_large_one_runs_alone():
    budget, running = MemoryBudget(100), []

    def work(size):
        with budget.reserve(size):
            running.append(size)
            time.sleep(0.005)
            together = list(running)
            running.remove(size)
        return together

    groups = list(ordered_map(work, [60, 30, 60, 10, 500, 40, 40, 40] * 3, threads=4))
    assert all(sum(group) <= 100 or group == [500] for group in groups)
    assert any(len(group) > 1 for group in groups)


def test_a_task_too_large_for_a_dask_worker_is_refused_rather_than_killing_it():
    def work(size):
        worker_memory.set(10**9)
        with reserve_memory(size):
            return size

    assert list(ordered_map(work, [10**8], threads=1)) == [10**8]
    with pytest.raises(TooLargeError, match="--max-distance"):
        list(ordered_map(work, [10**9], threads=1))


def test_one_thread_is_the_callers_own():
    assert set(ordered_map(lambda _: threading.get_ident(), range(3), threads=1)) == {
        threading.get_ident()
    }
