"""The kernel against an enumeration of all structures of short sequences."""

import math
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from oracle import Oracle

import rnastructure_markov as rm
from rnastructure_markov.folding import summation
from rnastructure_markov.folding.task import Rules, Task
from rnastructure_markov.probing import terms as rows
from rnastructure_markov.probing.models import resolve_model

SEEDS = range(60)
VARIANTS = ["first-order", "dropend", "combined", "stacks-only"]


def random_problem(seed):
    """A sequence, a profile and options. Strong terms make every kind of loop worth having."""
    rng = np.random.default_rng(seed)
    length = int(rng.integers(17, 25))
    sequence = "".join(rng.choice(list("ACGUN"), length, p=[0.2, 0.26, 0.29, 0.22, 0.03]))
    offsets = rng.normal(0, 0.8, (rows.ROWS, length)) * (seed % 2)
    offsets[rows.PAIRED] -= rng.uniform(0, 2)
    offsets[rows.MULTILOOP] -= rng.uniform(0, 3)
    offsets[rows.HAIRPIN.start + 2 : rows.HAIRPIN.start + 4] -= rng.uniform(0, 8)
    model = replace(
        resolve_model("markov"),
        variant=VARIANTS[seed % 4],
        loops=["in", "pu"][seed // 4 % 2],
        scale=rng.uniform(0.3, 1.5),
        tetraloop=rm.TetraloopTerm() if seed % 3 else None,
    )
    options = {
        "model": model,
        "offsets": rows.EnergyTerms(offsets),
        "isolated": seed % 5 == 0,
        "celsius": 37.0 if seed % 4 else float(rng.uniform(0, 99)),
        "max_distance": int(rng.integers(10, 22)) if seed % 7 == 0 else None,
        "max_loop": int(rng.integers(0, 9)) if seed % 6 == 1 else 30,
        "constraints": random_constraints(sequence, rng) if seed % 3 == 0 else rm.Constraints(),
    }
    profile = np.where(rng.random(length) < 0.1, np.nan, rng.exponential(0.3, length))
    return sequence, profile, options


def random_constraints(sequence, rng):
    pairs = sorted(Oracle(sequence, None).allowed_pairs(rm.Constraints(), isolated=True))
    uracils = [k for k, letter in enumerate(sequence) if letter == "U"]

    def some(items, chance):
        return [items[rng.integers(len(items))]] if items and rng.random() < chance else []

    positions = range(len(sequence))
    return rm.Constraints(
        some(positions, 0.6),
        some(positions, 0.6),
        some(pairs, 0.4),
        some(pairs, 0.9) + some(pairs, 0.9),
        some(uracils, 0.3),
    )


@cache
def enumerated(seed, rules):
    sequence, profile, options = random_problem(seed)
    terms = Task.prepare(sequence, profile, rules, **(options | {"constraints": None})).terms
    oracle = Oracle(sequence, terms, ensemble=rules == Rules.ENSEMBLE, celsius=options["celsius"])
    limits = {key: options[key] for key in ("constraints", "max_distance", "isolated", "max_loop")}
    return oracle, oracle.structures(**limits)


def probabilities_of(seed):
    oracle, energies = enumerated(seed, Rules.ENSEMBLE)
    total = oracle.combine(energies.values())
    return total, {pairs: math.exp((total - e) / oracle.rt) for pairs, e in energies.items()}


def test_the_random_problems_reach_multiloops_and_dead_ends():
    kinds, unsatisfiable = Counter(), 0
    for seed in SEEDS:
        sequence, profile, options = random_problem(seed)
        if not enumerated(seed, Rules.FOLDING)[1]:
            unsatisfiable += 1
            continue
        structure = rm.fold(sequence, profile, **options).structure
        kinds.update({loop.kind for loop in rm.energy_by_loop(sequence, structure)})
    assert min(kinds[kind] for kind in ("multiloop", "internal", "bulge", "stack")) >= 8
    assert unsatisfiable >= 1


@pytest.mark.parametrize("seed", SEEDS)
def test_minimum_and_the_energy_of_each_structure(seed, instruction_set):
    sequence, profile, options = random_problem(seed)
    _, energies = enumerated(seed, Rules.FOLDING)
    if not energies:
        with pytest.raises(rm.ConstraintError):
            rm.fold(sequence, profile, **options)
        return
    found = rm.fold(sequence, profile, **options)
    assert found.energy == pytest.approx(min(energies.values()), abs=1e-3)
    assert found.energy == pytest.approx(energies[tuple(found.pairs)], abs=1e-7)
    task = Task.prepare(sequence, profile, **options)
    for pairs in sorted(energies, key=energies.get)[:200]:
        structure = rm.Structure.from_pairs(len(sequence), pairs)
        assert task.energy(structure) == pytest.approx(energies[pairs], abs=1e-7)


@pytest.mark.parametrize("log_space", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_partition_function_and_pair_probabilities(seed, log_space, instruction_set, monkeypatch):
    sequence, profile, options = random_problem(seed)
    total, structures = probabilities_of(seed)
    if not structures:
        with pytest.raises(rm.ConstraintError):
            rm.partition(sequence, profile, **options)
        return
    shifts = None if log_space else np.random.default_rng(seed).normal(0, 1, len(sequence))
    monkeypatch.setattr(summation, "_attempts", lambda task: [shifts])
    expected = np.zeros((len(sequence), len(sequence)))
    for pairs, probability in structures.items():
        for pair in pairs:
            expected[pair] += probability
    ensemble = rm.partition(sequence, profile, **options)
    assert ensemble.energy == pytest.approx(total, abs=1e-7)
    np.testing.assert_allclose(ensemble.probabilities.toarray(), expected, rtol=1e-8, atol=1e-200)


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_samples_come_with_their_probabilities(seed):
    sequence, profile, options = random_problem(seed)
    _, structures = probabilities_of(seed)
    if not structures:
        return
    draws = 2000
    samples = rm.partition(sequence, profile, **options).sample(draws, seed)
    counts = Counter(tuple(sample.pairs) for sample in samples)
    assert counts.keys() <= structures.keys()
    for pairs, probability in structures.items():
        spread = math.sqrt(draws * probability * max(0, 1 - probability))
        assert abs(counts[pairs] - draws * probability) <= 4.5 * spread + 2


@pytest.mark.parametrize("seed", SEEDS)
def test_the_best_structure_through_each_pair(seed, instruction_set):
    sequence, profile, options = random_problem(seed)
    _, energies = enumerated(seed, Rules.FOLDING)
    if not energies:
        return
    best = {}
    for pairs in sorted(energies, key=energies.get, reverse=True):
        best |= dict.fromkeys(pairs, energies[pairs])
    task = Task.prepare(sequence, profile, **options)
    tables = task.kernel.BestByPair(task.problem, 1, None)
    starts, ends, excess = (array.tolist() for array in tables.pairs_within(1e3))
    assert set(zip(starts, ends, strict=True)) == best.keys()
    for i, j, above in zip(starts, ends, excess, strict=True):
        assert tables.minimum() + above == pytest.approx(best[i, j], abs=1e-3)
        pairs = tuple(rm.Structure(tables.best_with(i, j)).pairs)
        assert (i, j) in pairs
        assert energies[pairs] == pytest.approx(best[i, j], abs=1e-3)


@pytest.mark.parametrize("gamma", [0.3, 1, 4])
@pytest.mark.parametrize("seed", SEEDS[1::6])
def test_no_structure_has_a_higher_expected_accuracy(seed, gamma):
    sequence, profile, options = random_problem(seed)
    ensemble = rm.partition(sequence, profile, **options)
    matrix, unpaired = ensemble.probabilities.toarray(), ensemble.unpaired

    def gain(pairs):
        return sum(2 * gamma * matrix[i, j] - unpaired[i] - unpaired[j] for i, j in pairs)

    assert gain(ensemble.mea(gamma).pairs) >= max(map(gain, probabilities_of(seed)[1])) - 1e-9
