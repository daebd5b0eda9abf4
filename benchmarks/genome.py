"""SARS-CoV-2 from sequence to regions, beside ViennaRNA's partition function of 23S rRNA.

Usage: python benchmarks/genome.py [--tenfold]

One thread each. --tenfold also folds ten copies end to end, which needs ten times the memory.
"""

import resource
import sys
import time
from pathlib import Path

import numpy as np
import RNA

import rnastructure_markov as rm
from rnastructure_markov.analysis.regions import scan_regions
from rnastructure_markov.pipelines.inputs import load_profile

LONG = Path(__file__).resolve().parents[2] / "shared" / "data" / "long"


def report(label: str, began: float) -> None:
    seconds = time.perf_counter() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{label}\t{seconds:.3f}\t{peak:.0f}", flush=True)


def time_genome(label: str, sequence: str, reactivities: np.ndarray) -> None:
    began = time.perf_counter()
    genome = rm.fold_genome(sequence, reactivities, max_distance=600, threads=1)
    report(f"{label}, {len(sequence):,} nt", began)
    began = time.perf_counter()
    pairing, entropy = genome.prediction.pairing, genome.ensemble.entropy
    scan_regions(sequence, pairing, genome.reactivities, entropy, rm.RegionCriteria())
    report("  of which medians and regions", began)


def main() -> None:
    virus, rrna = (
        load_profile(LONG / f"{name}.fa", LONG / f"{name}.shape")
        for name in ("sars_cov_2", "ecoli_23S")
    )
    values, tenth = virus.values_or_missing(), len(virus) // 10
    print("what\tseconds\tpeak MB so far")
    time_genome("a tenth of SARS-CoV-2", virus.sequence[:tenth], values[:tenth])
    time_genome("SARS-CoV-2", virus.sequence, values)

    compound = RNA.fold_compound(rrna.sequence)
    shape = np.nan_to_num(rrna.values_or_missing().clip(0), nan=-999).tolist()
    compound.sc_add_SHAPE_deigan([-999.0, *shape], 1.8, -0.6)
    compound.exp_params_rescale(compound.mfe()[1])  # or it overflows; not counted
    began = time.perf_counter()
    compound.pf()
    report(f"ViennaRNA {RNA.__version__} pf(), 23S rRNA", began)

    if "--tenfold" in sys.argv:
        time_genome("ten SARS-CoV-2", virus.sequence * 10, np.tile(values, 10))


if __name__ == "__main__":
    main()
