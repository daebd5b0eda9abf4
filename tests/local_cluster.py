"""A real Dask scheduler and workers, as processes that listen on loopback only."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster(NamedTuple):
    address: str
    scheduler: subprocess.Popen
    workers: list[subprocess.Popen]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s")
        time.sleep(0.01)


@contextmanager
def local_cluster(folder, workers=2, memory="3GB", **environment):
    """Start the processes, which keep their files and their log in `folder`."""
    contact, log_file, processes = folder / "scheduler.json", folder / "dask.log", []
    environment |= {"DASK_TEMPORARY_DIRECTORY": str(folder), "PYTHONPATH": Path(__file__).parent}

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
        processes.append(
            subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | environment)
        )

    with log_file.open("a") as log:
        try:
            start("scheduler", "--port", 0, "--scheduler-file", contact)
            for _ in range(workers):
                start(
                    *("worker", "--scheduler-file", contact, "--no-nanny"),
                    *("--nthreads", 1, "--memory-limit", memory),
                )
            wait_until(lambda: log_file.read_text().count("Registered to") >= workers)
            yield Cluster(json.loads(contact.read_text())["address"], processes[0], processes[1:])
        finally:
            for process in processes:
                process.kill()
                process.wait()
