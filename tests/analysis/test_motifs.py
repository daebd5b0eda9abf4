from itertools import pairwise

import numpy as np
import pytest
from reference_sets import random_structure

from rnastructure_markov.analysis.motifs import loop_labels, parse_motifs
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.structure import Structure

#          0         1         2         3
#          0123456789012345678901234567890123
EXAMPLE = ".(((..((.((...))))((..(...).)).)))"


def motifs(scheme):
    parsed = parse_motifs(Structure.from_dot_bracket(EXAMPLE), scheme)
    return [(motif.type, [(arm[0], arm[-1]) for arm in motif.arms]) for motif in parsed]


def test_motifs_under_pu():
    assert motifs("pu") == [
        ("stem", [(1, 3), (31, 33)]),
        ("stem", [(6, 7), (16, 17)]),
        ("stem", [(9, 10), (14, 15)]),
        ("stem", [(18, 19), (28, 29)]),
        ("stem", [(22, 22), (26, 26)]),
        ("exterior", [(0, 0)]),
        ("multiloop", [(4, 5), (30, 30)]),
        ("bulge", [(8, 8)]),
        ("hairpin", [(11, 13)]),
        ("internal", [(20, 21), (27, 27)]),
        ("hairpin", [(23, 25)]),
    ]


def test_helix_ends_go_to_the_loops_under_in():
    assert motifs("in") == [
        ("stem", [(2, 2), (32, 32)]),
        ("exterior", [(0, 1), (33, 33)]),
        ("multiloop", [(3, 6), (17, 18), (29, 31)]),
        ("bulge", [(7, 9), (15, 16)]),
        ("hairpin", [(10, 14)]),
        ("internal", [(19, 22), (26, 28)]),
        ("hairpin", [(22, 26)]),
    ]


@pytest.mark.parametrize("scheme", ["in", "pu"])
def test_arms_cover_every_nucleotide_with_its_label_and_no_link_twice(scheme):
    generator = np.random.default_rng(0)
    for length in range(1, 120):
        structure = Structure.from_dot_bracket(random_structure(generator, length))
        arms = [(m.type != "stem", arm) for m in parse_motifs(structure, scheme) for arm in m.arms]
        labelled = {(k, in_loop) for in_loop, arm in arms for k in arm}
        assert labelled == set(enumerate(loop_labels(structure, scheme).tolist()))
        links = [link for _, arm in arms for link in pairwise(arm)]
        assert len(links) == len(set(links))


def test_pseudoknots_are_refused():
    with pytest.raises(InputError, match="without pseudoknots"):
        parse_motifs(Structure.from_dot_bracket("(.[.).]"))
