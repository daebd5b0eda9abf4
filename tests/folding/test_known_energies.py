"""Expected energies in kcal/mol, for made-up sequences, that need no reference data.

Those written as sums are worked out from the tables in turner2004.txt. The others were recorded
from this implementation in a state that matched RNAstructure's outputs in test_golden.py, so they
guard against change and are no independent evidence.
"""

import math

import numpy as np
import pytest

import rnastructure_markov as rm

pytestmark = pytest.mark.usefixtures("instruction_set")


def letters(structure):
    """GC pairs, and A for every unpaired nucleotide."""
    return structure.translate(str.maketrans("().", "GCA"))


def reactivities(length):
    """A fixed pattern of low and high values, with some missing."""
    values = (np.arange(length) * 7 % 11) ** 3 / 600
    values[5::13] = np.nan
    return values


def multiloop(*arms):
    return "(((" + HAIRPIN.join("." * arm for arm in arms) + ")))"


HAIRPIN = "(((....)))"
HELIX = 2 * -3.3  # two stacks of GC on GC
STEM_LOOP = HELIX + 5.6 - 1.1  # a loop of four, and its AA mismatch
# Initiation, three helices, and a 3' dangle on each, which no mismatch of two As betters.
THREE_WAY = HELIX + 2 * STEM_LOOP + 9.3 - 3 * 0.6 - 1.1 - 2 * 1.7


@pytest.mark.parametrize(
    ("structure", "expected"),
    [
        (HAIRPIN, STEM_LOOP),
        (HAIRPIN + ".", STEM_LOOP - 1.7),  # 3' dangle
        ("." + HAIRPIN, STEM_LOOP - 0.2),  # 5' dangle
        (HAIRPIN + HAIRPIN, 2 * STEM_LOOP - 2.4),  # coaxial stack
        ("(((...)))", HELIX + 5.4),  # a loop of three has no mismatch
        ("(((" + "." * 40 + ")))", HELIX + 7.7 + 0.3 - 1.1),  # 1.079 ln(40/30) = 0.31
        (f"(((.{HAIRPIN})))", HELIX + 3.8 - 3.3 + STEM_LOOP),  # the stack spans a single bulge
        (f"(((...{HAIRPIN})))", HELIX + 3.2 + STEM_LOOP),
        (f"(((...{HAIRPIN}.....)))", HELIX + 2.3 + 2 * 0.6 + STEM_LOOP),  # size and asymmetry
        (multiloop(4, 4, 4), THREE_WAY),
    ],
)
def test_loops_from_the_tables(structure, expected):
    assert rm.evaluate(letters(structure), structure) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("arms", "extra"),
    [
        ((4, 4, 4), 0.4),  # 1.1 ln(12/8) = 0.446
        ((10, 10, 10), 1.5),  # 1.1 ln(30/8) = 1.454
        ((3, 4, 9), 0.8 + 2 * 0.9),  # 1.1 ln(16/8) = 0.76, and the most that asymmetry can cost
    ],
)
def test_efn2_of_roomy_multiloops_from_the_tables(arms, extra):
    structure = multiloop(*arms)
    assert rm.efn2(letters(structure), structure) == pytest.approx(THREE_WAY + extra)


def test_heat_from_the_tables():
    # At 90 °C, T/310.15 is 1.1709, and ΔG = ΔH - 1.1709 (ΔH - ΔG37), with the product rounded.
    stack, mismatch, loop_of_30 = -13.4 + 11.8, -5.2 + 4.8, 5.0 + 3.2
    extrapolation = 2.9  # 1.1709 × 1.079 ln(300/30) = 2.91
    structure = "(((" + "." * 300 + ")))"
    assert rm.evaluate(letters(structure), structure, celsius=90) == pytest.approx(
        2 * stack + mismatch + loop_of_30 + extrapolation
    )


def test_deigan_terms_from_the_formula():
    term = 0.6  # 1.8 ln(1 + 1) - 0.6 = 0.65, cut to tenths
    energy = rm.evaluate(letters(HAIRPIN), HAIRPIN, np.ones(10), model="deigan")
    assert energy == pytest.approx(STEM_LOOP + 2 * 4 * term)


def test_an_ensemble_from_the_tables():
    # The pairs are 1-7 and 2-6; 1-6 and 2-7 would be isolated. Each choice of dangles is a state.
    rt = 0.001987213 * 310.15
    inner_alone = [5.4 + stacking for stacking in (0, 0, -0.8, -1.0)]  # G 5', C 3', or both
    outer_alone = 5.7 - 1.5  # a loop of five with a GC mismatch
    states = [0, -3.3 + 5.4, outer_alone, *inner_alone]
    expected = -rt * math.log(sum(math.exp(-energy / rt) for energy in states))
    assert rm.partition("GGAAACC").energy == pytest.approx(expected, abs=1e-7)


# The sequence and structure; `evaluate` at 37 °C, at 10 °C and with Markov terms; `efn2` at 60 °C.
LOOPS = {
    "special tetraloop": ("GGACUUCGGUCC", "((((....))))", (-4.2, -8.5, -5.41033, -0.7)),
    "special triloop": ("GGCAACGCC", "(((...)))", (0.1, -0.3, -0.72778, 0.4)),
    "hairpin of C": ("GAGCCCCCCCUC", "(((......)))", (3.6, 3.7, 1.81788, 3.8)),
    "hairpin closed by GU after GG": ("CGGGAUAAUCCG", "((((....))))", (-3.6, -7.0, -4.81033, -0.8)),
    "AU and GU helix ends": (
        "CAUGGAAACCGUGUCGAAACGAU",
        ".((((...))))((((...))))",
        (-1.5, -6.3, -0.66002, 2.4),
    ),
    "bulge in a run of C": ("GACCCUGAAACAGGUC", "(((.(((...))))))", (-4.4, -8.1, -4.12532, -1.5)),
    "long bulge": ("GCAUUCUUGCUGAAACAGCUGC", "(((.....((((...)))))))", (-3.2, -7.1, -4.39092, 0.3)),
    "1x1": ("GCAGGCUGAAACAGCGUGC", "(((.((((...)))).)))", (-9.1, -14.6, -7.39956, -4.3)),
    "1x2": ("GCGAGCUGAAACAGCAGUGC", "(((.((((...))))..)))", (-4.9, -9.1, -3.98662, -1.3)),
    "2x2": ("GCUGAGCUGAAACAGCGAAGC", "(((..((((...))))..)))", (-7.7, -13.2, -6.7348, -3.0)),
    "2x3": ("GCCGAGCUGAAACAGCUGAGGC", "(((..((((...))))...)))", (-7.4, -13.4, -5.85075, -2.3)),
    "1x5": ("GCUCGCUGAAACAGCAUCAAGGC", "(((.((((...)))).....)))", (-2.6, -6.9, -3.00178, 0.5)),
    "4x6": (
        "GCAGAUAGCUGAAACAGCGCUUAAUGC",
        "(((....((((...))))......)))",
        (-5.3, -10.5, -4.0303, -0.8),
    ),
    "strained multiloop": (
        "GACGCUGAAACAGCGCUGAAACAGCGUC",
        "(((((((...))))((((...)))))))",
        (-3.9, -10.4, -4.73348, 3.0),
    ),
    "stacks across mismatches": (
        "GACGGCUGAAACAGCUAGCUGAAACAGCCGUC",
        "(((.((((...))))..((((...)))).)))",
        (-6.7, -13.9, -5.87084, -0.4),
    ),
    "four-way multiloop, 13 unpaired": (
        "GAUACGCUGAAACAGCUGCUGAAACAGCAAUCAGCUGAAACAGCCUAAGAUC",
        "(((..((((...)))).((((...)))).....((((...)))).....)))",
        (-8.8, -19.1, -5.86574, 0.6),
    ),
}


@pytest.mark.parametrize("name", LOOPS)
def test_recorded_loops(name):
    sequence, structure, expected = LOOPS[name]
    energies = (
        rm.evaluate(sequence, structure),
        rm.evaluate(sequence, structure, celsius=10),
        rm.evaluate(sequence, structure, reactivities(len(sequence)), model="markov"),
        rm.efn2(sequence, structure, celsius=60),
    )
    assert energies == pytest.approx(expected, abs=1e-5)


RANDOM = (
    "CGGAACCUGGGGACAUAUAGCCUAAUGAUUACACGAGAAUCCGCCAGUUGCCGGAACGUGAUCGACCUAGAGACCGACACCUCUAUCAGU"
    "ACUCAAAGUUGACUUGAGCGCUUACUCUGGGACCGGAUCACUGGUUUCGUUGCCGGAGUUUUGUCACCUGGGAGGCACCGAACGUGUCAC"
    "CAGCACUACCACAUGGACGUACUUAGUCGGUGGCGCCCCAAGCAUCUGCUUCAGUGUCGCCCCCUAACUGAUUUCGCAUUAUACAAAGCA"
)


@pytest.mark.parametrize(
    ("length", "model", "celsius", "minimum", "ensemble"),
    [
        (40, None, 37, -2.7, -3.72334),
        (40, "markov", 37, -4.71752, -5.80652),
        (90, None, 0, -37.4, -38.64032),
        (90, None, 37, -16.5, -19.19218),
        (90, "deigan", 25, -23.4, -26.75986),
        (90, "markov", 50, -12.92872, -16.83477),
        (270, None, 37, -73.4, -80.59955),
        (270, None, 70, -20.3, -34.69231),
        (270, "deigan", 37, -83.3, -94.03163),
        (270, "markov", 37, -85.31437, -95.73077),
        (270, "markov", 15, -124.12669, -132.60032),
    ],
)
def test_recorded_folds(length, model, celsius, minimum, ensemble):
    data = RANDOM[:length], reactivities(length) if model else None
    assert rm.fold(*data, model=model, celsius=celsius).energy == pytest.approx(minimum, abs=1e-5)
    energy = rm.partition(*data, model=model, celsius=celsius).energy
    assert energy == pytest.approx(ensemble, abs=1e-5)
