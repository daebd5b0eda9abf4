"""Time and peak memory of every feature, beside ViennaRNA, LinearFold and LinearPartition.

Prints Markdown. The peers come with the `bench` dependency group. Use two idle cores.
"""

import argparse
import json
import platform
import secrets
import sys
import tempfile
import time
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from timing import batches, features, recursions
from timing.bench import Bench
from timing.tables import Table, Target

from rnastructure_markov.folding import native
from rnastructure_markov.folding.resources import available_cores

SECTIONS = {
    "fold": recursions.fold,
    "partition": recursions.partition,
    "threads": recursions.threads,
    "instruction-sets": recursions.instruction_sets,
    "genome": recursions.genome,
    "models": features.models,
    "features": features.interfaces,
    "startup": features.startup,
    "datasets": features.datasets,
    "readers": batches.readers,
    "batch": batches.batch,
}
ON_REQUEST = {"tenfold": recursions.tenfold}
PEERS = ("viennarna", "linearfold-unofficial", "linearpartition-unofficial")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=[*SECTIONS, *ON_REQUEST], default=list(SECTIONS))
    add("--quick", action="store_true", help="RNAs up to 1,000 nt, and small batches")
    add("--cpu-time", action="store_true", help="compare by CPU time, on a busy machine")
    add("--json", type=Path, metavar="FILE", help="also write every measurement here")
    add("--seed", type=int, default=secrets.randbelow(10**6), help="of the simulated RNAs")
    add(
        "--data",
        type=Path,
        default=Path(__file__).resolve().parents[2] / "shared" / "data",
        help="a folder with the datasets long/ and weeks/",
    )
    return parser.parse_args()


def processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.split(":")[1].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())


def conditions(bench: Bench) -> str:
    clock = "CPU" if bench.by_cpu_time else "wall-clock"
    return (
        f"{processor()}, {available_cores()} cores, {native.instruction_set()}; Python "
        f"{platform.python_version()}; {', '.join(f'{peer} {version(peer)}' for peer in PEERS)}; "
        f"seed {bench.seed}. Each figure is from a fresh process: the median {clock} time after a "
        "warm-up (slow work runs once), and the peak memory of the whole process. Real RNAs are "
        "stretches of E. coli 23S rRNA up to 2,904 nt, then HIV-1 and SARS-CoV-2, with their "
        "SHAPE profiles. The other RNAs and their reactivities are simulated."
    )


def main() -> None:
    arguments = parse_arguments()
    tables: list[Table] = []
    targets = Table("Targets", "From the figures above.", ["what", "measured", "target", "result"])
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(
            arguments.data.resolve(),
            Path(folder),
            arguments.seed,
            arguments.quick,
            arguments.cpu_time,
        )
        print(conditions(bench), end="\n\n", flush=True)
        for name in arguments.only:
            began = time.perf_counter()
            for result in (SECTIONS | ON_REQUEST)[name](bench):
                if isinstance(result, Target):
                    targets.rows.append(result.row())
                else:
                    tables.append(result)
                    print(result.markdown(), flush=True)
            print(f"{name} took {time.perf_counter() - began:.0f} s", file=sys.stderr)
    if targets.rows:
        print(targets.markdown())
    if arguments.json:
        everything = {
            "conditions": conditions(bench),
            "tables": [asdict(table) for table in (*tables, targets)],
            "measurements": bench.measurements(),
        }
        arguments.json.write_text(json.dumps(everything, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main()
