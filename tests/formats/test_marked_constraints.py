"""Constraints in dot-bracket notation."""

import hashlib

import pytest
from command_line import rnamarkov

import rnastructure_markov as rm
from rnastructure_markov.formats.constraints import read_constraints
from rnastructure_markov.inputs.fingerprints import describe

RNA = "GGGGAAAACCCCAAAAGGGG"  # the Cs can pair with either end
MARKS = "x|(......)..<......."


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "x.txt").write_text(text)
        return read_constraints(tmp_path / "x.txt")

    return read


@pytest.mark.parametrize(
    "text",
    [
        MARKS,
        f">x\n{MARKS}\n",
        f"{RNA}\n{MARKS} (-1.20)\n",
        f"My constraints (v2)\n>x\n{RNA[:10]}\n{RNA[10:]}\n\n{MARKS[:10]}\n{MARKS[10:]}\n",
        f"\ufeff# note\r\n>x\r\n{RNA.lower()}\r\n{MARKS.upper()}\r\n",
    ],
)
def test_layouts(read, text):
    found = read(text).fitted_to(RNA)
    assert (found.unpaired, found.paired, found.pairs) == ((0,), (1, 12), ((2, 9),))


@pytest.mark.parametrize(
    ("marks", "structure"),
    [
        ("........<...........", "........((((....))))"),
        ("........>...........", "((((....))))........"),
        ("...................|", "........((((....))))"),
        ("xxxx................", "........((((....))))"),
    ],
)
def test_marks_decide_the_fold(read, marks, structure):
    assert rm.fold(RNA, constraints=read(marks).fitted_to(RNA)).structure == structure


@pytest.mark.parametrize("marks", ["(.[..)..]", "(.{..)..}", "(.<..)..>", "(.A..)..a"])
def test_crossing_brackets(read, marks):
    assert read(marks).pairs == ((0, 5), (2, 8))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MARKS[1:], "19 marks, but 20 nucleotides"),
        (f"{RNA}\n{MARKS}.", "line 2: .*21 marks for 20"),
        (f"{RNA.replace('A', 'U')}\n{MARKS}", "another sequence.* 5"),
        (f">a\n{MARKS}\n>b\n{MARKS}\n", "line 3: .*one constraint"),
        (MARKS.replace(")", "."), "line 1: .*never closed"),
        (f">x\n{RNA}\n", "nor a line of dot-bracket marks"),
    ],
)
def test_a_constraint_that_does_not_fit_is_refused(read, text, message):
    with pytest.raises(rm.InputError, match=message):
        read(text).fitted_to(RNA)


def test_the_checksum_by_which_a_batch_resumes(read):
    fields = '{"unpaired": [2], "paired": [], "pairs": [], "forbidden": [], "wobble": []}'
    expected = hashlib.sha256(f'["Constraints", {fields}]'.encode()).hexdigest()
    assert describe(read("SS:\n3\n-1\n")) == expected


def test_fold_checks_and_applies_the_marks(tmp_path):
    (fasta := tmp_path / "x.fa").write_text(f">x\nAA{RNA}\n")
    (marks := tmp_path / "x.db").write_text("........<...........\n")
    command = ("fold", fasta, "--constraints", marks)
    assert "20 marks, but 22 nucleotides" in rnamarkov(*command).err
    assert "\n........((((....))))" in rnamarkov(*command, "--region", "3-22").out
