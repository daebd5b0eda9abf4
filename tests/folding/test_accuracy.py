import numpy as np
import pytest

import rnastructure_markov as rm
from rnastructure_markov.folding.accuracy import most_accurate
from rnastructure_markov.folding.decoding import probknot
from rnastructure_markov.folding.nesting import heaviest_nested


def score(ensemble, structure, gamma):
    paired = sum(2 * gamma * ensemble.probabilities[pair] for pair in structure.pairs)
    return paired + ensemble.unpaired[structure.partners < 0].sum()


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("window", [0, 2])
def test_each_alternative_is_the_best_with_one_of_its_pairs(seed, window):
    sequence = "".join(np.random.default_rng(seed).choice(list("ACGU"), 70))
    ensemble, gamma = rm.partition(sequence), 4
    starts, ends, probabilities = ensemble.pairs
    gains = 2 * gamma * probabilities - ensemble.unpaired[starts] - ensemble.unpaired[ends]
    # Without clusters: force each pair in turn, by a weight that nothing outweighs.
    best_with = {}
    for k in np.flatnonzero(gains > 0):
        forced = heaviest_nested(70, starts, ends, gains + 1e4 * (np.arange(len(gains)) == k))
        best_with[starts[k], ends[k]] = score(ensemble, forced, gamma)

    found = most_accurate(ensemble, gamma=gamma, window=window, percent=100)
    assert found[0][0] == ensemble.mea(gamma).pairing
    assert (np.diff([value for _, value in found]) < 1e-9).all()
    seen = set()
    for structure, value in found:
        assert structure.is_nested
        assert value == pytest.approx(score(ensemble, structure, gamma))
        fresh = set(structure.pairs) - seen
        assert len(fresh) > window
        assert any(value == pytest.approx(best_with[pair]) for pair in fresh)
        seen |= fresh
    if window == 0:
        assert seen == set(best_with)
        assert most_accurate(ensemble, gamma=gamma, window=0, percent=100, count=2) == found[:2]
        near = [entry for entry in found if entry[1] >= 0.95 * found[0][1]]
        assert most_accurate(ensemble, gamma=gamma, window=0, percent=5) == near


def test_alternatives_keep_constraints():
    sequence = "".join(np.random.default_rng(1).choice(list("ACGU"), 70))
    ensemble = rm.partition(sequence, constraints=rm.Constraints(paired=[5, 30]))
    found = most_accurate(ensemble, gamma=4, window=0, percent=100)
    assert len(found) > 1
    assert all((structure.partners[[5, 30]] >= 0).all() for structure, _ in found)


def test_a_probknot_helix_continues_across_a_nucleotide_that_pairs_elsewhere():
    starts, ends = np.array([[0, 1, 2, 3], [20, 19, 10, 18]], np.int32)
    found = probknot((starts, ends, np.full(4, 0.9)), 3, 1, np.zeros(21, bool))
    assert found.pairs == [(0, 20), (1, 19), (3, 18)]
