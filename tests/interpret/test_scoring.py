import numpy as np
import pytest
from reference_sets import random_structure

from rnastructure_markov.core.structure import Structure
from rnastructure_markov.formats.ct import read_ct
from rnastructure_markov.interpret.scoring import Score, score


def test_counts_equal_those_of_rnastructures_scorer(shared):
    predicted, accepted = (
        next(read_ct(shared / f"rnastructure/cases/testFile_{name}.ct")).structure
        for name in ("knotted", "CircleCompare_accepted")
    )
    assert score(predicted, accepted) == Score(141, 103, 129, 103)
    assert score(predicted, accepted, flexible=True) == Score(141, 108, 129, 107)


def test_flexible_counts_equal_a_plain_search():
    def near(pairs, others):
        return sum(any(abs(i - p) + abs(j - q) <= 1 for p, q in others) for i, j in pairs)

    generator = np.random.default_rng(0)
    for _ in range(300):
        a, b = (Structure.from_dot_bracket(random_structure(generator, 14)) for _ in range(2))
        expected = Score(len(b.pairs), near(b.pairs, a.pairs), len(a.pairs), near(a.pairs, b.pairs))
        assert score(a, b, flexible=True) == expected


@pytest.mark.parametrize(
    ("predicted", "reference", "f1"),
    [
        (".......", ".......", 1),
        (".......", "((...))", 0),
        ("((...))", ".......", 0),
        ("(.....)", "((...))", 2 / 3),
        ("(....).", ".(....)", 0),
    ],
)
def test_f1(predicted, reference, f1):
    assert score(predicted, reference).f1 == pytest.approx(f1)
