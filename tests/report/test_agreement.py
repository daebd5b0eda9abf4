"""The probabilities beside a prediction agree with it."""

import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import rnastructure_markov as rm
from rnastructure_markov.folding import ensemble as ensembles
from rnastructure_markov.folding.task import Task
from rnastructure_markov.pipelines.folds import fold_with_ensemble

EXAMPLES = Path(__file__).parents[2] / "examples"
PROFILE = rm.load_profile(EXAMPLES / "5S.fa", EXAMPLES / "5S_simulated.shape")
SEQUENCE = "GGGCGAAACGGCACGCCCAAAAAGCCGA"
KNOT = rm.Structure.from_dot_bracket("(((((...[[[[.))))).....]]]].")


def knot_with(confidence):
    return rm.Prediction(SEQUENCE, KNOT, 0.0, lambda _: confidence)


@pytest.mark.parametrize("confidence", [np.zeros(9), np.ones(9), np.linspace(0.1, 0.9, 9)])
@pytest.mark.parametrize("max_distance", [None, 12])  # under which the ensemble lacks the pairs
def test_predicted_pairs_have_their_confidence_and_rivals_make_room(confidence, max_distance):
    plain = rm.partition(SEQUENCE, max_distance=max_distance)
    before = plain.probabilities.toarray()
    ensemble = plain.beside(knot_with(confidence))
    matrix, predicted = ensemble.probabilities.toarray(), tuple(np.transpose(KNOT.pairs))
    assert matrix[predicted] == pytest.approx(confidence)
    both = matrix + matrix.T
    assert both.sum(axis=0) + ensemble.unpaired == pytest.approx(1)
    entropy = -(both * np.log10(np.where(both > 0, both, 1))).sum(axis=0)
    assert ensemble.entropy == pytest.approx(entropy)
    listed = list(zip(*ensemble.pairs[:2], strict=True))
    assert listed == sorted(set(listed))

    free = np.ix_(KNOT.partners < 0, KNOT.partners < 0)
    assert matrix[free] == pytest.approx(before[free])
    matrix[predicted] = 0
    assert (matrix <= before).all()
    assert (replace(plain).probabilities.toarray() == before).all()


def test_an_adjusted_ensemble_refuses_to_sample():
    with pytest.raises(rm.InputError, match="partition"):
        rm.partition(SEQUENCE).beside(knot_with(np.ones(9))).sample(1)


def test_constraints_may_force_a_pseudoknot(monkeypatch):
    monkeypatch.setattr(Task, "confidence", lambda _, knot: np.full(len(knot.pairs), 0.9))
    forced = rm.Constraints(pairs=KNOT.pairs)
    prediction, ensemble = fold_with_ensemble(SEQUENCE, pseudoknots=True, constraints=forced)
    assert prediction.pairing == KNOT
    assert ensemble.unpaired[KNOT.partners >= 0] == pytest.approx(0.1)


def test_a_nested_markov_prediction_changes_nothing():
    _, ensemble = fold_with_ensemble(PROFILE, model="markov")
    plain = rm.partition(PROFILE, model="markov")
    assert all(map(np.array_equal, ensemble.pairs, plain.pairs))
    assert ensemble.sample(3) == plain.sample(3)


@pytest.mark.parametrize("options", [{}, {"pseudoknots": False}, {"method": "mfe"}])
def test_the_learned_model_shows_confidence(options):
    seen = []
    prediction, ensemble = fold_with_ensemble(PROFILE, progress=seen.append, **options)
    assert prediction == rm.fold(PROFILE, **options)
    shown = ensemble.probabilities.toarray()[tuple(np.transpose(prediction.pairs))]
    assert shown == pytest.approx(prediction.confidence)
    assert (seen, seen[-1]) == (sorted(seen), 1)


@pytest.mark.parametrize("method", ["mfe", "mea"])
def test_an_ensemble_is_summed_once_and_never_pickled_with_its_task(monkeypatch, method):
    sums, real = [], ensembles.sum_ensemble
    monkeypatch.setattr(ensembles, "sum_ensemble", lambda *a, **k: sums.append(1) or real(*a, **k))
    prediction, _ = fold_with_ensemble(PROFILE, model="markov", method=method)
    Task.behind(prediction).ensemble()
    assert len(sums) == 1
    Task.behind(pickle.loads(pickle.dumps(prediction))).ensemble()
    assert len(sums) == 2
