import json

import numpy as np
import pytest
from reference_sets import simulated_rna

import rnastructure_markov as rm
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.folding.summation import _loop_terms_are_moderate
from rnastructure_markov.folding.task import Task
from rnastructure_markov.probing.linear import SHIPPED_LINEAR, LearnedModel
from rnastructure_markov.probing.linear_features import length_factor, tracks_of, trust
from rnastructure_markov.probing.models import resolve_model, save_model
from rnastructure_markov.probing.terms import MULTILOOP

MARKS = "....((((((((....((((((.......))))))......(((((((......)))))))...))))))))...." * 2
RNA = simulated_rna(np.random.default_rng(1), MARKS, "rna", "family")
IS_G_OR_U = np.array([letter in "GU" for letter in RNA.sequence])
CLEAN = np.array([1.0 if mark == "." else 0.1 for mark in MARKS])


def terms(values, reagent="shape", sequence=RNA.sequence):
    return Task.prepare(sequence, values, model="learned-1", reagent=reagent).terms


@pytest.mark.parametrize("reagent", ["shape", "dms"])
@pytest.mark.parametrize("factor", [1e-300, 0.3, 3, 1e300])
def test_the_scale_drops_out(reagent, factor):
    expected = terms(RNA.reactivities, reagent)
    assert terms(factor * RNA.reactivities, reagent) == pytest.approx(expected, abs=1e-9)


def test_dms_has_its_own_weights_and_ignores_g_and_u():
    values = RNA.reactivities
    without = np.where(IS_G_OR_U, np.nan, values)
    assert np.array_equal(terms(values, "dms"), terms(without, "dms"))
    assert not np.allclose(terms(without, "dms"), terms(without, "shape"))


def test_a_model_object_follows_the_reagent_of_each_call():
    for_dms = resolve_model("learned-1", "dms")
    energies = [rm.fold(RNA.sequence, CLEAN, model=m).energy for m in (for_dms, "learned-1")]
    assert energies[0] == energies[1]


@pytest.mark.parametrize("reagent", ["shape", "dms"])
def test_a_profile_favours_the_structure_that_it_came_from(reagent):
    def energy(values):
        return rm.evaluate(RNA.sequence, MARKS, values, model="learned-1", reagent=reagent)

    assert energy(CLEAN) < energy(np.ones(len(MARKS))) - 10
    assert energy(1.1 - CLEAN) > energy(np.ones(len(MARKS))) + 10
    assert rm.evaluate(RNA.sequence, "." * len(MARKS), CLEAN, model="learned-1") == 0


def test_no_data_is_no_profile():
    plain = rm.fold(RNA.sequence).energy
    assert rm.fold(RNA.sequence, [None] * len(MARKS), model="learned-1").energy == plain
    only_g_and_u = np.where(IS_G_OR_U, 1, np.nan)
    assert rm.fold(RNA.sequence, only_g_and_u, model="learned-1", reagent="dms").energy == plain


def test_profiles_without_contrast_are_alike():
    flat = terms(np.zeros(len(MARKS)))
    assert np.array_equal(terms(np.full(len(MARKS), 0.7)), flat)
    assert np.array_equal(terms(-CLEAN), flat)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("reagent", ["shape", "dms"])
def test_odd_profiles_give_modest_energies(reagent):
    generator = np.random.default_rng(0)
    choices = [0, 0, 1, -1, 1e-320, 1e300, 1 + 2e-16, np.nan]
    for length in [*range(1, 40), 300, 1200]:
        sequence = "".join(generator.choice(list("ACGUN"), length))
        shares = generator.dirichlet([0.2] * len(choices))
        values = generator.choice(choices, length, p=shares)
        assert np.abs(terms(values, reagent, sequence)).max() < 10


def test_one_reactive_nucleotide_among_zeros_is_no_hard_constraint():
    values = np.zeros(2000)
    values[1000:1002] = 1
    assert np.abs(terms(values, sequence="ACGU" * 500)).max() < 10


def test_loop_terms_allow_the_fast_partition_function():
    sequence = "".join(np.random.default_rng(0).choice(list("ACGU"), 1500))
    values = np.random.default_rng(0).exponential(1, 500).repeat(3)
    assert np.abs(terms(values, sequence=sequence)[MULTILOOP:]).max() == pytest.approx(2.5)
    assert _loop_terms_are_moderate(Task.prepare(sequence, values, model="learned-1"))


def test_noise_is_not_trusted():
    sequence, values = RNA.sequence * 10, np.tile(CLEAN, 10)
    assert trust(sequence, tracks_of(sequence, values)) == 1
    assert trust(sequence, tracks_of(sequence, np.random.default_rng(0).permutation(values))) < 0.25


def test_length_factor():
    assert [length_factor(n) for n in (1, 100, 1000, 30_000)] == [1, 1, 2, 2]


def test_the_energy_is_the_sum_that_the_file_describes():
    model = LearnedModel(
        {
            "sequence": {"paired": {"G": 1.0}, "hairpin first": {"C[-1]*A": 0.25}},
            "shape": {"hairpin of 4": {"measured[+1]": 0.5}, "stacked": {"measured": 0.01}},
        }
    )
    sequence, structure = "GGCAAAAGCC", "(((....)))"
    added = rm.evaluate(sequence, structure, np.ones(10), model=model)
    assert added - rm.evaluate(sequence, structure) == pytest.approx(3 + 0.25 + 0.5 + 0.08)
    with pytest.raises(InputError, match="takes SHAPE data, not DMS"):
        rm.fold(sequence, np.ones(10), model=model, reagent="dms")


def test_the_file_is_written_as_it_was_read(tmp_path):
    save_model(resolve_model(SHIPPED_LINEAR), tmp_path / "copy.json")
    assert (tmp_path / "copy.json").read_text() == SHIPPED_LINEAR.read_text()


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("shape: pared", {}, "unknown field 'shape: pared'"),
        ("shape: paired", {"levle": 1}, "unknown feature 'levle'"),
        ("shape: paired", {"level[+10]": 1}, "unknown feature"),
        ("shape: paired", {"level": float("nan")}, "must be finite"),
        ("shape: paired", {"level": None}, "damaged"),
        ("shape: paired", 3, "damaged"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, field, value, message):
    path = tmp_path / "model.json"
    path.write_text(json.dumps(json.loads(SHIPPED_LINEAR.read_text()) | {field: value}))
    with pytest.raises(InputError, match=rf"model\.json: .*{message}"):
        resolve_model(path)
