"""Slips that people make at the command line, and folders as they really are."""

import csv
import gzip
import json
import shutil

import numpy as np
import pytest
from command_line import rnamarkov
from example import ARGUMENTS, DBN, FASTA, REACTIVITIES, SEQUENCE, SHAPE, STRUCTURE

import rnastructure_markov as rm
from rnastructure_markov.formats.shape import write_shape
from rnastructure_markov.probing.markov import SHIPPED_MARKOV

PROBED = rm.fold(SEQUENCE, REACTIVITIES).energy


def batch(folder, *arguments):
    outcome = rnamarkov("batch", *arguments, "-o", folder / "out")
    with (folder / "out/summary.tsv").open() as handle:
        return outcome, list(csv.DictReader(handle, delimiter="\t"))


def statuses(rows):
    return [(row["name"], row["status"]) for row in rows]


def folded(tmp_path, values, *flags):
    with (tmp_path / "x.shape").open("w") as handle:
        write_shape(handle, values)
    outcome = rnamarkov("fold", FASTA, "--shape", tmp_path / "x.shape", "--format=json", *flags)
    return json.loads(outcome.out)["energy"], outcome.err


def test_logs_and_sample_sheets_are_no_records_but_a_damaged_table_is(tmp_path):
    shutil.copy(FASTA, tmp_path / "a.fa")
    shutil.copy(SHAPE, tmp_path / "a.txt")
    (tmp_path / "families.tsv").write_text("name\tfamily\tsource\tstart\na\t5S\ta.ct\t1\n")
    (tmp_path / "a_log.txt").write_text("Started in 2024\nno errors\n12 reads were dropped\n")
    (tmp_path / "a_varna_colors.txt").write_text("0.1\n0.5\n")
    (tmp_path / "b.csv").write_text("position,base,reactivity\n1,A,0.1\n2,C,oops\n")
    outcome, rows = batch(tmp_path, tmp_path)
    assert statuses(rows) == [("5S_rRNA", "done"), ("b", "failed")]
    assert float(rows[0]["energy"]) == pytest.approx(PROBED)
    assert "a_log.txt, a_varna_colors.txt, families.tsv" in outcome.err


def test_a_dataset_folds_as_a_batch(shared, tmp_path):
    outcome, rows = batch(tmp_path, shared / "data/weeks", "--max-length", 80)
    assert (outcome.status, len(rows)) == (0, 34)


@pytest.mark.parametrize("named_again", [False, True])
def test_a_fasta_beside_its_profiles_is_not_folded_without_them(tmp_path, named_again):
    (tmp_path / "transcripts.fa").write_text(f">a\n{SEQUENCE}\n>b\n{SEQUENCE}\n")
    shutil.copy(SHAPE, tmp_path / "a.shape")
    _, rows = batch(tmp_path, tmp_path, *["--shape", tmp_path] * named_again)
    assert statuses(rows) == [("a", "done"), ("b", "skipped")]
    assert float(rows[0]["energy"]) == pytest.approx(PROBED)


def test_a_damaged_structure_fails_alone(tmp_path):
    marks = {"a": STRUCTURE, "b": STRUCTURE[:-5], "c": STRUCTURE}
    (tmp_path / "x.dbn").write_text("".join(f">{n}\n{SEQUENCE}\n{m}\n" for n, m in marks.items()))
    outcome, rows = batch(tmp_path, tmp_path / "x.dbn")
    assert outcome.status == 1
    assert statuses(rows) == [("a", "done"), ("b", "failed"), ("c", "done")]


@pytest.mark.parametrize("mark", [-1, -10, -99, 999])
def test_other_marks_of_missing_data(tmp_path, mark):
    primer = np.arange(len(SEQUENCE)) < 10
    energy, told = folded(tmp_path, np.where(primer, mark, REACTIVITIES))
    assert energy == pytest.approx(rm.fold(SEQUENCE, np.where(primer, np.nan, REACTIVITIES)).energy)
    assert f"exactly {mark} were read as missing" in told


def test_values_clipped_at_minus_one_are_measurements(tmp_path):
    values = np.concatenate([[-1] * 6, [-0.7], REACTIVITIES[7:]])
    assert folded(tmp_path, values) == (pytest.approx(rm.fold(SEQUENCE, values).energy), "")


@pytest.mark.parametrize("flags", ["--model=learned", "--reagent=dms"])
def test_rescaling_leaves_the_learned_model_alone(tmp_path, flags):
    unit = np.clip(REACTIVITIES, 0, 1)
    energy, told = folded(tmp_path, unit, flags)
    assert "rescaled" in told
    assert energy == pytest.approx(folded(tmp_path, unit, flags, "--normalise=none")[0])


def test_dms_at_high_ph_is_known_under_any_name(shared, tmp_path):
    shutil.copy(shared / "formats/profile/DMS_TPP_profile.txt", tmp_path / "sample.txt")
    assert "read as DMS" in rnamarkov("fold", tmp_path / "sample.txt").err


@pytest.mark.parametrize(("first", "last"), [(1, 1200), (2000, 2904), (1, 2904)])
def test_no_offset_is_advised_when_only_stretches_are_off(shared, tmp_path, first, last):
    rna, part = shared / "data/long/ecoli_23S", tmp_path / "part.map"
    region = f"--region={first}-{last}"
    rnamarkov("convert", f"{rna}.fa", "--shape", f"{rna}.shape", region, "-o", part)
    found = json.loads(rnamarkov("inspect", part, "--json").out)
    assert found["suggested_offset"] is None
    assert first <= found["shifted_stretch"][0] < found["shifted_stretch"][1] <= last
    assert "--offset" not in found["concerns"][0]


@pytest.mark.parametrize("command", ["fold", "partition", "energy", "batch"])
@pytest.mark.parametrize(
    ("flags", "idle"),
    [
        (["--slope=2"], True),
        (["--shape", SHAPE, "--slope=2", "--model=learned"], True),
        (["--shape", SHAPE, "--intercept=0", "--reagent=dms", "--model=learned-1"], True),
        (["--shape", SHAPE, "--intercept=0", "--reagent=dms"], False),
        (["--model=markov"], True),
        (["--model=learned"], False),
        (["--shape", SHAPE, "--slope=2", "--reagent=1M7"], False),
    ],
)
def test_an_option_with_no_effect_is_named(tmp_path, command, flags, idle):
    outcome = rnamarkov(command, DBN, *flags, "-o", tmp_path / "out")
    assert (outcome.status, "no effect" in outcome.err) == (0, idle)


def test_normalising_needs_data():
    assert "--shape" in rnamarkov("fold", FASTA, "--normalise=box-plot").err


@pytest.mark.parametrize(
    ("command", "option", "text"),
    [
        ("fold", "--constraints", "SS:\n1\n-1\n"),
        ("partition", "--model", SHIPPED_MARKOV.read_text()),
        ("energy", "--structure", DBN.read_text()),
    ],
    ids=["constraints", "model", "structure"],
)
def test_no_input_is_replaced(tmp_path, command, option, text):
    (path := tmp_path / "mine").write_text(text)
    outcome = rnamarkov(command, *ARGUMENTS, option, path, "-o", path)
    assert (outcome.status, path.read_text()) == (2, text)
    assert "would replace" in outcome.err


@pytest.mark.parametrize(
    ("command", "name"), [("fold", "x.ct"), ("partition", "x.dp"), ("convert", "x.shape")]
)
def test_a_gz_output_is_gzipped_in_the_format_before_it(tmp_path, command, name):
    for output in (name, f"{name}.gz"):
        assert rnamarkov(command, *ARGUMENTS, "-o", tmp_path / output).status == 0
    assert gzip.decompress((tmp_path / f"{name}.gz").read_bytes()) == (tmp_path / name).read_bytes()


@pytest.mark.parametrize(
    ("command", "name"), [("fold", "x.svg"), ("partition", "x.ct"), ("energy", "x.csv")]
)
def test_a_name_that_promises_other_content_is_refused(tmp_path, command, name):
    outcome = rnamarkov(command, DBN, "-o", tmp_path / name)
    assert (outcome.status, list(tmp_path.iterdir())) == (2, [])
    assert "--format" in outcome.err


def test_two_rnas_do_not_share_one_file(tmp_path):
    (tmp_path / "x.fa").write_text(f">tRNA Phe\n{SEQUENCE}\n>tRNA Asp\n{SEQUENCE}\n")
    shutil.copy(SHAPE, tmp_path / "tRNA.shape")
    _, rows = batch(tmp_path, tmp_path / "x.fa", "--shape", tmp_path)
    assert statuses(rows)[1] == ("tRNA Asp", "failed")
    assert "both 'tRNA Phe' and 'tRNA Asp'" in rows[1]["reason"]


@pytest.mark.parametrize("names", [("A", "C"), ("1017", "7157")])
def test_names_that_look_like_letters_or_numbers(tmp_path, names):
    rows = (f"{n},{i},{value}\n" for n in names for i, value in enumerate(REACTIVITIES, 1))
    (tmp_path / "x.csv").write_text("transcript,position,1M7\n" + "".join(rows))
    (tmp_path / "x.fa").write_text("".join(f">{name}\n{SEQUENCE}\n" for name in names))
    _, rows = batch(tmp_path, tmp_path / "x.fa", "--shape", tmp_path / "x.csv")
    assert [float(row["energy"]) for row in rows] == pytest.approx([PROBED] * 2)


def test_a_bad_value_in_a_track_fails_its_own_record(tmp_path):
    (tmp_path / "x.fa").write_text(">a\nGGGAAAUCCC\n>b\nGGGAAAUCCC\n")
    (tmp_path / "x.wig").write_text("variableStep chrom=a\n9 oops\nvariableStep chrom=b\n9 0.5\n")
    _, rows = batch(tmp_path, tmp_path / "x.fa", "--shape", tmp_path / "x.wig")
    assert statuses(rows) == [("a", "failed"), ("b", "done")]
