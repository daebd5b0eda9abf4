import numpy as np
import pytest
from reference_sets import rna_of, simulated_dataset

from rnastructure_markov.analysis.transitions import (
    permutation_tests,
    transition_probabilities,
    transitions_by_position,
)
from rnastructure_markov.datasets.records import Dataset

# Under PU, the two exterior nucleotides are too short an arm to count.
HAIRPIN = Dataset([rna_of("(((......)))..", [0, 0, 0, 1, 1, 1, 0, np.nan, 1, 0, 1, 0, 1, 1])])


def test_estimates_and_counts():
    rows = transition_probabilities(HAIRPIN, [0.5]).set_index(["scheme", "group"])
    assert rows.loc["pu", "Unpaired"].tolist() == pytest.approx(
        [0.5, 4 / 5, np.nan, 2 / 3, 5, 0, 3], nan_ok=True
    )
    assert rows.loc["pu", "Paired"].tolist() == pytest.approx([0.5, 1 / 6, 1 / 3, 0, 6, 3, 1])


def test_positions_count_from_either_end():
    rows = transitions_by_position(HAIRPIN, 0.5).query("scheme == 'pu' and group == 'hairpin'")
    after_high = rows.set_index("position")["p_high_after_high"].dropna()
    assert after_high.to_dict() == {1: 1, 2: 1, 3: 0, -5: 1, -4: 1, -3: 0}


def p_value(profiles, seed=0):
    marks = "(((" + "." * 12 + ")))"
    rnas = [rna_of(marks, [0] * 3 + list(p) + [0] * 3, str(k)) for k, p in enumerate(profiles)]
    tests = permutation_tests(Dataset(rnas), permutations=99, seed=seed)
    return tests.query("scheme == 'pu' and group == 'hairpin'")["p_value"].item()


def test_runs_are_significant_and_differences_between_motifs_are_not():
    assert p_value([[0] * 6 + [1] * 6] * 10) == 0.01
    assert p_value([[0] * 12, [1] * 12] * 5) == 1


def test_independent_states_give_even_p_values():
    generator = np.random.default_rng(0)
    p_values = [p_value(generator.integers(0, 2, (8, 12)), seed) for seed in range(30)]
    assert 0.35 < np.mean(p_values) < 0.65


def test_a_seed_repeats():
    first, again, other = (
        permutation_tests(simulated_dataset(), permutations=20, seed=seed) for seed in (1, 1, 2)
    )
    assert first.equals(again)
    assert not first.equals(other)
