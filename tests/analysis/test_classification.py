from dataclasses import replace

import numpy as np
import pytest
from reference_sets import rna_of, simulated_dataset

from rnastructure_markov.analysis.classification import classify, mean_over_folds, motif_scores
from rnastructure_markov.analysis.motifs import MotifArms
from rnastructure_markov.analysis.training import log_ratios
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.datasets.loading import load_dataset
from rnastructure_markov.datasets.records import Dataset
from rnastructure_markov.probing.states import WINDOW


def test_scores_sum_over_arms_and_combined_goes_by_length():
    rna = rna_of("((((.....))))", [0, 0, 1, 0, 1, 1, 0, 1, 1, 0, 0, 0, 1])
    arms = MotifArms.of_motifs(Dataset([rna]), "pu")
    windows = {kind: arms.windows(0.5, kind) for kind in WINDOW}
    scores = motif_scores(arms, windows, np.ones(len(rna), bool))
    first, dropend = (log_ratios(windows[k], arms.in_loop, k) for k in ("first-order", "dropend"))
    stem = 3 * first[0, 0] + 2 * first[0, 1] + first[1, 0]
    loop = dropend[1, 1] + dropend[1, 0] + dropend[0, 1]
    assert scores["combined"] == pytest.approx([stem, loop])
    assert [scores["first-order"][0], scores["dropend"][1]] == pytest.approx([stem, loop])


def test_a_family_is_tested_with_the_tables_of_the_others():
    """One family reacts in its stems, and would do well only if it were trained on."""
    marks = "(((((.....)))))"
    usual = np.array([float(mark == ".") for mark in marks])
    rnas = [rna_of(marks, usual, "a", "tRNA"), rna_of(marks, usual, "b", "usual")]
    rnas += [rna_of(marks * 9, np.tile(1 - usual, 9), "c", "inverted")]
    results = classify(Dataset(rnas), [0.5], folds=2).query("scheme == 'pu'")
    assert set(results["families"]) == {"usual", "inverted"}
    assert (results.query("families == 'inverted'")["auc"] == 0).all()


def test_too_few_families_are_refused():
    dataset = Dataset(
        replace(rna, family=rna.family + "_riboswitch") for rna in simulated_dataset()
    )
    with pytest.raises(InputError, match="5 folds need 5 families"):
        classify(dataset)


def test_markov_scores_beat_iid_on_the_weeks_set(shared):
    results = classify(load_dataset(shared / "data/weeks"), [0.3])
    folds = results.query("scheme == 'in' and model == 'iid'")
    tested = ",".join(folds["families"]).split(",")
    assert len(tested) == len(set(tested)) == 14
    assert (folds["motifs"] / folds["motifs"].sum()).between(0.18, 0.22).all()
    auc = mean_over_folds(results).query("scheme == 'in'").set_index("model")["auc"]
    assert 0.85 < auc["iid"] < auc["first-order"] < auc["combined"]
