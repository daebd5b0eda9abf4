"""Time the compatible `Fold` on 100 nt as a whole process, beside importing numpy.

Usage: python benchmarks/fold_process.py [REPEATS]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from rnastructure_markov.compat.install import install

LENGTH = 100


def main() -> None:
    repeats = int(sys.argv[1]) if len(sys.argv) > 1 else 30
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        install(folder)
        Path(folder, "x.fa").write_text(f">x\n{''.join(random.choice(list('ACGU'), LENGTH))}\n")
        values = enumerate(random.exponential(0.5, LENGTH), 1)
        Path(folder, "x.shape").write_text("".join(f"{k}\t{value:.3f}\n" for k, value in values))
        fold = ["./Fold", "x.fa", "x.ct"]
        commands = [
            [sys.executable, "-c", "import numpy"],
            fold,
            [*fold, "-sh", "x.shape"],
            [*fold, "-sh", "x.shape", "--markov"],
        ]
        # All run from compiled bytecode, as after `pip install`; the first round writes it.
        environment = os.environ | {"PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}

        def milliseconds(command: list[str]) -> float:
            began = time.perf_counter()
            subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
            return 1000 * (time.perf_counter() - began)

        rounds = [list(map(milliseconds, commands)) for _ in range(1 + repeats)]
    medians = np.median(rounds[1:], axis=0)
    print("command\tmedian ms\tratio to numpy")
    for command, median in zip(commands, medians, strict=True):
        label = " ".join([Path(command[0]).name, *command[1:]])
        print(f"{label}\t{median:.0f}\t{median / medians[0]:.2f}")


if __name__ == "__main__":
    main()
