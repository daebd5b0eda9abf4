"""RNAstructure's own regression cases, and its efn2 values."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from compat_programs import structures, succeed
from golden import read_cases

import rnastructure_markov as rm
from rnastructure_markov.formats.dp import read_dp
from rnastructure_markov.formats.registry import read_records

CASE_COUNT = 26


@pytest.fixture
def cases(shared, tmp_path):
    folder = shared / "rnastructure" / "cases"
    for path in folder.glob("*"):
        shutil.copyfile(path, tmp_path / path.name)
    return [line.split("\t") for line in (folder / "cases.tsv").read_text().splitlines()[1:]]


def run_case(command):
    for step in command.split(" && "):
        printed = succeed(step.removesuffix(" > OUT"))
    if command.endswith(" > OUT"):
        Path("OUT").write_text(printed)


def layout(line):
    """The columns at which a line's fields end, and its words."""
    return [(field.end(), re.sub(r"\d", "", field[0])) for field in re.finditer(r"\S+", line)]


@pytest.mark.parametrize("row", range(CASE_COUNT))
def test_case(cases, row):
    assert len(cases) == CASE_COUNT
    command, expected_file = cases[row]
    run_case(command)
    # The expected files keep their inputs' carriage returns in titles, and their makers' folder.
    expected = Path(expected_file).read_text().replace("testFiles/", "").splitlines()
    found = Path("OUT").read_text().splitlines()
    program = expected_file.partition("_")[0]
    if program == "Fold":
        length = int(expected[0].split()[0])
        assert found[: length + 1] == expected[: length + 1]
        rows = [layout(line) for line in expected[1 : length + 1]]
        for start in range(0, len(found), length + 1):
            assert re.fullmatch(rf"{length:5}  ENERGY = -\d+\.\d  \S+", found[start])
            assert list(map(layout, found[start + 1 :][:length])) == rows
    elif program == "ProbabilityPlot":
        assert [line.rpartition("\t")[0] for line in found] == [
            line.rpartition("\t")[0] for line in expected
        ]
        assert found[:2] == expected[:2]
    elif program == "efn2":
        assert found[0] == expected[0]
        assert list(map(layout, found)) == list(map(layout, expected))
    else:
        assert found == expected


def test_suboptimal_lists(cases):
    for command, expected_file in cases:
        if re.fullmatch(r"Fold \S+met-vol\S+ OUT( -[cmw] \S+| -sh \S+)?", command):
            run_case(command)
            assert Path("OUT").read_bytes() == Path(expected_file).read_bytes(), command


def test_probabilities_agree_except_where_the_expected_file_loses_weight(cases):
    """Release 5.7 has the right ensemble energy here, but leaves weight out of some pairs.

    Those are checked against a second route: the ensemble energy with the pair forced.
    """
    run_case(next(command for command, _ in cases if "ProbabilityPlot" in command))
    found, expected = read_dp("OUT"), read_dp("ProbabilityPlot_text_option_OK.txt")
    excess = found.probabilities - expected.probabilities
    assert excess.min() > -1e-5
    assert excess.max() < 0.0012
    sequence = next(read_records("testFile_RA7680.seq")).sequence
    whole = rm.partition(sequence, lowercase_unpaired=True).energy
    for k in np.flatnonzero(excess > 0.001):
        forced = rm.Constraints(pairs=[(found.i[k], found.j[k])])
        part = rm.partition(sequence, lowercase_unpaired=True, constraints=forced).energy
        assert found.probabilities[k] == pytest.approx(np.exp((whole - part) / 0.61633), abs=2e-5)


def test_efn2_of_every_golden_structure(shared):
    for case in read_cases(shared, "suboptimal.jsonl"):
        marks = "\n".join(entry["structure"] for entry in case["structures"])
        Path("x.dbn").write_text(f">x\n{case['sequence']}\n{marks}\n")
        values = enumerate(case.get("reactivities") or [None], 1)
        Path("x.shape").write_text("".join(f"{k} {-999 if r is None else r}\n" for k, r in values))
        flags = f"-sh x.shape -sm {case.get('slope', 1.8)} -si {case.get('intercept', -0.6)}"
        printed = succeed(f"efn2 x.dbn - {flags}")
        assert [float(line.split()[4]) for line in printed.splitlines()] == [
            entry["efn2"] for entry in case["structures"]
        ]
        Path("x.fa").write_text(case["sequence"])
        succeed(f"Fold x.fa x.ct {flags} -md {case.get('max_distance', 10_000)}")
        assert (structures("x.ct")[0].energy or 0) == case["structures"][0]["energy"]
