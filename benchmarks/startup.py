"""Time `rnamarkov fold` on 100 nt as a whole process, beside importing numpy.

Usage: python benchmarks/startup.py [REPEATS]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
LENGTH = 100


def main() -> None:
    repeats = int(sys.argv[1]) if len(sys.argv) > 1 else 30
    with tempfile.TemporaryDirectory() as name:
        fasta, shape = Path(name, "rna.fa"), Path(name, "rna.shape")
        fasta.write_text(f">rna\n{(EXAMPLES / '5S.fa').read_text().split()[1][:LENGTH]}\n")
        rows = (EXAMPLES / "5S_simulated.shape").read_text().splitlines(keepends=True)
        shape.write_text("".join(rows[:LENGTH]))
        rnamarkov = Path(sys.executable).with_name("rnamarkov")
        commands = {
            "import numpy": [sys.executable, "-c", "import numpy"],
            "rnamarkov fold": [rnamarkov, "fold", fasta, "--shape", shape],
        }
        # Both run from compiled bytecode, as after `pip install`; the first round writes it.
        environment = os.environ | {"PYTHONPYCACHEPREFIX": name, "PYTHONDONTWRITEBYTECODE": ""}
        seconds: dict[str, list[float]] = {label: [] for label in commands}
        for _ in range(1 + repeats):
            for label, command in commands.items():
                began = time.perf_counter()
                subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
                seconds[label].append(time.perf_counter() - began)
    medians = {label: statistics.median(times[1:]) for label, times in seconds.items()}
    print("command\tmedian ms\tfastest ms\tratio of medians")
    for label, median in medians.items():
        ratio = median / medians["import numpy"]
        print(f"{label}\t{1000 * median:.0f}\t{1000 * min(seconds[label]):.0f}\t{ratio:.2f}")


if __name__ == "__main__":
    main()
