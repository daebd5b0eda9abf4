import json

import numpy as np
import pytest
from reference_sets import simulated_rna

import rnastructure_markov as rm
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.folding.summation import _loop_terms_are_moderate
from rnastructure_markov.folding.task import Task
from rnastructure_markov.probing.learned import LONGEST_FOR_KNOTS, REAGENTS, SHIPPED_LEARNED
from rnastructure_markov.probing.models import resolve_model, save_model

MARKS = "....((((((((....((((((.......))))))......(((((((......)))))))...))))))))...." * 2
RNA = simulated_rna(np.random.default_rng(1), MARKS, "rna", "family")
IS_G_OR_U = np.array([letter in "GU" for letter in RNA.sequence])
CLEAN = np.array([1.0 if mark == "." else 0.1 for mark in MARKS])


def task(values, reagent="shape", sequence=RNA.sequence):
    return Task.prepare(sequence, values, model="learned", reagent=reagent)


@pytest.mark.parametrize("reagent", REAGENTS)
@pytest.mark.parametrize("factor", [1e-300, 0.3, 3, 1e300])
def test_the_scale_drops_out(reagent, factor):
    expected = task(RNA.reactivities, reagent).terms
    assert task(factor * RNA.reactivities, reagent).terms == pytest.approx(expected, abs=1e-5)


def test_only_four_base_dms_reads_g_and_u():
    values, without = RNA.reactivities, np.where(IS_G_OR_U, np.nan, RNA.reactivities)
    assert np.array_equal(task(values, "dms").terms, task(without, "dms").terms)
    assert np.array_equal(task(without, "dms4").terms, task(without, "dms").terms)
    assert not np.allclose(task(values, "dms4").terms, task(values, "dms").terms)


@pytest.mark.parametrize("reagent", REAGENTS)
def test_a_profile_favours_the_structure_that_it_came_from(reagent):
    def energy(values, marks=MARKS):
        return rm.evaluate(RNA.sequence, marks, values, model="learned", reagent=reagent)

    assert energy(CLEAN) < energy(None) - 10
    assert energy(1.1 - CLEAN) > energy(None) + 10
    assert energy(CLEAN, "." * len(MARKS)) == 0


def test_the_sequence_terms_apply_with_no_profile_or_a_flat_one():
    alone = task(None).terms
    assert alone.any()
    for values in (np.full(len(MARKS), np.nan), np.zeros(len(MARKS)), -CLEAN):
        assert np.array_equal(task(values).terms, alone)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("reagent", REAGENTS)
def test_odd_profiles_give_modest_energies(reagent):
    generator = np.random.default_rng(0)
    choices = [0, 0, 1, -1, 1e-320, 1e300, 1 + 2e-16, np.nan]
    for length in [*range(1, 40), 300, 1200]:
        sequence = "".join(generator.choice(list("ACGUN"), length))
        values = generator.choice(choices, length, p=generator.dirichlet([0.2] * len(choices)))
        odd = task(values, reagent, sequence)
        assert np.abs(odd.terms).max() < 10
        assert np.isfinite(odd.penalty()).all()


def test_loop_terms_allow_the_fast_partition_function():
    sequence = "".join(np.random.default_rng(0).choice(list("ACGU"), 1500))
    values = np.random.default_rng(0).exponential(1, 500).repeat(3)
    assert _loop_terms_are_moderate(task(values, sequence=sequence))


def test_noise_makes_pseudoknots_dearer_than_no_profile_does():
    model, noise = resolve_model("learned"), np.resize([1.0, 0.1], len(MARKS))
    assert task(CLEAN).penalty() == model.penalty
    assert task(None).penalty() == model.unprobed_penalty
    assert task(noise).penalty().helix == pytest.approx(model.unprobed_penalty.helix + 4)


def test_the_penalty_stops_growing_past_the_lengths_that_it_was_fitted_on():
    def cost(length):
        penalty = task(None, sequence="A" * length).penalty()
        return penalty.helix + penalty.log_length * np.log(length / 100)

    assert cost(100) < cost(LONGEST_FOR_KNOTS) == pytest.approx(cost(30_000))


def test_the_file_is_written_as_it_was_read(tmp_path):
    save_model(resolve_model(SHIPPED_LEARNED), tmp_path / "copy.json")
    assert (tmp_path / "copy.json").read_text() == SHIPPED_LEARNED.read_text()


@pytest.mark.parametrize(
    ("field", "value"),
    [("tempering", 0), ("deigan", None), ("profile", {}), ("reagents", ["edc"]), ("penalty", 3)],
)
def test_a_damaged_file_is_refused(tmp_path, field, value):
    path = tmp_path / "model.json"
    path.write_text(json.dumps(json.loads(SHIPPED_LEARNED.read_text()) | {field: value}))
    with pytest.raises(InputError, match=r"model\.json: "):
        resolve_model(path)
