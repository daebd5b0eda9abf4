"""Regenerate the shipped pseudoknot penalties, one for each kind of probing terms.

python scripts/train_knot_penalties.py ../shared/data
"""

import argparse
import json

from rnastructure_markov.analysis.knot_training import fit_penalty, knot_example, knot_search
from rnastructure_markov.datasets.loading import load_collection
from rnastructure_markov.formats.output import atomic_write
from rnastructure_markov.probing.penalty import SHIPPED_PENALTIES

# For each penalty, the model that folds each reagent's profiles.
MODELS = {
    "none": {"shape": "none", "dms": "none"},
    "deigan": {"shape": "markov", "dms": "deigan"},
    "learned": {"shape": "learned", "dms": "learned"},
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder whose families.tsv lists every profile")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    rnas = load_collection(arguments.data)
    penalties = {}
    for kind, models in MODELS.items():
        examples = [
            knot_example(
                rna, knot_search(rna, model=models[rna.reagent], threads=arguments.threads)
            )
            for rna in rnas
        ]
        penalties[kind] = fit_penalty(examples)._asdict()
    with atomic_write(SHIPPED_PENALTIES) as handle:
        handle.write(json.dumps(penalties, indent=1) + "\n")
