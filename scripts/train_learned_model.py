"""Regenerate the shipped learned model, which serves SHAPE and DMS.

python scripts/train_learned_model.py ../shared/data

The pseudoknot penalty depends on it: run scripts/train_knot_penalties.py afterwards.
"""

import argparse

from rnastructure_markov.analysis.learned_training import train_learned
from rnastructure_markov.datasets.loading import load_collection
from rnastructure_markov.probing.linear import SHIPPED_LEARNED
from rnastructure_markov.probing.models import save_model

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder whose families.tsv lists every profile")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    model = train_learned(load_collection(arguments.data), threads=arguments.threads)
    save_model(model, SHIPPED_LEARNED)
