import csv
import hashlib
import io
import json
import re
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from command_line import rnamarkov

import rnastructure_markov as rm
from rnastructure_markov.formats.dp import read_dp
from rnastructure_markov.formats.registry import read_structures
from rnastructure_markov.inputs.loading import load_profile
from rnastructure_markov.pipelines.analysis import analyse
from rnastructure_markov.report import analysis_files

EXAMPLES = Path(__file__).parents[2] / "examples"
FASTA, SHAPE, KNOWN = (EXAMPLES / name for name in ("5S.fa", "5S_simulated.shape", "5S.dbn"))
PROFILE = load_profile(FASTA, SHAPE)

OWN_FILES = ".rnamarkov-analyze.json"


def analyze(folder, *options, input=(FASTA, "--shape", SHAPE)):
    outcome = rnamarkov("analyze", *input, "-o", folder, "--pictures", "svg", *options)
    assert (outcome.status, outcome.out) == (0, ""), outcome.err
    return json.loads((folder / "run.json").read_text())


def structure_in(folder):
    return next(read_structures(folder / "structure.dbn")).structure.dot_bracket


def table(path):
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_the_files_hold_what_the_library_gives_and_the_record_says_how(tmp_path):
    options = "--model", "markov", "--reference", KNOWN, "--celsius", 25, "--pictures", "png"
    record = analyze(tmp_path, *options)
    assert structure_in(tmp_path) == rm.fold(PROFILE, model="markov", celsius=25).structure
    ensemble = rm.partition(PROFILE, model="markov", celsius=25)
    plot = read_dp(tmp_path / "pairs.dp")
    assert plot.probabilities == pytest.approx(ensemble.probabilities[plot.i, plot.j], rel=1e-4)
    entropy = [float(row["entropy"]) for row in table(tmp_path / "nucleotides.tsv")]
    assert entropy == pytest.approx(ensemble.entropy, rel=1e-4)

    assert {entry["file"]: entry["sha256"] for entry in record["inputs"]} == {
        path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in (FASTA, SHAPE, KNOWN)
    }
    expected = {"celsius": 25, "model": "markov", "threshold": 0.15, "slope": 1.8}
    assert expected.items() <= record["options"].items()
    assert record["versions"]["rnamarkov"] == rm.__version__
    assert sorted([*record["files"], OWN_FILES]) == sorted(path.name for path in tmp_path.iterdir())
    page = (tmp_path / "report.html").read_text()
    assert {*re.findall(r'<a href="([^#"]+)"', page), "report.html"} == set(record["files"])
    assert str(EXAMPLES) not in page


def test_every_file_gives_a_predicted_pair_its_confidence(tmp_path):
    analyze(tmp_path, "--region", "11-120")
    prediction = rm.fold(load_profile(FASTA, SHAPE, region="11-120"))
    rows = table(tmp_path / "confidence.tsv")
    assert [(int(row["i"]) - 11, int(row["j"]) - 11) for row in rows] == prediction.pairs
    expected = pytest.approx(prediction.confidence, rel=1e-4, abs=1e-3)
    assert [float(row["confidence"]) for row in rows] == expected
    plot = read_dp(tmp_path / "pairs.dp")
    found = dict(zip(zip(plot.i, plot.j, strict=True), plot.probabilities, strict=True))
    assert [found.get(pair, 0) for pair in prediction.pairs] == expected
    sure = (prediction.confidence >= 0.8).sum()
    assert f"Confident pairs</dt><dd>{sure} " in (tmp_path / "report.html").read_text()


PROBED = (FASTA, "--shape", SHAPE)


@pytest.mark.parametrize(
    ("input", "resolved", "heading"),
    [
        (PROBED, ("learned", "mea", True), "learned model against the Markov"),
        ((*PROBED, "--slope", 2), ("markov", "mfe", False), "Markov model against the Deigan"),
        ((*PROBED, "--lambda", 0.5), ("markov", "mfe", False), "Markov model against the Deigan"),
        (
            (*PROBED, "--model", "deigan"),
            ("deigan", "mfe", False),
            "Deigan model against the Markov",
        ),
        (
            (*PROBED, "--reagent", "dms"),
            ("learned", "mea", True),
            "learned model against the Deigan",
        ),
        (
            (FASTA, "--model", "learned"),
            ("learned", "mea", True),
            "learned model against the nearest",
        ),
        ((*PROBED, "--no-pseudoknots", "--method", "mfe"), ("learned", "mfe", False), "the Markov"),
        ((FASTA,), ("none", "mfe", False), None),
    ],
)
def test_the_record_and_the_page_name_what_was_used(tmp_path, input, resolved, heading):
    options = analyze(tmp_path, input=input)["options"]
    assert (options["model"], options["method"], options["pseudoknots"]) == resolved
    page = (tmp_path / "report.html").read_text()
    assert ("with pseudoknots allowed" in page) == resolved[2]
    assert ("minimum free energy" in page) == (resolved[1] == "mfe")
    assert ("<b>State</b>" in page) == (resolved[0] == "markov")
    assert heading in page if heading else 'id="comparison"' not in page


def test_four_base_dms_is_compared_with_deigans_model():
    profile = replace(PROFILE, reagent="dms4")
    analysis = analyse(profile, method={}, criteria=rm.RegionCriteria())
    assert analysis.description.startswith("Four-base DMS data, learned model")
    assert [other.label for other in analysis.others] == ["Deigan"]


def test_options_reach_the_prediction_and_the_model_that_it_is_compared_with(tmp_path):
    (tmp_path / "all.con").write_text("SS:\n" + "\n".join(map(str, range(1, 121))) + "\n-1\n")
    record = analyze(tmp_path, "--constraints", tmp_path / "all.con", "--method", "mea")
    assert structure_in(tmp_path) == "." * 120
    assert "The two structures are the same" in (tmp_path / "report.html").read_text()
    assert record["inputs"][-1]["role"] == "constraints"


def test_a_region_keeps_its_numbers_and_its_part_of_the_reference(tmp_path):
    analyze(tmp_path, "--region", "68-108", "--reference", KNOWN)
    assert table(tmp_path / "nucleotides.tsv")[0]["position"] == "68"
    inside = [pair for pair in next(read_structures(KNOWN)).structure.pairs if 67 <= pair[0] < 108]
    inside = [(i - 67, j - 67) for i, j in inside if j < 108]
    predicted = rm.Structure.from_dot_bracket(structure_in(tmp_path)).pairs
    sensitivity = 100 * len(set(inside) & set(predicted)) / len(inside)
    assert f"Sensitivity {sensitivity:.1f}%" in (tmp_path / "report.html").read_text()


def test_standard_input_is_read_and_has_a_checksum(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SHAPE.read_bytes())))
    record = analyze(tmp_path, input=(FASTA, "--shape", "-"))
    assert record["inputs"][1]["sha256"] == hashlib.sha256(SHAPE.read_bytes()).hexdigest()


@pytest.mark.parametrize(
    ("file", "options", "said"),
    [
        ("profile/DMS_TPP_profile.txt", (), "DMS data"),
        ("map/DENV2_EX-1M7_MAP.map", ("--region", "1-300"), "SHAPE data, learned model"),
        ("rfxml/HFE_amp_1.xml", (), " data, "),
    ],
)
def test_a_labs_own_file_needs_nothing_else(shared, tmp_path, file, options, said):
    record = analyze(tmp_path, *options, input=[shared / "formats" / file])
    assert said in (tmp_path / "report.html").read_text()
    assert "profile.svg" in record["files"]


@pytest.mark.parametrize("name", ["<script>alert(1)</script>", "=cmd()", "../x"])
def test_a_name_stays_text_in_pages_tables_and_file_names(tmp_path, name):
    fasta, folder = tmp_path / "in.fa", tmp_path / "deep" / "out"
    fasta.write_text(f">{name}\n{PROFILE.sequence}\n")
    record = analyze(
        folder, "--max-reactivity", 9, "--max-entropy", 9, input=(fasta, "--shape", SHAPE)
    )
    assert record["name"] == name
    written = {
        path for path in tmp_path.rglob("*") if path.is_file() and path.name != OWN_FILES
    } - {fasta}
    assert written <= {folder / name for name in analysis_files.FILE_NAMES}
    for path in written:
        text = path.read_text()
        if path.suffix in (".html", ".svg"):
            assert "<script>alert" not in text
        elif path.suffix in (".tsv", ".bed", ".bp", ".wig"):
            assert not re.search(r"(^|\t)=", text, re.MULTILINE), path
    for file in ("nucleotides.tsv", "regions.tsv"):
        assert table(folder / file)[0]["name"].lstrip("'") == name


def test_missing_data_stays_missing(tmp_path):
    rows = SHAPE.read_text().splitlines()
    (tmp_path / "gap.shape").write_text("\n".join(rows[:10] + rows[70:]) + "\n")
    record = analyze(tmp_path, input=(FASTA, "--shape", tmp_path / "gap.shape"))
    assert {row["reactivity"] for row in table(tmp_path / "nucleotides.tsv")[10:70]} == {"NA"}
    assert np.isnan(load_profile(FASTA, tmp_path / "reactivities.shape").reactivities[10:70]).all()
    assert "have data" in record["warnings"][0]


def test_a_second_run_leaves_nothing_of_the_first_and_nothing_else_is_touched(tmp_path):
    analyze(tmp_path, "--pictures", "pdf")
    (tmp_path / "structure.png").write_text("mine")
    record = analyze(tmp_path, input=[FASTA])
    assert "profile.svg" not in record["files"]
    assert {path.name for path in tmp_path.iterdir()} == {
        *record["files"],
        OWN_FILES,
        "structure.png",
    }


def test_a_failure_keeps_the_earlier_report(tmp_path, monkeypatch):
    analyze(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}

    def disk_full(*_arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(analysis_files, "write_figure", disk_full)
    outcome = rnamarkov("analyze", FASTA, "-o", tmp_path)
    assert (outcome.status, "No space left" in outcome.err) == (2, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_input_is_never_replaced(tmp_path):
    reference = Path(shutil.copy(KNOWN, tmp_path / "structure.dbn"))
    outcome = rnamarkov("analyze", FASTA, "--reference", reference, "-o", tmp_path)
    assert (outcome.status, "would replace this input" in outcome.err) == (2, True)
    assert reference.read_bytes() == KNOWN.read_bytes()


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (">a\nGGGAAACCC\n>b\nGGGAAACCC\n", (), "--record"),
        (">a\nGGGAAACCC\n", ("--reference", KNOWN), "no structure here has the sequence"),
        (">a\nGGGAAACCC\n", ("--against", "nonsense"), "unknown model"),
        (">a\nGGGAAACCC\n", ("--gamma", 3), "only to --method mea"),
        (">a\nGGGAAACCC\n", ("--shape", "absent.shape"), "absent.shape"),
        (">a\n" + "A" * 200_001 + "\n", (), "up to 200,000 nt"),
        (">a\n" + "A" * 200_001 + "\n", ("--shape", __file__), "up to 200,000 nt"),
    ],
    ids=[
        "many records",
        "wrong reference",
        "unknown model",
        "idle gamma",
        "absent file",
        "too long",
        "too long to read its data",
    ],
)
def test_bad_input_is_refused_and_writes_nothing(tmp_path, text, options, message):
    (tmp_path / "in.fa").write_text(text)
    outcome = rnamarkov("analyze", tmp_path / "in.fa", "-o", tmp_path / "out", *options)
    assert (outcome.status, message in outcome.err) == (2, True), outcome.err
    assert not (tmp_path / "out").exists()
