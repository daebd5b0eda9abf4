"""The confidence of predicted pairs, its fitting, and its place in a batch's identity."""

import json
import pickle
import shutil

import numpy as np
import pytest
from command_line import rnamarkov
from example import FASTA, SHAPE

import rnastructure_markov as rm
from rnastructure_markov.analysis.calibration import (
    PairExamples,
    auc,
    calibration_error,
    fit_calibration,
    pair_examples,
)
from rnastructure_markov.folding import confidence, ensemble
from rnastructure_markov.folding.task import Task
from rnastructure_markov.probing import calibration
from rnastructure_markov.probing.calibration import Calibration, save_calibrations

SEQUENCE = "GGCGCAAGUGGCAGCGCCAAAAAGCCACA"
KNOT = rm.Structure.from_dot_bracket("(((((..[[[[[.))))).....]]]]].")
QUIET = np.where(KNOT.partners < 0, 1.0, 0.05)
NAMES = list(json.loads(calibration.SHIPPED_CALIBRATIONS.read_bytes()))


def features_of(structure, sequence=SEQUENCE, **options):
    table = confidence.pair_features(Task.prepare(sequence, None, **options), structure)
    return Calibration(*table.T)


@pytest.fixture
def sums(monkeypatch):
    made, original = [], ensemble.sum_ensemble
    monkeypatch.setattr(
        ensemble, "sum_ensemble", lambda task, **asked: made.append(task) or original(task, **asked)
    )
    return made


@pytest.fixture
def own_file(tmp_path, monkeypatch):
    copy = tmp_path / "calibrations.json"
    shutil.copy(calibration.SHIPPED_CALIBRATIONS, copy)
    monkeypatch.setattr(calibration, "SHIPPED_CALIBRATIONS", copy)
    yield
    calibration.shipped_calibration.cache_clear()


def test_no_pairs_need_no_sum(sums):
    assert rm.fold("AAAAAAAA", model="none").confidence.shape == (0,)
    assert not sums


def test_nested_structures_share_one_sum_and_a_knot_takes_two_more(sums):
    task = Task.prepare(SEQUENCE, None, model="none")
    task.confidence(task.predict().pairing)
    task.confidence(rm.Structure.from_pairs(len(KNOT), KNOT.layers[1]))
    assert len(sums) == 1
    task.confidence(KNOT)
    assert len(sums) == 3


@pytest.mark.parametrize("model", ["deigan", "learned-1", "learned"])
def test_both_sides_of_a_supported_knot_are_likely(model):
    task = Task.prepare(SEQUENCE, QUIET, model=model)
    plain = Calibration(*confidence.pair_features(task, KNOT).T).probability
    assert plain.min() < 0.5
    assert task.confidence(KNOT).min() > 0.25


def test_each_side_is_judged_with_only_the_other_kept_unpaired():
    sequence = SEQUENCE + "AGGCUUCGGCCA"
    structure = rm.Structure.from_dot_bracket(KNOT.dot_bracket + ".(((....))).")
    found = 1 / (1 + np.exp(-features_of(structure, sequence, model="none").log_odds))
    for own, other in (KNOT.layers, KNOT.layers[::-1]):
        kept = rm.Constraints(unpaired=np.ravel(other).tolist())
        matrix = rm.partition(sequence, model="none", constraints=kept).probabilities
        rows = [structure.pairs.index(pair) for pair in own]
        assert found[rows] == pytest.approx([matrix[pair] for pair in own], abs=2e-4)


def test_the_features_of_a_helix():
    hairpins = rm.Structure.from_dot_bracket("(((....))).((....))")
    found = features_of(hairpins, "GGUAAAAGCCAGAUUCGUC", model="none")
    assert found.wobble.tolist() == [0, 0, 1, 0, 0]
    assert found.outermost.tolist() == [1, 0, 0, 1, 0]
    assert 5 * np.exp(found.log_helix) == pytest.approx([3, 3, 3, 2, 2])
    assert not found.crossing.any() and not found.room.any()


@pytest.mark.parametrize("model", ["none", "learned"])
def test_a_forced_knot_is_certain_and_the_rest_is_not(model):
    forced = rm.Constraints(pairs=KNOT.pairs)
    best = rm.fold(SEQUENCE + "AGGCUUCGGCCA", model=model, constraints=forced, pseudoknots=True)
    assert len(best.pairs) > len(KNOT.pairs)
    assert (best.confidence == 1).tolist() == [pair in KNOT.pairs for pair in best.pairs]


def test_three_forced_helices_may_all_cross():
    structure = rm.Structure.from_dot_bracket("(((..[[[..{{{..)))..]]]..}}}")
    forced = rm.Constraints(pairs=structure.pairs)
    best = rm.fold("GGGAAGCGAACCGAACCCAACGCAACGG", constraints=forced, pseudoknots=True)
    assert best.confidence.tolist() == [1] * 9


@pytest.mark.parametrize("model", ["none", "learned"])
def test_a_samples_rare_pairs_get_little(model):
    whole = rm.partition(SEQUENCE + "AGGCUUCGGCCA", model=model)
    samples = whole.sample(1000)
    chances = np.concatenate([sample.confidence for sample in samples])
    probabilities = whole.probabilities.toarray()[
        tuple(np.transpose([pair for sample in samples for pair in sample.pairs]))
    ]
    assert chances[probabilities < 0.01].max() < 0.25 < chances[probabilities > 0.6].min()


@pytest.mark.parametrize("name", NAMES)
def test_shipped_confidence_rises_with_probability(name):
    shipped = calibration.shipped_calibration(name)
    assert shipped.log_odds > 0 and shipped.probability >= 0 and shipped.room >= 0


@pytest.mark.parametrize(
    ("model", "values", "name"),
    [
        ("learned", QUIET, "learned"),
        ("learned", None, "learned, no profile"),
        ("markov", QUIET, "deigan"),
        ("markov", None, "none"),
        ("none", QUIET, "none"),
        ("learned-1", QUIET, "learned-1"),
    ],
)
def test_each_kind_of_terms_has_its_own_coefficients(own_file, model, values, name):
    before = {other: calibration.shipped_calibration(other) for other in NAMES if other != name}
    save_calibrations({name: Calibration(constant=np.log(3))})
    assert rm.fold(SEQUENCE, values, model=model).confidence == pytest.approx(0.75, abs=1e-3)
    assert before == {other: calibration.shipped_calibration(other) for other in before}


def test_an_unknown_name_is_not_saved(own_file):
    with pytest.raises(rm.InputError, match="no calibration is called 'lerned'"):
        save_calibrations({"lerned": Calibration()})


def test_examples_mark_the_references_pairs():
    best = rm.fold("GGGAAAUCCC")
    reference = rm.Structure.from_dot_bracket("(.(...)..)")
    examples = pickle.loads(pickle.dumps(pair_examples(best, reference)))
    assert examples.right.tolist() == [True, False, False]
    assert calibration.shipped_calibration("none")(examples.features) == pytest.approx(
        best.confidence
    )


def simulated(truth, count):
    random = np.random.default_rng(count)
    features = random.normal(size=(count, len(truth)))
    features[:, 0] = 1
    return PairExamples(features, random.random(count) < truth(features))


def test_the_fit_finds_the_truth_but_never_falls_with_probability():
    truth = Calibration(0.5, 0.8, 1.0, -1.0, 0.3, wobble=-0.5, log_length=-0.4)
    assert fit_calibration([simulated(truth, 20_000)], ["a"]) == pytest.approx(truth, abs=0.07)
    perverse = fit_calibration([simulated(Calibration(0, -1, -1), 2000)], ["a"])
    assert perverse.log_odds > 0 and perverse.probability == 0


def test_a_family_counts_as_the_root_of_its_pairs():
    rows = np.tile(Calibration(constant=1), (1000, 1))
    right, wrong = (PairExamples(rows, np.full(1000, each)) for each in (True, False))
    fitted = fit_calibration([right] * 9 + [wrong], ["large"] * 9 + ["small"])
    assert fitted(rows[0]) == pytest.approx(0.75, abs=0.005)
    with pytest.raises(rm.InputError, match="needs predicted pairs"):
        fit_calibration([], [])


def test_the_measures():
    chances, right = [0.1, 0.1, 0.9, 1.0], [False, True, True, False]
    assert calibration_error(chances, right) == pytest.approx((0.8 + 0.9) / 4)
    assert auc(chances, right) == 1.5 / 4


@pytest.mark.parametrize(
    ("flags", "name", "refused"),
    [
        ("--format json", "learned", True),
        ("--entropy", "learned", True),
        ("", "learned", False),
        ("--model deigan --format json", "deigan", True),
        ("--model deigan --format json", "learned", False),
        ("--model deigan --probabilities", "deigan", False),
        ("--model deigan --probabilities --pseudoknots", "deigan", True),
    ],
)
def test_a_batch_minds_only_the_coefficients_that_it_uses(own_file, tmp_path, flags, name, refused):
    command = ("batch", FASTA, "--shape", SHAPE, "-o", tmp_path / "out", *flags.split())
    assert rnamarkov(*command).status == 0
    save_calibrations({name: Calibration(constant=1)})
    again = rnamarkov(*command)
    assert (again.status, "another calibration" in again.err) == (2 * refused, refused)
