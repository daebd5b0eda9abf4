"""The energy of structures whose pairs cross."""

import itertools
import math

import numpy as np
import pytest
from oracle import Oracle
from reference_sets import random_structure

import rnastructure_markov as rm
from rnastructure_markov.folding.pseudoknots.energy import CrossingScorer
from rnastructure_markov.folding.pseudoknots.layers import Layers, main_layer
from rnastructure_markov.folding.task import Task
from rnastructure_markov.probing import terms as rows

FREE = rm.KnotPenalty()
#           0         10        20        30
SEQUENCE = "GGCGCAAGUGGAGCGCCAAAAACCACA"
H_TYPE = "(((((..[[[[.))))).....]]]]."


def letters_for(structure, rng, alphabet="ACGU"):
    letters = list(rng.choice(list(alphabet), len(structure)))
    for i, j in structure.pairs:
        letters[i], letters[j] = rng.choice(["GC", "CG", "AU", "UA", "GU", "UG"])
    return "".join(letters)


def tangle(rng, length, helices):
    """Short helices placed at random, some with bulges."""
    pairs, used = [], set()
    for _ in range(helices):
        i, j = sorted(rng.integers(length, size=2).tolist())
        for _ in range(rng.integers(1, 6)):
            if j - i >= 4 and not {i, j} & used:
                pairs.append((i, j))
                used |= {i, j}
            i, j = i + 1 + (rng.random() < 0.15), j - 1 - (rng.random() < 0.15)
    return rm.Structure.from_pairs(length, pairs)


def random_terms(rng, length):
    return rows.EnergyTerms(rng.normal(0, 1, (rows.ROWS, length)))


def features(marks, sequence=None):
    """Those of the only crossing helix; with the default letters, [ ] is the weaker."""
    sequence = sequence or marks.translate(str.maketrans("()[].", "GCAUA"))
    scored = CrossingScorer(Task.prepare(sequence, None))(rm.Structure.from_dot_bracket(marks))
    (row,) = scored.features
    return rm.KnotPenalty(*row)


def test_an_h_type_knot_adds_up_by_hand():
    main = rm.evaluate(SEQUENCE, H_TYPE.replace("[", ".").replace("]", "."))
    stacks = -2.2 - 2.1 - 3.3  # GU/AC, UG/CA, GG/CC
    assert rm.evaluate(SEQUENCE, H_TYPE, pseudoknots=FREE) == pytest.approx(main + stacks)
    penalty = rm.KnotPenalty(helix=7, exterior_strands=-2, log_linkers=1)
    assert rm.evaluate(SEQUENCE, H_TYPE, pseudoknots=penalty) == pytest.approx(
        main + stacks + 7 - 2 + math.log((1 + 8) / 10)
    )


def test_a_crossing_helix_pays_for_its_bulges_and_weak_ends():
    sequence, marks = "GGCGCAAAUGGAGCGCCAAAACACAUA", "(((((..[[[[.)))))....].]]]."
    oracle = Oracle(sequence, np.zeros((rows.ROWS, len(sequence))))
    helix = [(7, 25), (8, 24), (9, 23), (10, 21)]
    expected = oracle.energy([(k, 16 - k) for k in range(5)]) + oracle.end(7, 25)
    expected += sum(oracle.two_pairs(*a, *b) for a, b in itertools.pairwise(helix))
    assert rm.evaluate(sequence, marks, pseudoknots=FREE) == pytest.approx(expected)


def test_crossing_strands_pay_probing_terms_as_pairs_and_not_as_loops():
    terms = random_terms(np.random.default_rng(0), len(SEQUENCE))
    values = terms.values
    expected = values[rows.MULTILOOP, [5, 6, 11]].sum()
    expected += values[rows.EXTERIOR, [17, 18, 19, 20, 21, 26]].sum()
    for first, last in ((0, 4), (7, 10), (12, 16), (22, 25)):
        expected += values[rows.PAIRED, first : last + 1].sum()
        for k in range(first, last):
            expected += values[rows.STACKED, k : k + 2].sum() + values[rows.STACK_LINK, k]
    plain = rm.evaluate(SEQUENCE, H_TYPE, pseudoknots=FREE)
    probed = rm.evaluate(SEQUENCE, H_TYPE, pseudoknots=FREE, offsets=terms)
    assert probed - plain == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(20))
def test_the_rule_gives_nested_structures_the_kernels_energy(seed):
    rng = np.random.default_rng(seed)
    structure = rm.Structure.from_dot_bracket(random_structure(rng, 90))
    task = Task.prepare(letters_for(structure, rng), None, offsets=random_terms(rng, 90))
    by_rule = CrossingScorer(task)(structure).by_loop(rm.KnotPenalty(helix=5))
    assert by_rule == pytest.approx(task.loop_energies(structure))


@pytest.mark.parametrize("seed", range(40))
def test_any_tangle_evaluates_and_its_loops_add_up(seed):
    rng = np.random.default_rng(seed)
    structure = tangle(rng, 60, 12)
    sequence, profile = letters_for(structure, rng), rng.exponential(0.4, 60)
    assert not structure.is_nested
    energy = rm.evaluate(sequence, structure, profile, pseudoknots=True)
    loops = rm.energy_by_loop(sequence, structure, profile, pseudoknots=True)
    assert sum(loop.total for loop in loops) == pytest.approx(energy, abs=1e-5)
    penalties = sum(loop.parts["pseudoknot"] for loop in loops)
    free = rm.evaluate(sequence, structure, profile, pseudoknots=FREE)
    assert penalties == pytest.approx(energy - free, abs=1e-5)
    assert math.isfinite(rm.efn2(sequence, structure, profile, pseudoknots=True))


@pytest.mark.parametrize("seed", range(20))
def test_every_nucleotide_pays_once(seed):
    rng = np.random.default_rng(seed)
    structure = tangle(rng, 60, 12)
    sequence, each = letters_for(structure, rng), rng.normal(0, 1, 60)
    terms = rows.EnergyTerms.unpaired(each)
    terms.values[rows.PAIRED] = each
    plain = rm.evaluate(sequence, structure, pseudoknots=FREE)
    offset = rm.evaluate(sequence, structure, pseudoknots=FREE, offsets=terms)
    assert offset - plain == pytest.approx(each.sum())


@pytest.mark.parametrize("seed", range(15))
def test_the_main_layer_is_the_heaviest_nested_subset(seed):
    rng = np.random.default_rng(seed)
    structure = rm.Structure.from_pairs(30, tangle(rng, 30, 6).pairs[:9])
    sequence = letters_for(structure, rng)

    def weight(pairs):
        weights = {"CG": 4, "AU": 3, "GU": 2}
        return sum(weights["".join(sorted(sequence[i] + sequence[j]))] for i, j in pairs)

    heaviest = max(
        weight(subset)
        for size in range(len(structure.pairs) + 1)
        for subset in itertools.combinations(structure.pairs, size)
        if rm.Structure.from_pairs(30, subset).is_nested
    )
    main = main_layer(Task.prepare(sequence, None).codes, structure)
    assert main.is_nested and weight(main.pairs) == heaviest


def test_features_of_kissing_hairpins():
    marks = "..((((..[[[.))))...((((.]]]..)))).."
    hairpin = rm.energy_by_loop("GGGGAAAAAACCCC", "((((......))))")[-1].total
    other = rm.energy_by_loop("GGGGAUUUAACCCC", "((((......))))")[-1].total
    assert features(marks) == pytest.approx(
        rm.KnotPenalty(
            helix=1,
            host_loop_energy=hairpin + other - 8,
            log_linkers=math.log((1 + 9) / 10),
            log_length=math.log(35 / 100),
        )
    )


@pytest.mark.parametrize(
    ("marks", "feature", "value"),
    [
        ("(((([[[.))))....]]]", "no_major_linker", 1),
        ("((((.[[[))))....]]]", "no_major_linker", 0),
        ("[[[((((.]]]....))))", "no_major_linker", 1),
        ("[[[.((((]]].))))", "no_major_linker", 0),
        ("[[[.((((]]].))))", "exterior_strands", 1),
        ("(((.((((.[[[.))))..(((...)))..]]].)))", "multiloop_strands", 1),
        ("(((.((((.[[[.))))..(((...)))..]]].)))", "exterior_strands", 0),
    ],
)
def test_each_feature(marks, feature, value):
    assert getattr(features(marks), feature) == value


def test_wobble_pairs_are_counted():
    assert features("((((.[[[))))...]]]", "GGGGAGUACCCCAAAUGU").wobble_pairs == 2


def test_a_long_interruption_starts_another_helix():
    marks = "((((((((.[[.[[...[[))))))))...]]]]]]"
    codes = Task.prepare(marks.translate(str.maketrans("()[].", "GCAUA")), None).codes
    layers = Layers(codes, rm.Structure.from_dot_bracket(marks))
    assert [len(helix) for helix in layers.helices] == [4, 2]
    assert layers.largest_internal_loop == 1


@pytest.mark.parametrize("marks", ["((([.(((...)))..))).]", "((((((([.[)))))))..].]"])
def test_unknown_nucleotides_in_a_knot_have_an_energy(marks):
    sequence = marks.replace("(...)", "(AAA)").translate(str.maketrans("()[].", "GCAUN"))
    assert math.isfinite(rm.evaluate(sequence, marks, pseudoknots=True))


def test_crossing_pairs_need_the_option():
    with pytest.raises(rm.InputError, match="8-26 crosses another"):
        rm.evaluate(SEQUENCE, H_TYPE)


def test_a_profile_without_data_gets_the_penalty_of_no_profile():
    empty = rm.evaluate(SEQUENCE, H_TYPE, [None] * len(SEQUENCE), pseudoknots=True)
    assert empty == rm.evaluate(SEQUENCE, H_TYPE, pseudoknots=True)


@pytest.mark.parametrize("bad", [rm.KnotPenalty(helix=math.nan), "no", 2.5])
def test_a_bad_penalty_is_refused(bad):
    with pytest.raises(rm.InputError, match=r"[Pp]enalty"):
        rm.evaluate(SEQUENCE, H_TYPE, pseudoknots=bad)
