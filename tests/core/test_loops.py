import numpy as np

from rnastructure_markov.core.loops import LOOP_KINDS, NO_LOOP, Loops, helices, inside_helices
from rnastructure_markov.core.structure import Structure

#                                     0         1         2         3
#                                     0123456789012345678901234567890123
EXAMPLE = Structure.from_dot_bracket(".(((..((.((...))))((..(...).)).)))")


def test_each_pair_closes_a_loop_of_one_kind():
    kinds = Loops(EXAMPLE).kinds
    assert {k: LOOP_KINDS[kind] for k, kind in enumerate(kinds) if kind != NO_LOOP} == {
        **dict.fromkeys([1, 2, 6, 9, 18], "stack"),
        **{3: "multiloop", 7: "bulge", 10: "hairpin", 19: "internal", 22: "hairpin"},
        34: "exterior",
    }


def test_arms_lie_between_branches():
    loops = Loops(EXAMPLE)
    assert [(arm.start, arm.stop) for arm in loops.arms[3]] == [(4, 6), (18, 18), (30, 31)]
    assert loops.branches(3) == [(6, 17), (18, 29)]
    assert loops.branches(loops.exterior) == [(1, 33)]
    assert np.flatnonzero(loops.loop_of == 3).tolist() == [4, 5, 6, 17, 18, 29, 30]


def test_no_pairs_and_very_deep_ones():
    assert Loops(Structure.from_dot_bracket("")).arms == {0: [range(0)]}
    assert Loops(Structure.from_dot_bracket("...")).loop_of.tolist() == [3, 3, 3]
    deep = Loops(Structure.from_dot_bracket("(" * 300 + "..." + ")" * 300))
    assert deep.loop_of[::-1][:301].tolist() == [603, *range(300)]


def test_helices_may_cross():
    knot = Structure.from_dot_bracket("(((.[[.).))]]")
    assert np.transpose(helices(knot)).tolist() == [[0, 2], [2, 1], [4, 2]]
    assert np.flatnonzero(inside_helices(EXAMPLE)).tolist() == [2, 32]
