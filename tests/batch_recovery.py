"""Fold a simulated transcriptome on Dask through three faults, and check that nothing is lost.

The client is killed, then the resumed client can write no more, then a worker is killed. The
output must equal that of an undisturbed run on local threads. The test suite runs a small one;
the full size is

    python tests/batch_recovery.py --records 10000 --longest 8000

Further options go to `rnamarkov batch`. It needs Linux.
"""

import argparse
import filecmp
import json
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from local_cluster import local_cluster, wait_until
from transcriptome import write_transcriptome

SHORTEST = 200


def transcript_lengths(records, longest):
    """Log-normal, with a median of a fifth of the longest, and with both extremes."""
    lengths = np.random.default_rng(0).lognormal(np.log(longest / 5), 0.7, records - 2)
    return [longest, SHORTEST, *lengths.clip(SHORTEST, longest).astype(int).tolist()]


def listening_on(process):
    sockets = psutil.Process(process.pid).net_connections()
    return {socket.laddr.ip for socket in sockets if socket.status == psutil.CONN_LISTEN}


class SavedChunks:
    """Watches a batch's saved chunks, none of which may vanish or be written again."""

    def __init__(self, output):
        self._folder = output / ".batch" / "chunks"
        self._stamps = {}
        self.records = 0

    def look(self):
        stamps = {path: path.stat().st_mtime_ns for path in self._folder.glob("[0-9]*.json")}
        assert stamps.items() >= self._stamps.items(), "a saved result was lost or redone"
        for path in stamps.keys() - self._stamps.keys():
            self.records += sum(json.loads(path.read_text())["counts"].values())
        self._stamps = stamps
        return self.records

    def wait_for(self, more, client):
        wanted = self.look() + more

        def enough():
            assert client.poll() is None, f"the batch ended early: {client.stderr.read()}"
            time.sleep(min(1, len(self._stamps) / 1000))
            return self.look() >= wanted

        wait_until(enough, seconds=120 + 10 * more)


def check_recovery(folder, records, longest, options=()):
    fasta, shape = write_transcriptome(folder, transcript_lengths(records, longest))
    batch = [
        sys.executable,
        "-m",
        "rnastructure_markov",
        "batch",
        fasta,
        "--shape",
        shape,
        *options,
    ]
    undisturbed, output = folder / "threads", folder / "dask"
    saved, step = SavedChunks(output), max(1, records // 10)

    with (
        subprocess.Popen([*batch, "-o", undisturbed]) as reference,
        local_cluster(folder) as cluster,
    ):
        for server in (cluster.scheduler, *cluster.workers):
            assert listening_on(server) == {"127.0.0.1"}
        clients = []

        def run_a_while():
            command = [*batch, "-o", output, "--scheduler", cluster.address]
            clients.append(client := subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
            saved.wait_for(step, client)
            return client

        try:
            client = run_a_while()
            assert not listening_on(client), "the client opened a port"
            client.kill()
            client.communicate()
            print(f"client killed: {saved.look()} records saved")

            # A limit on file size fails every write, as a full disk does, with no privileges.
            client = run_a_while()
            resource.prlimit(client.pid, resource.RLIMIT_FSIZE, (100, 100))
            message = client.communicate()[1]
            assert client.returncode == 2 and "make room" in message, message
            assert "Traceback" not in message and not (output / "summary.tsv").exists(), message
            kept = saved.look()
            print(f"no room to write: {kept} records saved")

            client = run_a_while()
            cluster.workers[0].kill()
            assert saved.look() < records
            message = client.communicate()[1]
            assert client.returncode == 0, message
            assert re.search(rf"{records} done, 0 skipped, 0 failed \({kept} from", message), (
                message
            )
            print(f"worker killed: {message.splitlines()[-1]}")
            assert reference.wait() == 0
        finally:
            for client in (*clients, reference):
                client.kill()

    names = sorted(path.name for path in undisturbed.iterdir() if path.is_file())
    assert names == sorted(path.name for path in output.iterdir() if path.is_file())
    assert filecmp.cmpfiles(undisturbed, output, names, shallow=False)[0] == names
    print(f"identical to an undisturbed run on threads: {', '.join(names)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--records", type=int, default=10_000)
    parser.add_argument("--longest", type=int, default=8000)
    arguments, batch_options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        check_recovery(Path(scratch), arguments.records, arguments.longest, batch_options)
