import io
import json
import sys
from dataclasses import replace

import pytest
from command_line import rnamarkov
from constraint_files import write_constraints
from example import ARGUMENTS, DBN, FASTA, REACTIVITIES, SEQUENCE, SHAPE, STRUCTURE
from transcriptome import write_transcriptome

import rnastructure_markov as rm
from rnastructure_markov.execution import tasks
from rnastructure_markov.folding import memory
from rnastructure_markov.formats.registry import format_of, read_structures
from rnastructure_markov.probing.markov import SHIPPED_MARKOV
from rnastructure_markov.probing.models import resolve_model

MARKOV = resolve_model("markov")
TETRALOOP = "GGCGCGAAAGCGCC"


def folded(*arguments):
    status, out, err = rnamarkov("fold", *arguments, "--format", "json")
    assert status == 0, err
    return [json.loads(line) for line in out.splitlines()]


def written(path, text):
    path.write_text(text)
    return path


def constraint_file(folder, **constraints):
    with (folder / "constraints.txt").open("w") as handle:
        write_constraints(handle, rm.Constraints(**constraints))
    return folder / "constraints.txt"


def test_the_example_needs_its_profile_to_fold_correctly():
    status, out, err = rnamarkov("fold", *ARGUMENTS, "--model=markov")
    assert (status, out.split()[:3], err) == (0, [">5S_rRNA", SEQUENCE, STRUCTURE], "")
    assert folded(FASTA)[0]["structure"] != STRUCTURE


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("--model Deigan", {"model": "deigan"}),
        ("--model none", {"model": "none"}),
        ("--lambda 0.3 --threshold 0.2", {"model": replace(MARKOV, scale=0.3, threshold=0.2)}),
        ("--model dropend --loops PU", {"model": replace(MARKOV, variant="dropend", loops="pu")}),
        ("--slope 2.6 --intercept -0.8", {"slope": 2.6, "intercept": -0.8}),
        ("--celsius 60", {"celsius": 60}),
        ("--max-distance 50", {"max_distance": 50}),
        ("--max-loop 5", {"max_loop": 5}),
        (
            "--model none --celsius 70 --isolated",
            {"model": "none", "celsius": 70, "isolated": True},
        ),
        ("--method MEA --gamma 0.01", {"method": "mea", "gamma": 0.01}),
        ("--method probknot", {"method": "probknot"}),
        ("--reagent dms", {"reagent": "dms"}),
    ],
)
def test_options_reach_the_library(flags, options):
    expected = rm.fold(SEQUENCE, REACTIVITIES, **options)
    (found,) = folded(*ARGUMENTS, *flags.split())
    assert found["structure"] == expected.structure
    assert found["energy"] == pytest.approx(expected.energy, abs=1e-6)
    assert found != folded(*ARGUMENTS)[0]


def test_a_model_file():
    assert folded(*ARGUMENTS, "--model", SHIPPED_MARKOV) == folded(*ARGUMENTS, "--model=markov")


def test_the_tetraloop_term(tmp_path):
    values = [0.1] * 5 + [0.2, 1.6, 0.9, 1.2] + [0.1] * 5
    shape = written(tmp_path / "a.shape", "".join(f"{k} {v}\n" for k, v in enumerate(values, 1)))
    arguments = (written(tmp_path / "a.fa", f">a\n{TETRALOOP}\n"), "--shape", shape)
    plain, default, chosen = (
        folded(*arguments, *flags.split())[0]["energy"]
        for flags in ("--model markov", "--tetraloop", "--alpha 0.5 --beta -2")
    )
    assert (default - plain, chosen - plain) == pytest.approx((-1.2, 0.5 - 2.4))


@pytest.mark.parametrize(
    ("name", "format"),
    [("a.CT", "ct"), ("a.bpseq", "bpseq"), ("a.jsonl", "json"), ("a.txt", "dot-bracket")],
)
def test_the_extension_chooses_the_format(tmp_path, name, format):
    assert rnamarkov("fold", *ARGUMENTS, "--model=markov", "-o", tmp_path / name) == (0, "", "")
    assert format_of(tmp_path / name).name == format
    assert [s.structure.dot_bracket for s in read_structures(tmp_path / name)] == [STRUCTURE]


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FASTA.read_bytes())))
    assert folded("-", "--shape", SHAPE) == folded(*ARGUMENTS)


def test_many_records_keep_their_order_on_any_number_of_threads(tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "MOST_IN_A_CHUNK", 2)
    fasta, _ = write_transcriptome(tmp_path, [450, 20, 30, 40, 90, 25, 35])
    records = folded(fasta, "--threads", 3)
    assert [record["name"] for record in records] == [f"rna{k}" for k in range(1, 8)]
    assert all(r["structure"] == rm.fold(r["sequence"]).structure for r in records)


def test_case_matters_only_in_seq_files_or_on_request(tmp_path):
    fasta = written(tmp_path / "a.fa", f">a\n{TETRALOOP.lower()}\n")
    seq = written(tmp_path / "a.seq", f";\na\n{TETRALOOP.lower()}1\n")
    assert folded(fasta)[0]["structure"] == "(((((....)))))"
    for arguments in ([seq], [fasta, "--lowercase-unpaired"]):
        assert folded(*arguments)[0]["structure"] == "." * len(TETRALOOP)


@pytest.mark.parametrize("command", ["fold", "suboptimal", "sample"])
def test_each_command_honours_constraints(tmp_path, command):
    constraints = constraint_file(tmp_path, unpaired=[4, 80])
    out = rnamarkov(command, *ARGUMENTS, "--constraints", constraints).out
    structures = out.splitlines()[2::3]
    assert structures and all(marks[4] == marks[80] == "." for marks in structures)


def test_constraints_on_a_region_count_as_the_input_does(tmp_path):
    region = (*ARGUMENTS, "--region", "71-105")
    assert folded(*region)[0]["structure"][10] == "("
    constraints = constraint_file(tmp_path, unpaired=[80])
    assert folded(*region, "--constraints", constraints)[0]["structure"][10] == "."
    outside = rnamarkov("fold", *region, "--constraints", constraint_file(tmp_path, unpaired=[4]))
    assert outside.status == 2 and "from 71 to 105" in outside.err


def test_a_model_without_reactivities_gets_a_warning():
    status, _, err = rnamarkov("fold", FASTA, "--model", "deigan")
    assert status == 0 and err.startswith("warning: ") and err.count("\n") == 1


@pytest.mark.parametrize(
    ("fasta", "shape", "flags", "cause"),
    [
        ("", None, "", "empty"),
        (">a\n", None, "", "empty"),
        (">a\nGGGAAACCC\n>b\nGGQ\n", None, "", "line 4"),
        (">a\nGGG\n", "1 0.5\n2 1.5\n3 0.1\n4 0.1\n", "", "line 4"),
        (">a\nGGG\n", "1 0.5\n2 inf\n", "", "line 2"),
        (">a\nGGG\n", None, "--celsius 310.15", "kelvin"),
        (">a\nGGG\n", None, "--model markvo", "unknown model"),
        (">a\nGGG\n", None, "--model deigan --lambda 1", "Markov model"),
        (">a\nGGG\n", None, "--lambda nan", "λ"),
        (">a\nGGG\n", None, "--gamma 2", "--method mea"),
        (">a\nGGG\n", None, "--max-distance 0", "distance"),
        (">a\nGGG\n", None, "--constraints nowhere.txt", "nowhere.txt"),
    ],
)
def test_bad_input_is_one_message_and_leaves_the_output(tmp_path, fasta, shape, flags, cause):
    output = written(tmp_path / "out.dbn", "earlier")
    arguments = [written(tmp_path / "a.fa", fasta), "-o", output, *flags.split()]
    if shape:
        arguments += ["--shape", written(tmp_path / "a.shape", shape)]
    status, out, err = rnamarkov("fold", *arguments)
    assert (status, out, output.read_text()) == (2, "", "earlier")
    assert err.startswith("error: ") and err.count("\n") == 1 and cause in err


def test_impossible_constraints_name_the_record(tmp_path):
    fasta = written(tmp_path / "a.fa", ">good\nGGGAAACCC\n>bad\nAAAAAAAAA\n")
    outcome = rnamarkov("fold", fasta, "--constraints", constraint_file(tmp_path, paired=[0]))
    assert outcome.status == 2 and outcome.err.startswith("error: bad: ")


def test_a_length_that_wont_fit_suggests_max_distance(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 10**9)
    status, _, err = rnamarkov("fold", written(tmp_path / "a.fa", ">a\n" + "GC" * 50_000))
    assert status == 2 and "--max-distance" in err


def test_the_output_never_replaces_an_input(tmp_path):
    fasta = written(tmp_path / "a.fa", FASTA.read_text())
    assert rnamarkov("fold", fasta, "-o", fasta).status == 2
    assert fasta.read_text() == FASTA.read_text()


def energies(*arguments):
    status, out, err = rnamarkov("energy", *arguments, "--format", "json")
    assert status == 0, err
    return [json.loads(line) for line in out.splitlines()]


def test_energy_parts_are_those_of_each_model():
    (found,) = energies(DBN, "--shape", SHAPE, "--model=markov")
    plain, deigan, markov = (
        rm.evaluate(SEQUENCE, STRUCTURE, REACTIVITIES, model=model)
        for model in ("none", "deigan", "markov")
    )
    parts = {"thermodynamic": plain, "deigan": deigan - plain, "markov": markov - deigan}
    assert found["parts"] == pytest.approx(parts, abs=1e-5)
    assert found["energy"] == pytest.approx(
        folded(*ARGUMENTS, "--model=markov")[0]["energy"], abs=1e-5
    )
    hairpins = [loop["closing_pair"] for loop in found["loops"] if loop["kind"] == "hairpin"]
    assert hairpins == [[34, 48], [86, 90]]


def test_energy_takes_the_structure_as_text_or_as_a_file():
    expected = energies(DBN, "--shape", SHAPE)
    for structure in (STRUCTURE, DBN):
        assert energies(*ARGUMENTS, "--structure", structure) == expected


def test_energy_scores_every_structure_of_a_file(tmp_path):
    rnamarkov("suboptimal", *ARGUMENTS, "--percent", 30, "-o", tmp_path / "all.ct")
    expected = [each.energy for each in rm.suboptimal(SEQUENCE, REACTIVITIES, percent=30)]
    found = energies(tmp_path / "all.ct", "--shape", SHAPE)
    assert len(expected) > 1
    assert [each["energy"] for each in found] == pytest.approx(expected, abs=1e-5)


def test_energy_tables_end_with_the_total():
    total = energies(DBN, "--shape", SHAPE)[0]["energy"]
    for format in ("text", "tsv"):
        last = rnamarkov("energy", DBN, "--shape", SHAPE, "--format", format).out.splitlines()[-1]
        assert "total" in last and float(last.split()[-1]) == pytest.approx(total, abs=0.005)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [([], "--structure"), (["--structure", "(...)"], "5 positions"), (["--structure", DBN], "120")],
)
def test_energy_refuses_a_missing_or_foreign_structure(tmp_path, flags, cause):
    status, _, err = rnamarkov("energy", written(tmp_path / "a.fa", ">a\nGGGAAACCC\n"), *flags)
    assert status == 2 and cause in err
