from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from compat_programs import call, refusal, structures, succeed

import rnastructure_markov as rm
from rnastructure_markov.compat.programs import PROGRAMS
from rnastructure_markov.formats.dp import read_dp

TWO = ">first\nGGGGAAAACCCC\n((((....))))\n>second\n.(((....))).\n"


@pytest.fixture
def ensemble(rna):
    """The library's ensemble for x.pfs, whose input files are gone."""
    Path("x.con").write_text("DS: 30 -1\nSS: 3 4 -1\nForbids: 1 119 -1 -1\n")
    succeed("partition x.fa x.pfs -sh x.shape -c x.con -t 300 -md 110 -l 12 -i", "markov")
    for name in ("x.fa", "x.shape", "x.con"):
        Path(name).unlink()
    constraints = rm.Constraints(paired=[29], unpaired=[2, 3], forbidden=[(0, 118)])
    return rm.partition(
        *rna,
        model="markov",
        constraints=constraints,
        celsius=26.85,
        max_distance=110,
        max_loop=12,
        isolated=True,
    )


def pairings(path):
    return [entry.structure for entry in structures(path)]


@pytest.mark.parametrize("name", PROGRAMS)
def test_help_version_and_no_arguments(name):
    assert succeed(f"{name} -H").startswith(f"USAGE: {name} <")
    assert "This is not RNAstructure. It is rnastructure-markov" in succeed(f"{name} --version")
    assert call(name).status == 1
    assert "--DNA isn't supported" in refusal(f"{name} --dna")


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (";\nmy rna\nGGGGA AAACC\nCC1\n", "my rna"),
        ("; a comment\r\n\r\nmy rna\r\nGGGGAAAACCCC\r\n1\r\n", "my rna"),
        (";\n>my rna\nGGGGAAAACCCC1\n", ">my rna"),
        (">my rna 1\nGGGGAA\nAACCCC\n", "my rna 1"),
        ("; a comment\n>chr1\nGGGGAAAACCCC\n", "chr1"),
        (">\nGGGGAAAACCCC\n", ""),
        ("GGGGAAAACCCC", "input"),
    ],
)
def test_sequence_files(text, title):
    Path("input.txt").write_bytes(text.encode())
    expected = f">ENERGY = -5.4  {title}\nGGGGAAAACCCC\n((((....))))\n"
    assert succeed("Fold input.txt - -k -mfe") == expected


def test_lower_case_is_unpaired_and_a_zero_energy_is_left_out():
    Path("x.fa").write_text(">x\nggggAAAACCCC\n>y\nGGGGAAAACCCC\n")
    outcome = call("Fold x.fa - --name z")
    assert outcome.out.startswith("   12  z\n    1 g       0    2    0    1\n")
    assert "holds 2 sequences" in outcome.err
    assert succeed("EnsembleEnergy x.fa --sequence -s") == "Ensemble energy for x.fa: 0 kcal/mol\n"


def test_programs_after_partition_keep_its_options(ensemble):
    succeed("MaxExpect x.pfs x.ct -g 3")
    assert pairings("x.ct")[0] == ensemble.mea(3).pairing
    succeed("ProbKnot x.pfs x.ct -m 1 -i 2")
    assert pairings("x.ct") == [ensemble.probknot(1, 2).pairing]
    succeed("stochastic x.pfs x.ct -e 30 -s 7")
    assert pairings("x.ct") == [sample.pairing for sample in ensemble.sample(30, 7)]
    assert f": {ensemble.energy:g} kcal/mol" in succeed("EnsembleEnergy x.pfs").split("\n")[3]
    assert "needs --sequence" in refusal("EnsembleEnergy x.pfs -t 300")


def test_thresholds(ensemble):
    def above(level):
        return sorted(zip(*(ensemble.probabilities > level).nonzero(), strict=True))

    succeed("ProbablePair x.pfs x.ct")
    levels = (0.99, 0.97, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5)
    assert [each.pairs for each in pairings("x.ct")] == list(map(above, levels))
    assert structures("x.ct")[1].name.startswith(">=97% probable pairs ")
    succeed("ProbablePair x.pfs x.ct -t 0.75")
    assert [each.pairs for each in pairings("x.ct")] == [above(0.75)]
    succeed("ProbKnot x.pfs x.ct -t 0.75 -m 1")
    assert (
        set(above(0.75))
        <= set(pairings("x.ct")[0].pairs)
        <= set(above(0.7499)) | {pair for pair in pairings("x.ct")[0].pairs if 29 in pair}
    )
    assert "from 0.5 to 1" in refusal("ProbablePair x.pfs x.ct -t 0.3")


def test_a_threshold_leaves_no_pair_that_must_form_without_a_partner():
    Path("x.fa").write_text("GGGGGGAAAACCCAAAACCC")
    Path("x.con").write_text("DS: 1 -1\n")
    succeed("partition x.fa x.pfs -c x.con")
    succeed("ProbKnot x.pfs x.ct -t 1")
    assert pairings("x.ct")[0].partners[0] > 0


def test_probabilities_as_text_and_matrix(ensemble):
    expected = ensemble.probabilities.toarray()
    succeed("ProbabilityPlot x.pfs x.matrix --matrix")
    assert np.loadtxt("x.matrix") == pytest.approx(expected + expected.T, rel=1e-5)
    succeed("ProbabilityPlot x.matrix x.dp --matrix -t")
    succeed("ProbabilityPlot x.dp some.dp --log10 -t -min 0.5 -max 2")
    whole, some = read_dp("x.dp"), read_dp("some.dp")
    assert whole.probabilities == pytest.approx(expected[expected > 0], rel=1e-3)
    assert len(some.i) == np.count_nonzero((expected >= 0.01) & (expected <= 10**-0.5)) > 0
    assert "x.dp, line" in refusal("ProbabilityPlot x.dp out --matrix -t")


def test_pictures(ensemble):
    succeed("ProbabilityPlot x.pfs x.svg --svg --desc '<b> $a & b$'")
    picture = ElementTree.parse("x.svg")
    assert "<b> $a & b$" in picture.getroot().itertext()
    dots = [use for use in picture.iterfind(".//{*}use") if "stroke" not in use.get("style", "")]
    assert len(dots) == np.count_nonzero(ensemble.pairs[2] >= 0.01)
    succeed("ProbabilityPlot x.pfs x.ps -e 3")
    assert Path("x.ps").read_text().startswith("%!PS")


def test_samples_follow_the_saved_probabilities(ensemble):
    succeed("stochastic x.pfs x.ct -e 400")
    counts = Counter(pair for sample in pairings("x.ct") for pair in sample.pairs)
    assert max(abs(n / 400 - ensemble.probabilities[pair]) for pair, n in counts.items()) < 0.1


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[:-9], "damaged or incomplete"),
        (lambda data: data[:40], "damaged or incomplete"),
        (lambda data: data.replace(b'"celsius": 26', b'"celsius": 36'), "damaged or incomplete"),
        (lambda data: data.replace(b"pfs 1 ", b"pfs 2 "), "format version 2"),
        (lambda data: b"\x09\x00\x4c\x00\x00\x00" * 50, "RNAstructure's own .pfs"),
        (lambda data: b">x\nGGGAAACCC\n", "not a .pfs file"),
        (lambda data: b"", "not a .pfs file"),
    ],
)
def test_unusable_pfs_files(ensemble, damage, cause):
    Path("x.pfs").write_bytes(damage(Path("x.pfs").read_bytes()))
    assert cause in refusal("MaxExpect x.pfs x.ct")
    assert cause in refusal("ProbabilityPlot x.pfs x.dp -t")


def test_bracket_layouts():
    Path("x.dbn").write_text(TWO)
    succeed("dot2ct x.dbn x.ct")
    assert succeed("ct2dot x.ct ALL -") == TWO
    assert succeed("ct2dot x.ct 2 -") == ">second\nGGGGAAAACCCC\n.(((....))).\n"
    assert succeed("ct2dot x.ct -1 - -f 1") == TWO.replace(">second\n", "")
    assert succeed("ct2dot x.ct all - -f full").count("GGGGAAAACCCC") == 2
    assert succeed("ct2dot x.ct all - -f side").endswith("))))\tfirst\n.(((....))).\tsecond\n")
    assert "from 1 to 2" in refusal("ct2dot x.ct 3 -")
    Path("x.dbn").write_text(TWO.replace(".(((", "(((("))
    assert "x.dbn, line 5" in refusal("dot2ct x.dbn x.ct")


def test_efn2_simple_is_the_folding_energy(rna):
    succeed("Fold x.fa x.ct -sh x.shape")
    printed = succeed("efn2 x.ct x.txt -s -p -q -sh x.shape")
    assert printed == Path("x.txt").read_text()
    assert [float(line.split()[-1]) for line in printed.splitlines()] == [
        entry.energy for entry in structures("x.ct")
    ]


def test_pseudoknots():
    Path("x.dbn").write_text(">k\nGGGGAAUAUAUACCCCAAUAUAU\n((((..[[[[[.))))..]]]]]\n")
    assert "structure 1: pairs cross" in refusal("efn2 x.dbn -")
    assert succeed("RemovePseudoknots x.dbn - -k").endswith("\n((((........)))).......\n")
    assert succeed("RemovePseudoknots x.dbn - -k -m").endswith("\n......(((((.......)))))\n")


def test_scorer_scores_every_prediction():
    Path("two.dbn").write_text(TWO)
    Path("one.dbn").write_text(TWO.partition(">second")[0])
    assert succeed("scorer two.dbn one.dbn -").endswith(
        "Score of Predicted Structure 2:\n"
        "Sensitivity: 3 / 4 = 75.00%\nPPV:         3 / 3 = 100.00%\n\n"
    )
    assert "one structure" in refusal("scorer one.dbn two.dbn -")
