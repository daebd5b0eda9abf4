"""What pseudoknots cost in time: seconds of CPU on one thread.

Usage: python benchmarks/pseudoknots.py [DATA_FOLDER]
"""

import sys
import time
from pathlib import Path

import RNA

import rnastructure_markov as rm
from rnastructure_markov.core.sequence import encode
from rnastructure_markov.datasets.loading import load_dataset
from rnastructure_markov.folding.pseudoknots.layers import Layers

MODELS = ("markov", "learned")
LONG = {"ecoli_23S": None, "hiv1_nl43": 600, "sars_cov_2": 600}  # with max_distance


def timed(function, *arguments, **options):
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def fold(sequence, reactivities, model, **options):
    return rm.fold(sequence, reactivities, model=model, pseudoknots=True, threads=1, **options)


def main(data):
    rnas = list(load_dataset(data / "shapeknots"))
    vienna = sum(timed(RNA.fold, rna.sequence)[1] for rna in rnas)
    print(f"{len(rnas)} ShapeKnots RNAs, ViennaRNA without pseudoknots: {vienna:.1f} s")
    for model in MODELS:
        seconds = sum(timed(fold, rna.sequence, rna.reactivities, model)[1] for rna in rnas)
        print(f"{model}: {seconds:.1f} s, {seconds / vienna:.1f} times ViennaRNA's")

        for name, max_distance in LONG.items():
            profile = rm.load_profile(data / "long" / f"{name}.fa", data / "long" / f"{name}.shape")
            prediction, seconds = timed(
                fold, profile.sequence, profile.reactivities, model, max_distance=max_distance
            )
            helices = Layers(encode(profile.sequence), prediction.pairing).helices
            outermost = [f"{helix[0][0] + 1}-{helix[0][1] + 1}" for helix in helices]
            print(f"  {name}: {seconds:.1f} s, {len(helices)} crossing helices", *outermost)


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data"))
