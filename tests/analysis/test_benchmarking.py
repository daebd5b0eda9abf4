from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from reference_sets import rna_of, simulated_dataset

import rnastructure_markov as rm
from rnastructure_markov.analysis.benchmarking import COLUMNS, benchmark
from rnastructure_markov.analysis.cross_validation import Grid
from rnastructure_markov.analysis.learned_training import train_learned
from rnastructure_markov.analysis.training import train_tables
from rnastructure_markov.core.errors import InputError, InputWarning
from rnastructure_markov.datasets.loading import load_dataset
from rnastructure_markov.datasets.records import Dataset
from rnastructure_markov.folding.predict import fold
from rnastructure_markov.interpret.scoring import score

GRID = Grid([0.2, 0.5], [0.05, 0.5, 1.5])


@pytest.mark.parametrize(
    ("name", "settings"),
    [("markov", {}), ("combined+pu", {"variant": "combined", "loops": "pu"})],
)
def test_choices_equal_those_of_the_plain_procedure(name, settings):
    dataset = simulated_dataset(families=7)
    result = benchmark(dataset, [name], grid=GRID)

    def f1(rnas, model):
        folded = [(rm.fold(r.sequence, r.reactivities, model=model).pairing, r) for r in rnas]
        return 100 * np.mean([score(structure, rna.nested).f1 for structure, rna in folded])

    held_out = result.families.query("model == @name").set_index("family")["exact_nested"]
    for family, choice in result.choices[name].items():
        training = dataset.without(family)
        tables = train_tables(training, GRID.thresholds)
        best, best_f1 = None, -1
        for scale, threshold in product(GRID.scales, GRID.thresholds):
            model = rm.MarkovModel(tables, scale=scale, threshold=threshold, **settings)
            mean = np.mean([f1(training.only(other), model) for other in training.families])
            if mean > best_f1 + 1e-9:
                best, best_f1 = model, mean
        assert choice.model.to_dict() == best.to_dict()
        assert choice.training_f1 == pytest.approx(best_f1)
        assert held_out[family] == pytest.approx(f1(dataset.only(family), best))
    assert len(result.parameters[["scale", "threshold"]].drop_duplicates()) > 1
    assert result.summary["exact_nested"].iloc[-1] == pytest.approx(held_out.mean())


def test_a_held_out_familys_reference_changes_nothing_about_its_model():
    dataset = simulated_dataset()

    def altered(rna):
        other = rm.Structure.from_dot_bracket(("(" * 15).ljust(len(rna) - 15, ".") + ")" * 15)
        return replace(rna, reference=other, nested=other) if rna.family == "family1" else rna

    before, after = (benchmark(d, grid=GRID) for d in (dataset, Dataset(map(altered, dataset))))
    for family in dataset.families:
        old, new = (result.choices["markov"][family] for result in (before, after))
        same = (old.model.to_dict(), old.training_f1) == (new.model.to_dict(), new.training_f1)
        assert same == (family == "family1")
    old, new = (result.rnas.query("family == 'family1'") for result in (before, after))
    assert old["structure"].equals(new["structure"])
    assert not old["exact"].equals(new["exact"])


def test_ties_go_to_the_smaller_scale_and_then_threshold():
    marks = "((((((....))))))"
    values = [float(mark == ".") for mark in marks]
    dataset = Dataset(rna_of(marks, values, name, name.upper()) for name in "ab")
    result = benchmark(dataset, grid=Grid([0.3, 0.2], [0.2, 0.1]))
    assert result.parameters.iloc[0].tolist() == ["markov", "A", 0.1, 0.2, 100]
    assert (result.comparisons["p_value"] == 1).all()


def test_a_single_family_is_refused_unless_nothing_is_trained():
    dataset = simulated_dataset().only("family1")
    with pytest.raises(InputError, match=r"rna1_0, rna1_1.*single family family1"):
        benchmark(dataset)
    assert not benchmark(dataset, pretrained=True).summary["cross_validated"].any()


def test_ungrouped_rnas_get_a_warning():
    dataset = Dataset(replace(rna, family=rna.name) for rna in simulated_dataset(families=2))
    with pytest.warns(InputWarning, match="families.tsv"):
        benchmark(dataset, grid=Grid([0.2], [0.1]))


def test_scores_on_the_weeks_set_are_the_reference_ones(shared):
    dataset = load_dataset(shared / "data/weeks")
    scores = benchmark(dataset, pretrained=True).summary.set_index("model")[COLUMNS]
    assert scores.loc["deigan"].tolist() == pytest.approx([83.26, 80.92, 86.66, 84.71], abs=0.15)
    assert scores.loc["markov"].tolist() == pytest.approx([84.82, 82.70, 88.35, 86.58], abs=0.15)


@pytest.mark.slow
def test_cross_validated_markov_beats_deigan_on_the_weeks_set(shared):
    result = benchmark(load_dataset(shared / "data/weeks"))
    assert (
        result.summary.set_index("model").loc["markov", COLUMNS] >= [84.2, 81.9, 87.6, 85.7]
    ).all()


def test_the_learned_model_is_trained_without_each_fold_and_folds_by_its_defaults():
    dataset = simulated_dataset(families=2)
    result = benchmark(dataset, ["learned"])
    assert result.summary["cross_validated"].tolist() == [False, True]
    found = result.rnas.query("model == 'learned'").set_index("name")["structure"]
    model = train_learned(dataset.without("family0"))
    for rna in dataset.only("family0"):
        assert found[rna.name] == fold(rna.sequence, rna.reactivities, model=model).structure
    with pytest.raises(InputError, match="two unrelated families"):
        benchmark(dataset.only("family0"), ["learned"])


def test_the_first_learned_model_is_said_not_to_be_held_out():
    with pytest.warns(InputWarning, match="isn't held out"):
        result = benchmark(simulated_dataset(), ["learned-1"])
    assert not result.summary["cross_validated"].any()
