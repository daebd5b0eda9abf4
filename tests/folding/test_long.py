"""Sequences that span several panels and blocks of the kernel, and weights of extreme size."""

from functools import cache

import numpy as np
import pytest
from golden import read_rna
from log_space import LongOracle

import rnastructure_markov as rm
from rnastructure_markov.folding import summation
from rnastructure_markov.folding.parameters import thermal_energy
from rnastructure_markov.folding.task import Rules, Task
from rnastructure_markov.probing import terms as rows

# (length, maximum distance, largest loop), on and around the panels' and blocks' edges
SHAPES = [
    (63, None, 30),
    (64, None, 30),
    (128, 32, 30),
    (127, None, 38),
    (160, 64, 9),
    (190, None, 12),
    (288, 97, 8),
]


def random_problem(length, max_distance, max_loop):
    rng = np.random.default_rng(length)
    sequence = "".join(rng.choice(list("ACGUN"), length, p=[0.24, 0.25, 0.25, 0.25, 0.01]))
    offsets = rng.normal(0, 0.4, (rows.ROWS, length))
    offsets[rows.MULTILOOP] -= 0.1
    return sequence, {
        "offsets": rows.EnergyTerms(offsets),
        "max_distance": max_distance,
        "max_loop": max_loop,
    }


def plain_energy(sequence, profile, rules, **options):
    task = Task.prepare(sequence, profile, rules, **options)
    ensemble = rules == Rules.ENSEMBLE
    oracle = LongOracle(sequence, task.terms, ensemble=ensemble, celsius=task.settings.celsius)
    return oracle.total(task.span, options.get("max_loop", 30 if ensemble else 28))


@cache
def expected(shape, rules):
    sequence, options = random_problem(*shape)
    return plain_energy(sequence, None, rules, **options)


@pytest.mark.parametrize("shape", SHAPES)
def test_energies_agree_with_a_plain_recursion(shape, instruction_set):
    sequence, options = random_problem(*shape)
    minimum, ensemble = rm.fold(sequence, **options), rm.partition(sequence, **options)
    assert minimum.energy == pytest.approx(expected(shape, Rules.FOLDING), abs=1e-3)
    assert ensemble.energy == pytest.approx(expected(shape, Rules.ENSEMBLE), abs=1e-7)


@pytest.mark.parametrize("shape", [*SHAPES, (420, None, 30), (700, 130, 30)])
def test_the_outside_pass_agrees_with_forcing_each_pair(shape, instruction_set):
    sequence, options = random_problem(*shape)
    ensemble, task = rm.partition(sequence, **options), Task.prepare(sequence, None, **options)
    tables = task.kernel.BestByPair(task.problem, 1, None)
    starts, ends, excess = tables.pairs_within(1e3)
    np.testing.assert_array_equal([starts, ends], ensemble.pairs[:2])
    rt = 0.001987213 * 310.15
    for k in np.random.default_rng(0).choice(len(starts), 25):
        pair = (int(starts[k]), int(ends[k]))
        forced = options | {"constraints": rm.Constraints(pairs=[pair])}
        energy = summation.sum_ensemble(Task.prepare(sequence, None, Rules.ENSEMBLE, **forced))
        share = np.exp((ensemble.energy - energy.suffix_energies[0]) / rt)
        assert ensemble.pairs[2][k] == pytest.approx(share, rel=1e-6)
        best = rm.fold(sequence, **forced).energy
        assert tables.minimum() + excess[k] == pytest.approx(best, abs=0.02)
        traced = rm.Structure(tables.best_with(*pair))
        assert rm.evaluate(sequence, traced, **forced) == pytest.approx(best, abs=0.02)


def test_samples_of_a_longer_rna_follow_its_pair_probabilities():
    sequence, options = random_problem(200, 150, 30)
    ensemble, draws = rm.partition(sequence, **options), 3000
    counts = np.zeros((200, 200))
    for sample in ensemble.sample(draws, seed=1):
        counts[tuple(np.transpose(sample.pairs))] += 1
    probabilities = ensemble.probabilities.toarray()
    spread = np.sqrt(draws * probabilities * (1 - probabilities))
    assert (abs(counts - draws * probabilities) <= 4.5 * spread + 3).all()
    assert ensemble.sample(5, seed=1) == ensemble.sample(5, seed=1) != ensemble.sample(5, seed=2)


@pytest.mark.parametrize("max_distance", [None, 200])
def test_threads_and_instruction_sets_change_nothing(max_distance, instruction_set, monkeypatch):
    # Without probing data, energies are whole tenths and ties are common.
    sequence, _ = random_problem(700, None, 30)
    found = [rm.fold(sequence, max_distance=max_distance, threads=count) for count in (1, 2, 5)]
    one, many = (rm.partition(sequence, max_distance=max_distance, threads=k) for k in (1, 5))
    np.testing.assert_array_equal(one.pairs[2], many.pairs[2])
    monkeypatch.setenv("RNAMARKOV_INSTRUCTION_SET", "baseline")
    assert found == [rm.fold(sequence, max_distance=max_distance, threads=1)] * 3


def assert_sound(sequence, profile=None, **options):
    options = {"model": "markov"} | options
    ensemble = rm.partition(sequence, profile, **options)
    matrix = ensemble.probabilities
    assert np.isfinite(matrix.data).all()
    assert (matrix.sum(axis=0) + matrix.sum(axis=1)).max() <= 1 + 1e-9
    plain = plain_energy(sequence, profile, Rules.ENSEMBLE, **options)
    assert ensemble.energy == pytest.approx(plain, abs=1e-6)
    return ensemble


def test_weights_past_the_range_of_a_double():
    # exp(730 / RT) is about 1e514, and the G-C hairpin is stable only as a whole.
    sequence = "G" * 60 + "AAAA" + "C" * 60
    ensemble = assert_sound(sequence, np.zeros(len(sequence)), intercept=-2.5, max_loop=4)
    assert ensemble.energy < -700
    assert ensemble.probabilities[30, 93] > 0.5


@pytest.mark.parametrize("shift", [-6.0, 6.0])
def test_shifts_that_lose_the_range_are_noticed(shift, monkeypatch):
    sequence, options = random_problem(*SHAPES[5])
    right = rm.partition(sequence, **options)
    monkeypatch.setattr(summation, "_attempts", lambda _: [np.full(len(sequence), shift), None])
    found = rm.partition(sequence, **options)
    assert found.energy == pytest.approx(right.energy, abs=1e-7)
    np.testing.assert_allclose(found.pairs[2], right.pairs[2], rtol=1e-8)


@pytest.mark.parametrize("length", [150, 700, 1000])
@pytest.mark.parametrize("kind", ["real", "reactive", "unreactive"])
def test_the_first_shifts_keep_usual_profiles_in_range(shared, kind, length, monkeypatch):
    sequence, real = (part[-length:] for part in read_rna(shared / "data/long", "ecoli_23S"))
    simulated = np.random.default_rng(length).gamma(0.8, 0.6 if kind == "reactive" else 0.1, length)
    attempts, tried = summation._attempts, []

    def counted(task):
        for shifts in attempts(task):
            tried.append(shifts)
            yield shifts

    monkeypatch.setattr(summation, "_attempts", counted)
    for model in ("markov", "learned"):
        tried.clear()
        rm.partition(sequence, real if kind == "real" else simulated, model=model)
        assert len(tried) == 1, model


@pytest.mark.parametrize("max_distance", [None, 450])
def test_forbidden_pairs_in_a_repeat(max_distance, instruction_set):
    # Like positions share their sums in chunks of rows, unless a constraint sets one apart.
    sequence, rng = "GGCAUCU" * 90, np.random.default_rng(0)
    starts, ends, free = rm.partition(sequence, max_distance=max_distance).pairs
    banned = rng.choice(len(free), 300, replace=False)
    forbidden = list(zip(starts[banned].tolist(), ends[banned].tolist(), strict=True))

    def ensemble(*more):
        constraints = rm.Constraints(forbidden=[*forbidden, *more])
        return rm.partition(sequence, max_distance=max_distance, constraints=constraints)

    whole = ensemble()
    starts, ends, probabilities = whole.pairs
    distant = np.flatnonzero(ends - starts > 400)
    for pair in (probabilities.argmax(), distant[probabilities[distant].argmax()]):
        without = ensemble((int(starts[pair]), int(ends[pair])))
        lost = -np.expm1((whole.energy - without.energy) / thermal_energy(37))
        assert probabilities[pair] == pytest.approx(lost, abs=1e-7)
        assert lost > 1e-4


def test_a_genome_whose_partition_function_is_far_out_of_range():
    # Unknown nucleotides keep the copies apart, so the whole is a product of equal parts.
    unit, copies = "GGGCGCAAGCCC" + "N" * 30, 1500
    one = rm.partition("N" + unit, max_distance=20)
    whole = rm.partition("N" + unit * copies, max_distance=20)
    assert whole.energy == pytest.approx(copies * one.energy, rel=1e-8)
    np.testing.assert_allclose(whole.pairs[2], np.tile(one.pairs[2], copies), rtol=1e-7)


@pytest.mark.slow
@pytest.mark.parametrize(
    "sequence",
    ["GC" * 1500, "A" * 3000, "GC" * 750 + "A" * 1500, "G" * 700 + "C" * 700],
    ids=["GC repeats", "all A", "half of each", "one long hairpin"],
)
def test_hard_sequences(sequence):
    assert_sound(sequence)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reactivity", "celsius"), [(0.0, 37), (50.0, 37), (None, 4), (None, 95)], ids=str
)
def test_hard_conditions(shared, reactivity, celsius):
    sequence, profile = (part[:1000] for part in read_rna(shared / "data/long", "ecoli_23S"))
    assert_sound(sequence, profile if reactivity is None else [reactivity] * 1000, celsius=celsius)
