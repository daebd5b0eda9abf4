"""Which rule best brings a 0-1 profile to the models' scale.

The Weeks profiles are put on a 0-1 scale in the three usual ways, brought back by each rule,
folded, and scored by mean exact F1. The Markov model was trained on these RNAs, so its figures
compare rules and are no measure of accuracy. The Ribonanza profiles are real 0-1 data.

Usage: python benchmarks/unit_scale.py [DATA_FOLDER]
"""

import sys
from pathlib import Path

import numpy as np

import rnastructure_markov as rm
from rnastructure_markov.datasets.loading import load_dataset
from rnastructure_markov.interpret.scoring import score
from rnastructure_markov.quality.scale import normalise

TO_UNIT_SCALE = {
    "winsorised": lambda values: normalise(values, "winsorise")[0],
    "90th percentile, clipped": lambda values: np.clip(values / np.nanpercentile(values, 90), 0, 1),
    "clipped": lambda values: np.clip(values, 0, 1),
}
RULES = {
    **{f"x {k}": lambda values, k=k: values * k for k in (1, 1.2, 1.4, 1.6, 1.8, 2, 2.4)},
    "box-plot": lambda values: normalise(values, "box-plot")[0],
}


def mean_f1(rnas, model, *steps):
    scores = []
    for rna in rnas:
        values = rna.reactivities
        for step in steps:
            values = step(values)
        scores.append(score(rm.fold(rna.sequence, values, model=model).pairing, rna.reference).f1)
    return float(np.mean(scores))


def main() -> None:
    data = Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data")
    weeks = load_dataset(data / "weeks")
    ribonanza = load_dataset(data / "independent" / "ribonanza_pdb_2a3")
    for model in ("markov", "deigan"):
        print(f"\n{model}; Weeks as published: {mean_f1(weeks, model):.3g}")
        print("rule", *TO_UNIT_SCALE, "mean", "Ribonanza 2A3", sep="\t")
        for name, rule in RULES.items():
            row = [mean_f1(weeks, model, squeeze, rule) for squeeze in TO_UNIT_SCALE.values()]
            row += [np.mean(row), mean_f1(ribonanza, model, rule)]
            print(name, *(f"{f1:.3g}" for f1 in row), sep="\t")
        for rule in ("box-plot", "2-8"):
            f1 = mean_f1(weeks, model, lambda values, rule=rule: normalise(values, rule)[0])
            print(f"Weeks normalised again by {rule}: {f1:.3g}")


if __name__ == "__main__":
    main()
