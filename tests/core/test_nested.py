from itertools import combinations

from rnastructure_markov.core.structure import Structure


def all_pairings(positions):
    if not positions:
        yield []
        return
    first, *others = positions
    yield from all_pairings(others)
    for partner in others:
        for rest in all_pairings([k for k in others if k != partner]):
            yield [(first, partner), *rest]


def test_every_pairing_of_eight_is_judged_and_written_rightly():
    for pairs in all_pairings(list(range(8))):
        structure = Structure.from_pairs(8, pairs)
        crossing = any(i < k < j < m for (i, j), (k, m) in combinations(pairs, 2))
        assert structure.is_nested != crossing
        assert Structure.from_dot_bracket(structure.dot_bracket) == structure


def test_a_stretch_loses_the_pairs_that_leave_it():
    structure = Structure.from_dot_bracket("((.(..)[.)).]")
    assert structure.within(1, 10).dot_bracket == "(.(..)..)"
    assert structure.within(0, 7).dot_bracket == "...(..)"
