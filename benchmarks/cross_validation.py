"""Time `benchmark` (Deigan and first-order Markov, on the default grid) in ViennaRNA passes.

A pass folds each RNA once with ViennaRNA and Deigan's term, on one thread.

    python benchmarks/cross_validation.py ../shared/data/weeks
"""

import argparse
import time

import numpy as np
import RNA

from rnastructure_markov.analysis.benchmarking import benchmark
from rnastructure_markov.analysis.engine import Engine
from rnastructure_markov.datasets.loading import load_dataset
from rnastructure_markov.datasets.records import Dataset

PASSES_TIMED = 3


def vienna_pass(dataset: Dataset) -> float:
    start = time.perf_counter()
    for rna in dataset:
        compound = RNA.fold_compound(rna.sequence)
        values = np.nan_to_num(rna.reactivities, nan=-999).tolist()
        compound.sc_add_SHAPE_deigan([-999.0, *values], 1.8, -0.6)
        compound.mfe()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()

    start = time.perf_counter()
    dataset = load_dataset(arguments.dataset)
    result = benchmark(dataset, ["deigan", "markov"], engine=Engine(threads=arguments.threads))
    tables = result.tables
    seconds = time.perf_counter() - start
    one_pass = min(vienna_pass(dataset) for _ in range(PASSES_TIMED))

    print(tables["summary"].round(2).to_string(index=False))
    print(f"benchmark on {arguments.threads} threads: {seconds:.1f} s")
    print(f"a ViennaRNA {RNA.__version__} pass, at best: {one_pass:.2f} s")
    print(f"benchmark takes {seconds / one_pass:.1f} passes")


if __name__ == "__main__":
    main()
