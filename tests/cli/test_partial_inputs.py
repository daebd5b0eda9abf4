"""Files of which a part is damaged, implied, cut off or under a primer."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from command_line import rnamarkov
from compat_programs import call

import rnastructure_markov as rm
from rnastructure_markov.compat.files import BRACKET_LAYOUTS, write_structure_file
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.formats.records import NamedStructure
from rnastructure_markov.quality.assessment import assess

pytestmark = pytest.mark.filterwarnings("ignore::rnastructure_markov.core.errors.InputWarning")

SEQUENCE = "GCAGGGAAAUCCCAGC"
STRUCTURES = ["((.(((....))).))", "....((....))...."]
VALUES = [0.1, 0.1, 0.9, 0.0, 0.1, 0.1, 1.5, 1.2, 1.8, 0.9, 0.1, 0.0, 0.1, 0.8, 0.1, 0.2]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def statuses(folder):
    with Path(folder, "summary.tsv").open() as file:
        return [row["status"] for row in csv.DictReader(file, delimiter="\t")]


def energies(*arguments):
    outcome = rnamarkov("energy", *arguments, "--format", "json")
    assert outcome.status == 0, outcome.err
    return [(row["structure"], row["energy"]) for row in map(json.loads, outcome.out.splitlines())]


def test_a_bad_row_of_a_track_fails_its_own_rna(tmp_path):
    Path("x.fa").write_text("".join(f">{name}\n{SEQUENCE}\n" for name in "abc"))
    rows = "".join(f"{n}\t{k}\t{k + 1}\t{v}\n" for n in "abc" for k, v in enumerate(VALUES))
    Path("x.bedgraph").write_text(rows.replace("b\t4\t5", "b\t4"))
    assert rnamarkov("batch", "x.fa", "--shape", "x.bedgraph", "-o", "out").status == 1
    assert statuses("out") == ["done", "failed", "done"]


def test_profiles_lost_with_the_end_of_a_file_are_failed_and_not_skipped():
    Path("x.fa").write_text("".join(f">{name}\n{SEQUENCE}\n" for name in "abcde"))
    values = f"<reactivity>{','.join(map(str, VALUES))}</reactivity>"
    text = "".join(f'<transcript id="{name}">{values}</transcript>\n' for name in "abc")
    Path("x.xml").write_text(f'<data>\n{text}<transcript id="d"><reac')
    assert rnamarkov("batch", "x.fa", "--shape", "x.xml", "-o", "out").status == 1
    assert statuses("out") == ["done"] * 3 + ["failed"] * 2


@pytest.mark.parametrize("layout", BRACKET_LAYOUTS)
def test_every_layout_of_ct2dot_is_read(layout):
    entries = [NamedStructure("x", SEQUENCE, Structure.from_dot_bracket(s), -1) for s in STRUCTURES]
    write_structure_file("x.dbn", entries, layout)
    assert energies("x.dbn") == [(marks, rm.evaluate(SEQUENCE, marks)) for marks in STRUCTURES]


@pytest.mark.parametrize("program", ["Fold", "partition", "efn2"])
def test_the_compatible_programs_check_a_profiles_letters(program):
    Path("x.fa").write_text(f">x\n{SEQUENCE}\n" + STRUCTURES[0] * (program == "efn2"))
    rows = enumerate(zip(VALUES, SEQUENCE, strict=True), 1)
    text = "".join(f"{k}\t{value}\t0.1\t{base}\n" for k, (value, base) in rows)
    Path("x.map").write_text(text)
    assert call(f"{program} x.fa out -sh x.map").status == 0
    Path("x.map").write_text(text.replace("A", "U", 1))
    assert "line 3: the letter at position 3" in call(f"{program} x.fa out -sh x.map").err


def test_output_is_utf_8_in_any_locale():
    Path("x.fa").write_bytes(f">5′ UTR\n{SEQUENCE}\n".encode())
    command = [sys.executable, "-m", "rnastructure_markov", "fold", "x.fa"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "latin-1"})
    assert printed.startswith(">5′ UTR\n".encode())


def test_a_record_number_past_the_last():
    Path("x.fa").write_text(f">a\n{SEQUENCE}\n>b\n{SEQUENCE}\n")
    assert "run from 1 to 2" in rnamarkov("fold", "x.fa", "--record", 3).err


def test_the_energy_of_a_region():
    Path("x.fa").write_text(f">x\n{SEQUENCE}\n")
    Path("x.dbn").write_text("\n".join([">x", SEQUENCE, *STRUCTURES]))
    cut = [".(((....)))..", "..((....))..."]
    expected = [(marks, rm.evaluate(SEQUENCE[2:15], marks)) for marks in cut]
    for given, count in [
        (["x.dbn"], 2),
        (["x.fa", "--structure", "x.dbn"], 2),
        (["x.fa", "--structure", STRUCTURES[0]], 1),
        (["x.fa", "--structure", cut[0]], 1),
    ]:
        assert energies(*given, "--region", "3-15") == expected[:count]


def test_primers_do_not_count_against_coverage():
    letters = "gacuacgu" + SEQUENCE + "acgu"
    values = [0.3] * 8 + [-999, *VALUES[1:]] + [0.3] * 4
    rows = enumerate(zip(values, letters, strict=True), 1)
    Path("x.map").write_text("".join(f"{k}\t{value}\t0.1\t{base}\n" for k, (value, base) in rows))
    Path("x.fa").write_text(letters.upper())
    for profile, coverage in [
        (rm.load_profile("x.map"), 15 / 16),
        (rm.load_profile("x.fa", "x.map", replicates=["x.map"]), 15 / 16),
        (rm.load_profile("x.map", region="5-12"), 3 / 4),
        (rm.load_profile("x.map", reagent="dms"), 1),
    ]:
        assert (assess(profile).coverage, assess(profile).concerns) == (coverage, ())
    assert json.loads(rnamarkov("inspect", "x.map", "--json").out)["coverage"] == 15 / 16
    rnamarkov("batch", "x.map", "--min-coverage", 0.9, "-o", "out")
    assert statuses("out") == ["done"]
    soft_masked = rm.Profile("x", letters, np.where([c.islower() for c in letters], np.nan, 0.5))
    assert assess(soft_masked).coverage == 16 / 28
