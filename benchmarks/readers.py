"""Time and memory of loading many short records, on simulated data.

Usage: python benchmarks/readers.py [RECORDS]
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from rnastructure_markov.pipelines.inputs import load_profiles

LENGTH = 100


def simulate(folder: Path, count: int) -> None:
    """Write the same profiles as one line each, as rows, and as a file each."""
    random = np.random.default_rng(0)
    (folder / "each").mkdir()
    with (
        (folder / "all.fa").open("w") as fasta,
        (folder / "lines.shape").open("w") as lines,
        (folder / "rows.shape").open("w") as rows,
    ):
        for index in range(count):
            values = [f"{value:.3f}" for value in random.exponential(0.5, LENGTH)]
            table = "".join(f"{i}\t{value}\n" for i, value in enumerate(values, 1))
            fasta.write(f">t{index}\n{''.join(random.choice(list('ACGU'), LENGTH))}\n")
            lines.write(f">t{index}\n{' '.join(values)}\n")
            rows.write(f">t{index}\n{table}")
            (folder / "each" / f"t{index}.shape").write_text(table)


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        simulate(folder, count)
        print("reactivities\tµs a record\tpeak MB so far")
        for shape in (None, "lines.shape", "rows.shape", "each"):
            began = time.process_time()
            loaded = sum(1 for _ in load_profiles(folder / "all.fa", shape and folder / shape))
            each = (time.process_time() - began) / loaded * 1e6
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(f"{shape or 'none'}\t{each:.0f}\t{peak:.0f}")


if __name__ == "__main__":
    main()
