import numpy as np
import pytest
from reference_sets import simulated_dataset

import rnastructure_markov as rm
from rnastructure_markov.analysis.knot_training import (
    KnotExample,
    choose_penalty,
    crossing_pairs,
    fit_penalty,
    knot_example,
    knot_search,
)
from rnastructure_markov.datasets.records import ReferenceRna

KNOT = "GGCGCAAGUGGCAGCGCCAAAAAGCCACA"
MARKS = "(((((..[[[[[.))))).....]]]]]."
HAIRPIN = "(((((........)))))..........."


def rna_with(marks):
    reference, nested = map(rm.Structure.from_dot_bracket, (marks, HAIRPIN))
    return ReferenceRna("rna", "family", KNOT, np.full(len(KNOT), 0.2), reference, nested)


def test_crossing_pairs_are_those_of_both_helices_and_no_others():
    structure = rm.Structure.from_dot_bracket("(([...)(...)...])")
    assert crossing_pairs(structure) == {(1, 6), (2, 15)}
    assert crossing_pairs(rm.Structure.from_dot_bracket("....")) == set()


def test_the_fit_recovers_the_penalty_behind_simulated_choices():
    rng = np.random.default_rng(0)
    truth = rm.KnotPenalty(helix=6, wobble_pairs=1, exterior_strands=-2, log_length=0.5)
    examples = []
    for k in range(400):
        features = rng.normal(0, 1, (8, len(truth)))
        features[:, 0], features[0] = 1, 0
        energies = np.append(0, rng.normal(-4, 2, 7))
        f1 = -(energies + features @ truth) / 30  # so that the targets are the true probabilities
        examples.append(KnotExample(f"family{k % 20}", energies, features, f1, np.zeros(8, bool)))
    assert fit_penalty(examples) == pytest.approx(truth, abs=0.05)


@pytest.mark.parametrize("marks", [MARKS, HAIRPIN])
def test_the_penalty_follows_the_references(marks):
    rna = rna_with(marks)
    penalty = choose_penalty([rna], model="deigan")
    prediction = rm.fold(KNOT, rna.reactivities, model="deigan", pseudoknots=penalty)
    assert crossing_pairs(prediction.pairing) == crossing_pairs(rna.reference)


def test_a_false_knot_is_never_a_target():
    rna = rna_with(HAIRPIN)
    targets = knot_example(rna, knot_search(rna)).targets
    assert len(targets) > 1 and targets[0] == 1


def test_a_kept_search_predicts_what_fold_does():
    rnas = list(simulated_dataset())
    penalty = choose_penalty(rnas)
    for rna in [*rnas, rna_with(MARKS)]:
        folded = rm.fold(rna.sequence, rna.reactivities, method="mfe", pseudoknots=penalty)
        assert knot_search(rna).predict(penalty) == folded


def test_no_rnas():
    with pytest.raises(rm.InputError, match="needs RNAs"):
        choose_penalty([])
