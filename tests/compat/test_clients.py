"""arnie itself, and the calls of the clients that aren't on PyPI, with files as they write them."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from compat_programs import shell, structures, succeed

import rnastructure_markov as rm

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
# SuperFold and RNA Framework force the pairs that partition found to be nearly certain.
FORCED = rm.Constraints(unpaired=[40], pairs=[(1, 117)])


def test_arnie(folder):
    done = subprocess.run(
        [sys.executable, SCRIPTS / "clients" / "use_arnie.py", folder],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.endswith("agree with the library\n")


def test_superfold(folder, rna):
    sequence, reactivities = rna
    blocks = " ".join(sequence[k : k + 10] for k in range(0, len(sequence), 10))
    Path("w.seq").write_text(f";\n\nfold_x/x_1_120\n\n{blocks} 1\n")
    Path("w.const").write_text(
        "DS:\n-1\nSS:\n41\n-1\nMod:\n-1\nPairs:\n2 118\n-1 -1\nFMN:\n-1\nForbids:\n-1 -1\n"
        "Microarray Constraints:\n0\n"
    )
    flags = "-sh x.shape -sm 1.8 -si -0.6 -md 600 -C w.const"
    outcome = shell(
        f"partition w.seq w.pfs {flags} && ProbabilityPlot w.pfs w.dp -t && "
        f"Fold w.seq w.ct {flags} -m 100 -w 0",
        folder,
    )
    assert (outcome.status, outcome.err) == (0, "")
    options = {"model": "deigan", "constraints": FORCED}
    expected = rm.suboptimal(sequence, reactivities, count=100, window=0, **options)
    assert [entry.structure for entry in structures("w.ct")] == [p.pairing for p in expected]
    length, _, *rows = Path("w.dp").read_text().splitlines()
    found = {(int(i) - 1, int(j) - 1): 10 ** -float(log) for i, j, log in map(str.split, rows)}
    assert int(length) == len(sequence)
    assert found[1, 117] == pytest.approx(1)
    assert len(found) == rm.partition(sequence, reactivities, **options).probabilities.nnz


def test_rna_framework(folder, rna):
    version = re.search(r"(\d+)\.(\d+)", shell("Fold-smp --version", folder).out)
    assert tuple(map(int, version.groups())) >= (6, 5)
    Path("x.shape").write_text(Path("x.shape").read_text().replace("\t", " "))
    Path("x.constraint").write_text(
        "DS:\n-1\nSS:\n41\n-1\nMod:\n-1\nPairs:\n2 118\n-1 -1\nFMS:\n-1\nForbids:\n-1 -1"
    )
    flags = "-sh 'x.shape' -C 'x.constraint' -si -0.6 -sm 1.8 -md 600 -t 310.15"
    for line, message in {
        f"Fold-smp 'x.fa' 'x.ct' {flags}": "Single strand folding complete.",
        f"partition-smp 'x.fa' 'x.pfs' {flags}": "Single strand partition function complete.",
        "ProbabilityPlot -t 'x.pfs' 'x.pfs.txt'": "Probability dot plot complete.",
    }.items():
        outcome = shell(line, folder, OMP_NUM_THREADS="2")
        assert message in outcome.out
        assert not re.search("incorrect|error", outcome.out + outcome.err, re.IGNORECASE)
    assert structures("x.ct")[0].energy == rm.fold(*rna, model="deigan", constraints=FORCED).energy
    for row in Path("x.pfs.txt").read_text().splitlines()[2:]:
        assert re.fullmatch(r"\d+\t\d+\t[\d.]+(e-\d+)?", row)


def test_rnastructure_jl(folder):
    """It writes an empty title, and reads all that follows "=" in a header as the energy."""
    header, *rows = shell("Fold - - -mfe", folder, ">\nGGGGAAACCCC\n").out.splitlines()
    assert float(header.split("=")[1]) == rm.fold("GGGGAAACCCC").energy
    assert [int(row.split()[4]) for row in rows] == [11, 10, 9, 8, 0, 0, 0, 4, 3, 2, 1]

    Path("fasta").write_text(">\nGGGGAAACCCC\n")
    Path("dbn").write_text(">\nGGGAAACCC\n(((...)))\n((.....))\n")
    Path("knot").write_text(f">\n{'N' * 21}\n(((...[[....)))....]]\n")
    succeed("efn2 dbn out -T 300 --uncertainty")
    assert [line.split()[4:] for line in Path("out").read_text().splitlines()] == [
        [f"{rm.efn2('GGGAAACCC', marks, celsius=26.85):.1f}", "±", "nan"]
        for marks in ("(((...)))", "((.....))")
    ]
    succeed("partition fasta pfs -T 300")
    succeed("MaxExpect pfs out -w 0")
    assert structures("out")[0].structure.dot_bracket == "((((...))))"
    succeed("RemovePseudoknots knot out -m")
    assert structures("out")[0].structure.dot_bracket == "(((.........)))......"
    succeed("stochastic fasta out --sequence -e 100")
    assert len(structures("out")) == 100
    printed = succeed("EnsembleEnergy fasta --sequence")
    energy = re.search(r"\nEnsemble energy.*:(.*) kcal/mol\n", printed)[1]
    assert float(energy) == pytest.approx(rm.partition("GGGGAAACCCC").energy, abs=1e-4)
    succeed("dot2ct dbn out")
    assert succeed("ct2dot out 2 -") == ">\nGGGAAACCC\n((.....))\n"
