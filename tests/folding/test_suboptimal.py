"""Suboptimal lists and pseudoknot removal against RNAstructure's, as far as ties allow."""

import itertools

import numpy as np
import pytest
from golden import deigan_options, read_cases

import rnastructure_markov as rm
from rnastructure_markov.folding.nesting import nested_by_energy, nested_by_pairs
from rnastructure_markov.folding.suboptimal import UsedPairs, default_window
from rnastructure_markov.formats.ct import read_ct
from rnastructure_markov.probing.terms import EnergyTerms


def test_lists_are_rnastructures(shared, instruction_set):
    for case in read_cases(shared, "suboptimal.jsonl"):
        options, expected = deigan_options(case), [s["energy"] for s in case["structures"]]
        found = [p.energy for p in rm.suboptimal(case["sequence"], **options)]
        assert found[0] == expected[0]
        if found != expected:
            assert expected in lists_with_other_ties(case["sequence"], options)


def lists_with_other_ties(sequence, options):
    """The lists that come of the same rules when tiny random terms break the ties."""
    for seed in range(200):
        noise = np.random.default_rng(seed).uniform(-2e-4, 2e-4, len(sequence))
        offsets = EnergyTerms.unpaired(noise)
        yield [round(p.energy, 1) for p in rm.suboptimal(sequence, offsets=offsets, **options)]


@pytest.mark.parametrize(
    ("length", "window"), [(50, 2), (51, 3), (120, 3), (121, 5), (800, 11), (1200, 15), (1201, 20)]
)
def test_default_window(length, window):
    assert default_window(length) == window


@pytest.mark.parametrize("seed", range(5))
def test_the_rules_hold_for_any_list(seed):
    rng = np.random.default_rng(seed)
    sequence, profile = "".join(rng.choice(list("ACGU"), 250)), rng.exponential(0.3, 250)
    options = {"model": "markov", "max_distance": 120}
    listed = rm.suboptimal(sequence, profile, count=8, percent=15, window=2, **options)
    best = rm.fold(sequence, profile, **options).energy
    assert len(listed) == 8
    assert listed[0].energy == pytest.approx(best, abs=1e-3)
    assert listed[-1].energy <= 0.85 * best + 1e-3
    for earlier, later in itertools.combinations(listed, 2):
        gaps = abs(np.array(later.pairs)[:, None] - np.array(earlier.pairs)).max(axis=2)
        assert (gaps.min(axis=1) > 2).sum() > 2


def test_removal_by_energy_matches_the_nested_weeks_references(shared):
    for path in sorted((shared / "data/weeks").glob("*.ct")):
        (record,), (nested,) = read_ct(path), read_ct(path.parent / "nested" / path.name)
        found = nested_by_energy(record.sequence, record.structure)
        assert set(found.pairs) <= set(record.structure.pairs)
        assert rm.evaluate(record.sequence, found) == rm.evaluate(record.sequence, nested.structure)


@pytest.mark.parametrize("seed", range(20))
def test_removal_by_pairs_keeps_the_most(seed):
    pairs = np.random.default_rng(seed).permutation(24)[:18].reshape(-1, 2).tolist()
    kept = nested_by_pairs(structure := rm.Structure.from_pairs(24, pairs))
    assert kept.is_nested
    assert set(kept.pairs) <= set(structure.pairs)
    larger = itertools.combinations(pairs, len(kept.pairs) + 1)
    assert not any(rm.Structure.from_pairs(24, subset).is_nested for subset in larger)


@pytest.mark.parametrize(("span", "window"), [(40, 0), (40, 3), (8, 1), (8, 9), (12, 40)])
def test_used_pairs_are_those_within_the_window(span, window):
    generator, length = np.random.default_rng(span + window), 40
    possible = [(i, j) for i in range(length) for j in range(i + 1, min(length, i + span))]
    used, near = UsedPairs(length, span, window), set()
    for pick in generator.integers(len(possible), size=12).repeat(2):
        i, j = possible[pick]
        assert used.add(rm.Structure.from_pairs(length, [(i, j)])) == ((i, j) not in near)
        near |= {(k, m) for k, m in possible if max(abs(k - i), abs(m - j)) <= window}
        assert set(used.unused_among(*np.array(possible).T)) == set(possible) - near
