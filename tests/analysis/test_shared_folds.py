from dataclasses import replace

import numpy as np
import pytest
from reference_sets import rna_of

import rnastructure_markov as rm
from rnastructure_markov.analysis.engine import Engine, fold_alike
from rnastructure_markov.analysis.training import train_tables
from rnastructure_markov.datasets.loading import load_dataset
from rnastructure_markov.folding.task import Task
from rnastructure_markov.probing.models import resolve_model
from rnastructure_markov.probing.terms import ROWS, EnergyTerms


@pytest.mark.parametrize("spread", [0, 0.01, 0.05, 0.5])
def test_structures_equal_those_of_separate_folds(spread):
    generator = np.random.default_rng(1)
    for _ in range(15):
        sequence = "".join(generator.choice(list("ACGU"), 80))
        common = generator.normal(0, 0.1, (ROWS, 80))
        noise = generator.normal(0, spread, (12, ROWS, 80)) * generator.random((12, 1, 1))
        tasks = [Task.prepare(sequence, None, offsets=EnergyTerms(common + n)) for n in noise]
        expected = [task.minimise()[0] for task in tasks]
        assert fold_alike(tasks) == expected
        assert fold_alike(tasks, guess=rm.fold(sequence).pairing) == expected


def test_models_that_agree_cost_two_folds(monkeypatch):
    folds, minimise = [], Task.minimise
    monkeypatch.setattr(Task, "minimise", lambda task: folds.append(task) or minimise(task))
    rna = rna_of("((((((....))))))")
    models = [replace(resolve_model("markov"), scale=0.05 + k / 1000) for k in range(20)]
    tasks = [Task.prepare(rna.sequence, rna.reactivities, model=model) for model in models]
    assert fold_alike(tasks) == [rna.nested] * 20
    assert len(folds) == 2


@pytest.mark.slow
@pytest.mark.parametrize(("scale", "threshold"), [(0.05, 0.15), (0.15, 0.1), (0.25, 0.3)])
def test_ties_in_real_rnas_fall_as_in_separate_folds(shared, scale, threshold):
    dataset = load_dataset(shared / "data/weeks")
    tables = [train_tables(dataset.without(family), [threshold]) for family in dataset.families]
    models = [
        rm.MarkovModel(table, variant, "in", scale, threshold)
        for variant in ("first-order", "stacks-only")
        for table in tables
    ]
    folded = Engine().fold_all((rna, models) for rna in dataset)
    for structures, rna in zip(folded, dataset, strict=True):
        separate = [rm.fold(rna.sequence, rna.reactivities, model=m, threads=1) for m in models]
        assert structures == [prediction.pairing for prediction in separate], rna.name
