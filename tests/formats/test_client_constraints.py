"""Constraint files as other programs write them."""

import pytest

import rnastructure_markov as rm
from rnastructure_markov.formats.constraints import read_constraints

SECTIONS = "DS:\n-1\nSS:\n3\n-1\nMod:\n-1\nPairs:\n1 9\n-1 -1\nFMN:\n5\n-1\nForbids:\n-1 -1\n"


@pytest.mark.parametrize(
    "text",
    [SECTIONS.replace("\nFMN", "FMN"), SECTIONS + "Microarray Constraints:\n0\n"],
    ids=["arnie", "SuperFold"],
)
def test_they_read_as_the_clean_file(text, tmp_path):
    (tmp_path / "x.con").write_text(text)
    expected = rm.Constraints(unpaired=(2,), pairs=((0, 8),), wobble=(4,))
    assert read_constraints(tmp_path / "x.con") == expected


def test_microarray_constraints_are_refused_by_name(tmp_path):
    (tmp_path / "x.con").write_text(SECTIONS + "Microarray Constraints:\n1\n2 8 3\n")
    with pytest.raises(rm.InputError, match="line 17: Microarray"):
        read_constraints(tmp_path / "x.con")
