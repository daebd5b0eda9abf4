"""Retrain all that ships: the learned model, the pseudoknot penalties and the calibrations.

python scripts/train_models.py DATA

DATA is the folder of datasets that docs/accuracy.md describes. The paper's tables come from
scripts/train_shipped_model.py, and learned-1 never changes.
"""

import argparse
import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from rnastructure_markov.analysis.calibration import fit_calibration, pair_examples
from rnastructure_markov.analysis.held_out import FOLDS, held_out, predicted
from rnastructure_markov.analysis.knot_training import fit_penalty, knot_examples
from rnastructure_markov.analysis.learned_training import train_learned, train_sequence
from rnastructure_markov.datasets.loading import load_collection, with_complete_references
from rnastructure_markov.datasets.records import ReferenceRna, family_folds
from rnastructure_markov.datasets.structures import load_structures
from rnastructure_markov.formats.output import atomic_write
from rnastructure_markov.probing.calibration import Calibration, save_calibrations
from rnastructure_markov.probing.learned import SHIPPED_LEARNED
from rnastructure_markov.probing.models import save_model
from rnastructure_markov.probing.penalty import SHIPPED_PENALTIES
from rnastructure_markov.probing.terms import ProbingModel

# For each older kind of terms, the model that folds each reagent's profiles.
MODELS = {
    "none": {"shape": "none", "dms": "none"},
    "deigan": {"shape": "markov", "dms": "deigan"},
    "learned-1": {"shape": "learned-1", "dms": "learned-1"},
}


def learned(data: Path, threads: int | None) -> None:
    base = train_sequence(load_structures(data / "structures"), threads=threads)
    rnas = load_collection(data, "more")
    save_model(train_learned(rnas, base=base, threads=threads), SHIPPED_LEARNED)


def penalties(data: Path, threads: int | None) -> None:
    """Not on `more`, whose short pseudoknots would teach these models to invent knots."""
    rnas, fitted = load_collection(data), json.loads(SHIPPED_PENALTIES.read_bytes())
    for kind in ("none", "deigan"):
        examples = [e for r in rnas for e in knot_examples([r], MODELS[kind][r.reagent], threads)]
        fitted[kind] = fit_penalty(examples)._asdict()
    with atomic_write(SHIPPED_PENALTIES) as handle:
        handle.write(json.dumps(fitted, indent=1) + "\n")


def calibrations(data: Path, threads: int | None) -> None:
    """On predictions for families that the model hasn't seen, or it would be too sure."""
    rnas = load_collection(data, "more")
    complete = with_complete_references(rnas, data)
    unseen = held_out("learned", rnas, family_folds(rnas, FOLDS), threads=threads)
    fitted = {"learned": calibrated((r, f.model) for r, f in unseen if r.name in complete)}
    bare = {r.sequence: replace(r, reactivities=np.full(len(r), np.nan)) for r in complete}
    fitted["learned, no profile"] = calibrated((rna, "learned") for rna in bare.values())
    more = [rna for rna in complete if rna.name.startswith("more/") and rna.reagent != "dms4"]
    for kind, models in MODELS.items():
        fitted[kind] = calibrated((rna, models[rna.reagent]) for rna in more)
    save_calibrations(fitted)


def calibrated(cases: Iterable[tuple[ReferenceRna, ProbingModel | str]]) -> Calibration:
    examples, families = [], []
    for rna, model in cases:
        examples.append(pair_examples(predicted(rna, model, pseudoknots=True), rna.reference))
        families.append(rna.family)
    return fit_calibration(examples, families)


if __name__ == "__main__":
    steps = {step.__name__: step for step in (learned, penalties, calibrations)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--steps", nargs="+", choices=steps, default=list(steps))
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    for name in arguments.steps:
        steps[name](arguments.data, arguments.threads)
