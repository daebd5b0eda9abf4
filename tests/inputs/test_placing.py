"""Values land on their own nucleotides, or the user is told."""

import json

import numpy as np
import pytest
from command_line import rnamarkov

import rnastructure_markov as rm

pytestmark = pytest.mark.filterwarnings("ignore::rnastructure_markov.core.errors.InputWarning")

RANDOM = np.random.default_rng(5)
SEQUENCE = "".join(RANDOM.choice(list("ACGU"), 80))
VALUES = np.repeat(RANDOM.exponential(0.6, 20), 4).round(3)


def table(first=1, part=slice(None)):
    rows = enumerate(zip(SEQUENCE[part], VALUES[part], strict=True), first)
    return "position,base,reactivity\n" + "".join(f"{i},{b},{v}\n" for i, (b, v) in rows)


def shape(values=VALUES, first=1):
    return "".join(f"{i}\t{value}\n" for i, value in enumerate(values, first))


@pytest.fixture
def save(tmp_path):
    def save(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


@pytest.fixture
def fasta(save):
    return save("x.fa", f">x\n{SEQUENCE}\n")


@pytest.mark.parametrize(("first", "offset"), [(21, -20), (21, -10), (1, 500), (3, -2)])
def test_an_offset_renumbers_a_file_that_has_its_own_letters(save, first, offset):
    profile = rm.load_profile(save("t.csv", table(first)), offset=offset)
    np.testing.assert_array_equal(profile.reactivities, VALUES)
    assert profile.start == first + offset


def test_values_leave_their_letters_only_by_a_slip_and_never_silently(save, fasta):
    path = save("t.csv", table())
    assert any("own letters" in note for note in rm.load_profile(fasta, path, offset=2).notes)
    with pytest.raises(rm.InputError, match="in the sequence"):
        rm.load_profile(fasta, path, offset=10)


def test_amplicons_are_placed_by_their_letters(save, fasta):
    first, second = save("a.csv", table(1, slice(50))), save("b.csv", table(1, slice(30, None)))
    profile = rm.load_profile(fasta, first, replicates=[second])
    np.testing.assert_allclose(profile.reactivities, VALUES)
    assert any("at 31-80" in note for note in profile.notes)


def test_letters_that_fit_twice_place_nothing(save):
    twice = save("twice.fa", f">x\nA{SEQUENCE}{SEQUENCE}\n")
    with pytest.raises(rm.InputError, match="--offset"):
        rm.load_profile(twice, save("t.csv", table()))


def test_gapless_rows_that_stop_short_are_told_and_sparse_ones_are_not(save, fasta):
    (note,) = rm.load_profile(fasta, save("s.shape", shape(VALUES[:-1]))).notes
    assert "ends at position 79 of 80" in note
    assert rm.load_profile(fasta, save("s.shape", shape(VALUES[5:-5], 6))).notes == ()


@pytest.mark.parametrize("first", [1, 301])
def test_a_numbered_region_takes_rows_in_either_numbering(save, first):
    rows = "".join(f"{i} {letter} 0\n" for i, letter in enumerate(SEQUENCE, 301))
    profile = rm.load_profile(save("r.bpseq", rows), save("s.shape", shape(first=first)))
    np.testing.assert_array_equal(profile.reactivities, VALUES)
    assert profile.start == 301


def test_masked_values_are_missing_and_set_no_scale(save, fasta):
    loud = save("s.shape", shape(np.where(np.arange(80) < 12, 90.0 + np.arange(80), VALUES)))
    profile = rm.load_profile(fasta, loud, mask=["1-12", "79-200"])
    np.testing.assert_array_equal(profile.reactivities[12:78], VALUES[12:78])
    assert np.isnan(profile.reactivities).sum() == len(profile.primers) == 14
    assert rnamarkov("fold", fasta, "--shape", loud, "--mask", "1-12").status == 0
    assert "runs from 1 to 80" in rnamarkov("fold", fasta, "--shape", loud, "--mask", "81-90").err


def test_a_folder_says_which_of_an_rnas_files_it_did_not_read(save, tmp_path):
    save("in/x.fa", f">x\n{SEQUENCE}\n")
    save("in/x.values", shape())
    assert "x.values was not read" in rm.load_profile(tmp_path / "in").notes[0]
    save("in/x.shape", shape())
    save("in/x.dms", shape(VALUES * 2))
    for reagent, read, factor in ((None, "x.shape", 1), ("dms", "x.dms", 2)):
        for files in ([tmp_path / "in"], [tmp_path / "in/x.fa", tmp_path / "in"]):
            profile = rm.load_profile(*files, reagent=reagent)
            np.testing.assert_array_equal(profile.reactivities, VALUES * factor)
            assert any(f"{read} was read, and not" in note for note in profile.notes)


def test_shapemappers_file_names_match(save, fasta, tmp_path):
    rows = enumerate(zip(VALUES, SEQUENCE, strict=True), 1)
    text = "".join(f"{i}\t{value}\t0.1\t{letter}\n" for i, (value, letter) in rows)
    save("out/My_run_x.map", text)
    np.testing.assert_array_equal(rm.load_profile(fasta, tmp_path / "out").reactivities, VALUES)
    save("out/Other_x.map", text)
    with pytest.raises(rm.InputError, match=r"My_run_x\.map, Other_x\.map all match"):
        rm.load_profile(fasta, tmp_path / "out")


def test_record_picks_any_structure_of_a_file(save):
    marks = ["(((((((....)))))))", ".((((........))))."]
    two = save("two.dbn", "".join(f">rna\nGGCUAGCAAAAGCUAGCC\n{each}\n" for each in marks))
    fasta = save("rna.fa", ">rna\nGGCUAGCAAAAGCUAGCC\n")

    def scored(*arguments):
        lines = rnamarkov("energy", *arguments, "--format", "json").out.splitlines()
        return [json.loads(line)["structure"] for line in lines]

    assert rm.load_profile(two, record=2).structure.dot_bracket == marks[1]
    assert scored(two) == scored(two, "--record", "rna") == marks
    assert scored(two, "--record", 2) == marks[1:]
    assert scored(fasta, "--structure", two, "--record", 2) == marks[1:]


def test_two_profiles_that_both_match_a_sequence_need_a_choice(save, fasta):
    both = save("s.shape", f">x first\n{shape()}>x second\n{shape(VALUES * 2)}")
    with pytest.raises(rm.InputError, match="--record"):
        rm.load_profile(fasta, both)
    np.testing.assert_array_equal(rm.load_profile(fasta, both, record=2).reactivities, VALUES * 2)


@pytest.mark.parametrize("kind", ["icshape", "tsv", "csv"])
@pytest.mark.parametrize("name", ["#1", "=x"])
def test_awkward_names_read_back(save, tmp_path, kind, name):
    fasta, written = save("n.fa", f">{name}\n{SEQUENCE}\n"), tmp_path / f"out.{kind}"
    assert rnamarkov("convert", fasta, "--shape", save("s", shape()), "-o", written).status == 0
    assert json.loads(rnamarkov("inspect", written, "--json").out)["name"] == name
