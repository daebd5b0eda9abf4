"""What the folding functions accept, and how they refuse the rest."""

import _thread
import pickle
import threading

import numpy as np
import pytest

import rnastructure_markov as rm
from rnastructure_markov.folding import memory, native, resources

HAIRPIN = "GGGGAAAACCCC"
FUNCTIONS = [rm.fold, rm.partition, rm.suboptimal]


def random_rna(length, seed=0):
    return "".join(np.random.default_rng(seed).choice(list("ACGU"), length))


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize(
    ("sequence", "options", "message"),
    [
        ("", {}, "empty"),
        ("ACGU-ACGU", {}, "'-' at position 5"),
        (HAIRPIN, {"reactivities": [0.1] * 11}, "11 reactivities for 12"),
        (HAIRPIN, {"reactivities": [0.1] * 11 + [np.inf]}, "position 12 is infinite"),
        (HAIRPIN, {"reactivities": [0.1] * 12, "slope": 1e9}, "check the slope"),
        (HAIRPIN, {"slope": np.nan}, "slope must be a finite number"),
        (HAIRPIN, {"celsius": 310.15}, "if that is kelvin, give 37"),
        (HAIRPIN, {"max_distance": 0}, "max_distance"),
        (HAIRPIN, {"max_loop": 501}, "max_loop"),
        (HAIRPIN, {"threads": 1.5}, "threads"),
        (HAIRPIN, {"constraints": "(((....)))"}, "Constraints object"),
    ],
)
def test_bad_arguments(function, sequence, options, message):
    with pytest.raises(rm.InputError, match=message):
        function(sequence, **options)


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"unpaired": [12]}, "position 13, but the sequence has 12"),
        ({"unpaired": [1], "paired": [1]}, "position 2 must be both"),
        ({"pairs": [(0, 5)]}, "GA pair 1-6"),
        ({"pairs": [(0, 11), (0, 10)]}, "pairs with both"),
        ({"pairs": [(0, 9), (1, 10)]}, "crosses"),
        ({"pairs": [(0, 11)], "forbidden": [(11, 0)]}, "both forced and forbidden"),
        ({"paired": [5]}, "no nucleotide can pair with this A"),
        ({"wobble": [0]}, "must be a U"),
        ({"paired": [0, 1, 2, 3], "unpaired": [8]}, "no structure satisfies"),
    ],
)
def test_constraints_that_nothing_satisfies(function, fields, message):
    with pytest.raises(rm.ConstraintError, match=message):
        function(HAIRPIN, constraints=rm.Constraints(**fields))


@pytest.mark.parametrize("method", ["mfe", "mea", "centroid", "probknot"])
@pytest.mark.parametrize("seed", range(6))
def test_every_method_honours_constraints(method, seed):
    sequence = random_rna(80, seed)
    loose = np.flatnonzero(rm.fold(sequence).pairing.partners < 0)
    tight = np.flatnonzero(rm.fold(sequence).pairing.partners >= 0)
    constraints = rm.Constraints(unpaired=tight[:2].tolist(), paired=loose[5::9].tolist())
    found = rm.fold(sequence, method=method, constraints=constraints)
    energy = rm.evaluate(sequence, found.structure, constraints=constraints, pseudoknots=True)
    assert energy == found.energy


@pytest.mark.parametrize("length", range(1, 9))
def test_sequences_too_short_to_fold(length):
    sequence = "GCAUGCAU"[:length]
    assert rm.fold(sequence, [0.5] * length).structure == "." * length
    assert rm.suboptimal(sequence)[0].energy == 0
    ensemble = rm.partition(sequence, max_distance=4)
    assert (ensemble.energy, ensemble.probabilities.nnz) == (0, 0)
    assert ensemble.mea().structure == ensemble.sample(1)[0].structure == "." * length


def test_case_and_dna_letters_matter_only_on_request():
    expected = rm.fold("GGGAUUAAAAAAUCCC")
    assert rm.fold("gggattaaaaaatccc").structure == expected.structure != "." * 16
    assert rm.fold("gggAUUAAAAAAUCCC", lowercase_unpaired=True).structure.startswith("...")


def test_evaluate_takes_what_folding_would_not_try():
    loop = 40
    sequence = "GGG" + "A" * loop + "GGGAAAACCC" + "CCC"
    structure = "(((" + "." * loop + "(((....)))" + ")))"
    bulge = next(x for x in rm.energy_by_loop(sequence, structure) if x.kind == "bulge")
    assert bulge.total == 6.4  # 6.1 for a bulge of 30, and 1.079·ln(40/30) cut to tenths
    assert rm.evaluate("AAGAAAACAA", "..(....)..") == 2.8  # hairpin 5.6 - 1.1, 3' dangle -1.7


@pytest.mark.parametrize(
    ("structure", "message"),
    [
        ("((((....)))", "11 positions|never closed"),
        ("(....)......", "GA pair 1-6"),
        ("(.[......).]", "needs --pseudoknots"),
    ],
)
def test_evaluate_refuses_by_position(structure, message):
    with pytest.raises(rm.InputError, match=message):
        rm.evaluate(HAIRPIN, structure)


def test_loops_add_up_to_the_energy():
    sequence, profile = random_rna(200), np.random.default_rng(0).exponential(0.4, 200)
    found = rm.fold(sequence, profile, model="markov")
    loops = rm.energy_by_loop(sequence, found.structure, profile, model="markov")
    for part, model in (("thermodynamic", "none"), ("thermodynamic deigan", "deigan")):
        total = sum(loop.parts[name] for loop in loops for name in part.split())
        assert total == pytest.approx(rm.evaluate(sequence, found.structure, profile, model=model))
    assert sum(loop.total for loop in loops) == pytest.approx(found.energy)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_length_that_wont_fit_is_refused(function, monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 10**9)
    with pytest.raises(rm.TooLargeError, match=r"1\.0 GB is available.*--max-distance 600"):
        function(random_rna(30_000))


@pytest.mark.parametrize("threads", [1, 3])
def test_ctrl_c_stops_the_kernel(threads):
    fractions = []

    def press_once(fraction):
        if not fractions:
            threading.Timer(0.02, _thread.interrupt_main).start()
        fractions.append(fraction)

    with pytest.raises(KeyboardInterrupt):
        rm.fold(random_rna(9000), threads=threads, progress=press_once)
    assert fractions == sorted(fractions)
    assert fractions[-1] < 0.5


def test_an_instruction_set_that_the_machine_lacks(monkeypatch):
    monkeypatch.setenv(native.OVERRIDE, "vax")
    with pytest.raises(rm.InputError, match="runs only baseline"):
        rm.fold(HAIRPIN)


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        (
            "0::/job/step\n",
            {"job/memory.max": "3000", "job/step/memory.max": "max", "job/cpu.max": "50000 100000"}
            | {"job/memory.stat": "anon 1000\nfile 1500\n"},
        ),
        (
            "4:memory:/job\n3:cpu,cpuacct:/job\n",
            {"memory/job/memory.limit_in_bytes": "3000", "memory/job/memory.stat": "total_rss 1000"}
            | {"cpu,cpuacct/cpu.cfs_quota_us": "100000", "cpu,cpuacct/cpu.cfs_period_us": "100000"},
        ),
    ],
)
def test_cgroup_limits(membership, files, tmp_path, monkeypatch):
    for name, text in {"membership": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(resources, "_CGROUPS", tmp_path)
    monkeypatch.setattr(resources, "_MEMBERSHIPS", tmp_path / "membership")
    monkeypatch.setattr(resources, "_cpu_quota", resources._cpu_quota.__wrapped__)
    assert (resources.available_memory(), resources.available_cores()) == (2000, 1)


def test_an_ensemble_can_go_to_another_process_after_it_was_used():
    ensemble = rm.partition("GGGAAAUCCCAGCUUCGGCU", [0.3] * 20)
    expected = ensemble.mea(), ensemble.sample(5)
    copy = pickle.loads(pickle.dumps(ensemble))
    assert (copy.mea(), copy.sample(5)) == expected
