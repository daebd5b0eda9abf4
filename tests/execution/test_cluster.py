import os
import socket
import subprocess
import sys
import time
from concurrent.futures import CancelledError

import dask
import pytest
from batch_recovery import check_recovery
from local_cluster import local_cluster, wait_until

from rnastructure_markov.core.errors import InputError, RnaMarkovError
from rnastructure_markov.execution import memory
from rnastructure_markov.execution.mapping import ordered_map, unordered_map
from rnastructure_markov.execution.pool import stop_if_cancelled


@pytest.mark.skipif(sys.platform != "linux", reason="limits the file size of another process")
def test_a_batch_survives_a_killed_client_a_full_disk_and_a_killed_worker(tmp_path):
    check_recovery(tmp_path, records=60, longest=1200, options=["--entropy"])


def test_maps_on_a_cluster_from_its_start_to_its_death(tmp_path):
    # Local functions travel by value, so the workers needn't import this file.
    def refuse(item):
        raise InputError("is bad", item, 3)

    def wait_to_be_cancelled(item):
        if item == "quick":
            return wait_until((tmp_path / "running").exists)
        (tmp_path / "running").touch()
        try:
            while True:
                stop_if_cancelled()
                time.sleep(0.01)
        except CancelledError:
            (tmp_path / "stopped").touch()

    settings = {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"}
    with local_cluster(tmp_path, memory="2GB", **settings) as cluster:
        on = {"scheduler": cluster.address}
        assert list(ordered_map(abs, range(-30, 0), **on)) == list(range(30, 0, -1))
        assert list(ordered_map(lambda _: memory.worker_memory.get(), [0], **on)) == [2 * 10**9]
        with pytest.raises(InputError, match=r"^a\.fa, line 3: is bad"):
            list(ordered_map(refuse, ["a.fa"], **on))

        results = ordered_map(wait_to_be_cancelled, ["quick", "endless"], **on)
        next(results)
        results.close()
        wait_until((tmp_path / "stopped").exists, seconds=30)

        lost = unordered_map(os._exit, [1], if_lost=lambda item, error: str(error), **on)
        assert list(lost) == ["each Dask worker that took it died; out of memory?"]

        results = ordered_map(time.sleep, [0, 60], **on)
        next(results)
        cluster.scheduler.terminate()
        with pytest.raises(RnaMarkovError, match="lost the Dask scheduler"):
            list(results)


def test_an_address_without_a_scheduler_is_one_message():
    quick = dask.config.set({"distributed.comm.timeouts.connect": "0.2s"})
    with socket.socket() as silent, quick:
        silent.bind(("127.0.0.1", 0))
        port = silent.getsockname()[1]
        for address in (f"127.0.0.1:{port}", f"foo://127.0.0.1:{port}", "127.0.0.1:x"):
            with pytest.raises(InputError, match="can't connect to a Dask scheduler"):
                list(ordered_map(abs, [1], scheduler=address))


def test_leaving_a_map_while_results_arrive_prints_nothing(tmp_path):
    script = """
import sys
from rnastructure_markov.execution.mapping import ordered_map
for taken in range(1, 25):
    results = ordered_map(bytes, [2_000_000] * 200, scheduler=sys.argv[1])
    for _ in range(taken % 4 + 1):
        next(results)
    results.close()
"""
    with local_cluster(tmp_path) as cluster:
        command = [sys.executable, "-c", script, cluster.address]
        finished = subprocess.run(command, capture_output=True, text=True, check=True)
    assert finished.stderr == ""
