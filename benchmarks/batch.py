"""`rnamarkov batch` on simulated RNAs: the kernel's share of the time, memory, and two threads.

Usage: python benchmarks/batch.py [RECORDS]

The share is the CPU time inside calls to the compiled kernel, over that of the whole process.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from transcriptome import write_transcriptome


def run_with_timed_kernel(arguments: list[str]) -> None:
    """In the child process: run the command, and print what it cost."""
    from rnastructure_markov.cli.main import main
    from rnastructure_markov.folding import native

    in_kernel = 0.0

    def timed(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*values: Any) -> Any:
            nonlocal in_kernel
            began = time.thread_time()
            result = function(*values)
            spent = time.thread_time() - began
            in_kernel += spent
            return result

        return call

    kernel = native.kernel()
    for name in ("Problem", "minimise", "evaluate"):
        setattr(kernel, name, timed(getattr(kernel, name)))
    try:
        main(arguments)
    except SystemExit as stop:
        if stop.code:
            raise
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps([time.process_time(), in_kernel, megabytes]))


def measure(records: int, length: int, probed: bool, threads: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        fasta, shape = write_transcriptome(Path(name), [length] * records)
        command = [sys.executable, __file__, "batch", fasta, "-o", Path(name, "out")]
        command += ["--threads", str(threads), *(["--shape", shape] if probed else [])]
        began = time.perf_counter()
        child = subprocess.run(command, capture_output=True, check=True)
        wall = time.perf_counter() - began
    cpu, in_kernel, megabytes = json.loads(child.stdout)
    print(
        f"{records}\t{length}\t{'markov' if probed else 'none'}\t{threads}\t{wall:.2f}\t{cpu:.2f}\t"
        f"{100 * in_kernel / cpu:.0f}\t{megabytes:.0f}",
        flush=True,
    )


def main() -> None:
    records = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    print("records\tnt\tmodel\tthreads\twall s\tCPU s\tkernel %\tpeak MB")
    measure(records // 10, 100, probed=True, threads=1)
    measure(records, 100, probed=False, threads=1)
    for count, length in ((records, 100), (records // 100, 1000)):
        for threads in (1, 2):
            measure(count, length, probed=True, threads=threads)


if __name__ == "__main__":
    if sys.argv[1:2] == ["batch"]:
        run_with_timed_kernel(sys.argv[1:])
    else:
        main()
