from pathlib import Path

import numpy as np
import pytest
from command_line import rnamarkov
from compat_programs import call, refusal, structures, succeed

import rnastructure_markov as rm
from rnastructure_markov.formats.pfs import read_pfs
from rnastructure_markov.probing.models import adjust_model, resolve_model

HAIRPIN = "GGGGAAAACCCC"
IN, PU = "t/MarkovScore_whole/score_1ord", "t/MarkovScore_PorU_whole/score_1ord"


def ensemble_energy(flags, installed_model="deigan"):
    succeed(f"partition x.fa x.pfs {flags}", installed_model)
    return read_pfs("x.pfs").energy


def hairpin_energy(flags, **files):
    Path("h.dbn").write_text(f">h\n{HAIRPIN}\n((((....))))\n")
    for name, text in files.items():
        Path(name).write_text(text)
    energy = float(succeed(f"efn2 h.dbn - {flags}").split()[-1])
    return round(energy - rm.evaluate(HAIRPIN, "((((....))))"), 6)


@pytest.mark.parametrize(
    ("flags", "installed", "options"),
    [
        ("-sh x.shape", "deigan", {"model": "deigan"}),
        ("-sh x.shape", "markov", {"model": "markov"}),
        ("-sh x.shape --model deigan", "markov", {"model": "deigan"}),
        ("-sh x.shape --markov", "deigan", {"model": "markov"}),
        ("-sh x.shape --markov", "dropend", {"model": "dropend"}),
        ("-SH x.shape -Model combined", "deigan", {"model": "combined"}),
        ("--shape x.shape -sm 2.6 -si -0.8", "markov", {"slope": 2.6, "intercept": -0.8}),
        ("--DMS x.shape", "markov", {"reagent": "dms", "model": "learned-1"}),
        ("-sh x.shape", "learned", {"model": "learned-1"}),
        ("-sh x.shape --model Learned", "deigan", {"model": "learned-1"}),
        ("-T 298.15 -md 40 -i", "markov", {"model": "none", "celsius": 25, "max_distance": 40,
                                           "isolated": True}),
    ],
)  # fmt: skip
def test_flags_give_the_library_s_results(rna, flags, installed, options):
    succeed(f"Fold x.fa x.ct -mfe {flags}", installed)
    (found,), expected = structures("x.ct"), rm.fold(*rna, **options)
    assert (found.structure, found.energy) == (expected.pairing, round(expected.energy, 1))
    assert ensemble_energy(flags, installed) == pytest.approx(rm.partition(*rna, **options).energy)


@pytest.mark.parametrize("program", ["Fold", "partition"])
def test_a_network_model_is_refused(rna, program):
    rm.save_model("learned", "network.json")
    assert "rnamarkov fold" in refusal(f"{program} x.fa out -sh x.shape --model network.json")
    assert rnamarkov("compat", "install", "programs", "--model", "network.json").status == 2


@pytest.mark.parametrize(
    ("flags", "name", "settings"),
    [
        ("--mc-matrix-a {IN}er_thd30.csv", "markov", {}),
        ("--mc-matrix-b {IN}dropend_thd30.csv", "dropend", {}),
        ("--mc-matrix-a {IN}er_thd30.csv --mc-matrix-b {IN}dropend_thd30.csv "
         "--mc-pu-matrix-a {PU}er_thd30.csv --mc-pu-matrix-b {PU}dropend_thd30.csv",
         "combined", {}),
        ("--mc-pu-matrix-a {PU}er_thd30.csv --mc-scale 0.2", "markov",
         {"loops": "pu", "scale": 0.2}),
        ("--mc-threshold 0.3 --mc-variant stacks-only", "stacks-only", {}),
        ("--mc-matrix-a {IN}er_thd30.csv --mc-states t/states/x.states", "markov", {}),
    ],
)  # fmt: skip
def test_exported_tables_and_states(rna, flags, name, settings):
    Path("x.fa").write_text(f">x\n{rna[0]}\n")
    exported = rnamarkov("export", "x.fa", "--shape", "x.shape", "--threshold", 0.3, "-o", "t")
    assert exported.status == 0
    model = adjust_model(resolve_model(name), threshold=0.3, **settings)
    found = ensemble_energy("-sh x.shape " + flags.format(IN=IN, PU=PU))
    assert found == pytest.approx(rm.partition(*rna, model=model).energy)


def test_given_tables_and_states_are_the_ones_used():
    Path("h.fa").write_text(HAIRPIN)
    tables = {"zero.csv": "0,0\n0,0\n", "pu.csv": "0,0\n0,10\n", "s": "1 1\n2 1\n3 0\n4 -999\n"}
    flags = "--mc-matrix-a zero.csv --mc-pu-matrix-a pu.csv --mc-states s --mc-scale 1"
    assert hairpin_energy(flags, **tables) == 6.2  # one High-High link in a stack: 10 RT


def test_repeated_positions_add_up():
    # 1.8·ln 2 - 0.6 = 0.648, and position 2 is in two stacks.
    assert hairpin_energy("-sh s", s="2 1.0\n") == 1.2
    assert hairpin_energy("-sh s", s="2 1.0\n12 0.0\n2 1.0\n2 1.0\n2 -999\n") == 3.2  # 2·1.9 - 0.6


@pytest.mark.parametrize("flags", ["--DMS x.shape", "-sh x.shape --markov -sm 0 -si 0"])
def test_only_deigan_s_term_is_paid_again(rna, flags):
    once = ensemble_energy(flags)
    Path("x.shape").write_text(2 * Path("x.shape").read_text())
    assert ensemble_energy(flags) == pytest.approx(once)


def test_offsets_and_unpaired_terms():
    assert hairpin_energy("-dso d", d="1 -1.27\n2 0.5\n6 9\n") == -0.2
    assert hairpin_energy("-dso d -sh s", d="1 0.06\n", s="1 1.0\n") == 0.7
    assert hairpin_energy("-sso u", u="1 -5\n5 -1.27\n8 0.3\n") == -0.9
    assert hairpin_energy("-sh s -usm -1 -usi 0.2", s="5 1.0\n6 0.0\n7 -999\n") == -0.2


def test_ensembles_keep_offsets_unrounded(rna):
    Path("u").write_text("".join(f"{k} 0.013\n" for k in range(1, len(rna[0]) + 1)))
    terms = rm.probing.terms.EnergyTerms.unpaired(np.full(len(rna[0]), 0.013))
    assert ensemble_energy("-sso u") == pytest.approx(rm.partition(rna[0], offsets=terms).energy)


def test_an_empty_profile_is_no_data():
    assert hairpin_energy("-sh s --markov", s="") == 0
    assert "s is empty" in call("efn2 h.dbn - -sh s").err


def test_a_profile_on_another_scale_is_named(rna):
    Path("x.shape").write_text("".join(f"{k} {50 + k}\n" for k in range(1, 100)))
    assert "too high" in call("Fold x.fa x.ct -sh x.shape").err
    assert call("Fold x.fa x.ct -sh x.shape --warnings off").err == ""


@pytest.mark.parametrize("program", ["Fold", "partition"])
@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--DNA", "--DNA isn't supported"),
        ("-d", "--DNA"),
        ("-a dna", "-a 'dna': expected rna"),
        ("--disablecoax", "--disablecoax isn't supported"),
        ("-dmsnt x.shape", "--DMSNT isn't supported"),
        ("-X x.shape", "--experimentalPairBonus"),
        ("--nonsense", "no flag --nonsense"),
        ("-t 37", "give 310.15"),
        ("-t nan", "a number"),
        ("-md 1.5", "a whole number from 1 up"),
        ("-sh", "-sh needs a value"),
        ("extra", "incorrect number of required parameters"),
        ("-sh absent.shape", "absent.shape"),
        ("-sh long.shape", "long.shape, line 2: position 900"),
        ("-sh x.shape --DMS x.shape", "can't be combined"),
        ("--DMS x.shape --markov", "not DMS"),
        ("--markov", "needs data"),
        ("-sh x.shape --model deigan --mc-scale 1", "needs a Markov model"),
        ("--mc-matrix-a a_thd10.csv --mc-matrix-b b_thd20.csv -sh x.shape", "different thresholds"),
        ("-c mod.con", "Mod:"),
        ("-c array.con", "Microarray"),
    ],
)
def test_refusals_name_the_cause_and_keep_the_old_output(rna, program, flags, cause):
    Path("long.shape").write_text("1 0.5\n900 0.5\n")
    Path("mod.con").write_text("DS: -1\nSS: -1\nMod: 4 -1\n")
    Path("array.con").write_text("SS: 4 -1\nMicroarray Constraints:\n1\n1 10 3\n")
    Path("out").write_text("old")
    assert cause in refusal(f"{program} x.fa out {flags}")
    assert Path("out").read_text() == "old"
