"""Many records: reading them, and `rnamarkov batch`."""

from pathlib import Path

import numpy as np

from timing.bench import Bench, Cost
from timing.tables import Results, Table, Target, duration, significant

LAYOUTS = {
    "lines.shape": "one file, a line an RNA",
    "rows.shape": "one file, a row a nucleotide",
    "each": "a folder, a file an RNA",
}


def _simulate(bench: Bench, count: int, length: int, every_layout: bool = False) -> Path:
    """Write all.fa and its profiles to a folder."""
    folder = bench.folder / f"{count}x{length}"
    (folder / "each").mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(bench.seed)
    letters = random.choice(np.frombuffer(b"ACGU", np.uint8), (count, length))
    with (
        (folder / "all.fa").open("w") as fasta,
        (folder / "lines.shape").open("w") as lines,
        (folder / "rows.shape").open("w") as rows,
    ):
        for index, sequence in enumerate(letters):
            values = random.gamma(0.8, 0.6, length).round(3).tolist()
            fasta.write(f">t{index}\n{sequence.tobytes().decode()}\n")
            lines.write(f">t{index}\n{' '.join(map(str, values))}\n")
            if every_layout:
                table = "".join(f"{k}\t{value}\n" for k, value in enumerate(values, 1))
                rows.write(f">t{index}\n{table}")
                (folder / "each" / f"t{index}.shape").write_text(table)
    return folder


def readers(bench: Bench) -> Results:
    count = 1_000 if bench.quick else 5_000
    folder = _simulate(bench, count, 100, every_layout=True)
    table = Table(
        "Readers",
        f"`rm.load_profiles` on {count:,} simulated RNAs of 100 nt: reading, matching by name, "
        "and checking the reagent and the scale.",
        ["reactivities", "a record", "peak MB"],
    )
    for name, layout in {None: "none", **LAYOUTS}.items():
        shape = name and str(folder / name)
        cost = bench.cost("read", sequences=str(folder / "all.fa"), reactivities=shape)
        table.rows.append([layout, duration(cost.seconds / count), f"{cost.peak_megabytes:.0f}"])
    yield table


def batch(bench: Bench) -> Results:
    table = Table(
        "Batches",
        "`rnamarkov batch` on simulated RNAs under the Markov model and the default. The "
        "kernel's share is of the CPU time of the whole process.",
        ["model", "records", "nt", "threads", "wall clock", "a record", "kernel", "peak MB"],
    )

    def run(count: int, length: int, *thread_counts: int, model: str = "markov") -> list[Cost]:
        folder, costs = _simulate(bench, count, length), []
        for threads in thread_counts:
            arguments = ["batch", folder / "all.fa", "--shape", folder / "lines.shape"]
            arguments += [
                "--model",
                model,
                "--threads",
                threads,
                "-o",
                folder / f"{model}{threads}",
            ]
            # A second round would find the first one's results.
            cost = bench.cost(
                "command_with_kernel_time", budget=0, arguments=[*map(str, arguments)]
            )
            times = map(duration, (cost.wall_seconds, cost.wall_seconds / count))
            usage = f"{significant(100 * cost.remarks['kernel_share'])}%"
            sizes = (f"{number:,}" for number in (count, length, threads))
            table.rows.append([model, *sizes, *times, usage, f"{cost.peak_megabytes:.0f}"])
            costs.append(cost)
        return costs

    many = 10_000 if bench.quick else 100_000
    [few] = run(many // 10, 100, 1)
    short, long = run(many, 100, 1, 2), run(many // 200, 1_000, 1, 2)
    run(many // 100, 100, 1, 2, model="learned")
    run(many // 1_000, 1_000, 1, 2, model="learned")
    yield table
    what = f"`batch` of {many:,} RNAs of 100 nt"
    yield Target(
        f"{what}, time in the kernel", 100 * short[0].remarks["kernel_share"], 60, unit="%"
    )
    growth = short[0].peak_megabytes / few.peak_megabytes
    yield Target(f"{what}, memory over that for a tenth as many", growth, 1.1, at_most=True)
    for label, (one, two) in {what: short, "`batch` of RNAs of 1,000 nt": long}.items():
        yield Target(f"{label}, gain from two threads", one.wall_seconds / two.wall_seconds, 1.9)
