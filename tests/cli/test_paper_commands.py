import io
import json
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from command_line import rnamarkov
from reference_sets import simulated_dataset

import rnastructure_markov as rm
from rnastructure_markov.datasets.records import Dataset
from rnastructure_markov.datasets.saving import save_dataset
from rnastructure_markov.probing.models import resolve_model

DATASET = simulated_dataset()
SMALL_GRID = ("--threshold", 0.2, "--scale", 0.1, "--scale", 0.5)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("dataset")
    save_dataset(DATASET, path)
    return path


def as_json(*arguments):
    outcome = rnamarkov(*arguments, "--json")
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out, parse_constant=pytest.fail)


def test_a_trained_model_is_what_fold_uses(folder, tmp_path):
    path, rna = tmp_path / "model.json", DATASET["rna0_0"]
    assert rnamarkov("train", folder, "--threshold", 0.8, "--scale", 1, "-o", path).status == 0
    model = resolve_model(path)
    assert (model.threshold, model.scale, len(model.tables.scores)) == (0.8, 1, 8)
    inputs = (folder / "rna0_0.fa", "--shape", folder / "rna0_0.shape")
    energy = json.loads(rnamarkov("fold", *inputs, "--model", path, "--format", "json").out)[
        "energy"
    ]
    assert energy == pytest.approx(
        rm.fold(rna.sequence, rna.reactivities, model=model).energy, abs=0.01
    )
    assert energy != pytest.approx(rm.fold(rna.sequence, rna.reactivities).energy, abs=0.1)


def test_export_writes_tables_and_states(folder, tmp_path):
    inputs = (folder / "rna0_0.fa", "--shape", folder / "rna0_0.shape")
    assert rnamarkov("export", *inputs, "--threshold", 0.3, "-o", tmp_path).status == 0
    assert (tmp_path / "MarkovScore_whole/score_1orddropend_thd59.csv").exists()
    values = DATASET["rna0_0"].reactivities
    states = np.loadtxt(tmp_path / "states/rna0_0.states")[:, 1]
    assert states.tolist() == np.where(np.isnan(values), -999, values >= 0.3).tolist()
    assert rnamarkov("export", folder, "-o", tmp_path).status == 0
    assert len(list((tmp_path / "states").iterdir())) == len(DATASET)


@pytest.mark.parametrize(
    ("arguments", "tables"),
    [
        (["stats", "--permutations", 9], ["transitions", "positions", "permutations"]),
        (["classify", "--threshold", 0.3], ["classifier", "classifier_folds"]),
        (["tetraloops", "--beta", -1], ["tetraloop_tests", "tetraloop_profiles", "tetraloop_grid"]),
        (["benchmark", *SMALL_GRID], ["summary", "comparisons", "families", "parameters", "rnas"]),
    ],
)
def test_text_json_and_tsv_agree(folder, tmp_path, arguments, tables):
    outcome = rnamarkov(*arguments, folder, "--reagent", "shape", "-o", tmp_path)
    assert (outcome.status, outcome.err) == (0, "")
    assert len(outcome.out.splitlines()) > 5
    document = as_json(*arguments, folder)
    for name in tables:
        saved = pd.read_csv(tmp_path / f"{name}.tsv", sep="\t")
        printed = pd.DataFrame(document[name]).fillna(np.nan).infer_objects()
        pd.testing.assert_frame_equal(saved, printed, check_dtype=False, atol=1e-7)


def test_benchmark_json_has_the_public_keys(folder):
    models = as_json("benchmark", folder, "--model", "none", "--model", "dropend", *SMALL_GRID)[
        "models"
    ]
    assert list(models) == ["deigan", "none", "dropend"]
    assert list(models["none"]) == ["flexible", "exact", "flexible_nested", "exact_nested"]
    assert 50 < models["deigan"]["exact"] <= 100


def test_a_failing_fold_command_is_reported_with_its_rna(folder, tmp_path):
    (tmp_path / "fold.py").write_text("import sys; sys.exit(f'no such flag: {sys.argv[-2:]}')")
    command = f"{sys.executable} -S {tmp_path / 'fold.py'}"
    outcome = rnamarkov(
        "benchmark", folder, "--model", "deigan", "--fold-command", command, "--", "-x", "a b"
    )
    assert outcome.status == 2
    assert "folding rna0_0" in outcome.err
    assert "no such flag: ['-x', 'a b']" in outcome.err


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rna: replace(rna, family="one"), "single family one"),
        (lambda rna: replace(rna, reactivities=rna.reactivities / 100), "rna0_0: the scale"),
        (
            lambda rna: replace(
                rna,
                reactivities=np.where([x in "AC" for x in rna.sequence], rna.reactivities, np.nan),
            ),
            "DMS",
        ),
    ],
)
def test_unfit_datasets_are_refused(tmp_path, change, message):
    save_dataset(Dataset(map(change, DATASET)), tmp_path)
    outcome = rnamarkov("benchmark", tmp_path, "--model", "markov")
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err.splitlines()[-1]


def test_score_matches_records_by_name(folder, tmp_path):
    rna = DATASET["rna1_1"]
    fewer = rm.Structure.from_pairs(len(rna), rna.reference.pairs[1:]).dot_bracket
    (predicted := tmp_path / "predicted.dbn").write_text(f">rna1_1\n{rna.sequence}\n{fewer}\n")
    row = pd.read_csv(
        io.StringIO(rnamarkov("score", predicted, folder, "--tsv").out), sep="\t"
    ).iloc[0]
    assert (row["reference_pairs"], row["exact_ppv"]) == (12, 100)
    assert row["exact_sensitivity"] == pytest.approx(100 * 11 / 12)
    outcome = rnamarkov("score", predicted, folder / "rna1_0.ct")
    assert outcome.status == 2
    assert "rna1_1: the lengths differ" in outcome.err


def test_reproduce_keeps_names_as_text_and_copes_without_tetraloops(tmp_path):
    save_dataset(Dataset(replace(r, family=f"<b>{r.family}") for r in DATASET), tmp_path / "set")
    outcome = rnamarkov("reproduce", tmp_path / "set", "--quick", "-o", tmp_path / "out")
    assert outcome.status == 0, outcome.err
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;family0" in page
    assert "<b>" not in page
    assert "not the Weeks set" in page


def test_quick_reproduction_of_the_weeks_set(shared, tmp_path):
    outcome = rnamarkov("reproduce", shared / "data/weeks", "--quick", "-o", tmp_path)
    assert (outcome.status, outcome.out) == (0, f"{tmp_path / 'report.html'}\n")
    table = pd.read_csv(tmp_path / "table1.tsv", sep="\t", index_col="model")
    assert table.loc["markov", "paper_exact_nested"] == 86.71
    assert table.loc["markov", "exact_nested"] > table.loc["deigan", "exact_nested"] + 1
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert f"{table.loc['markov', 'exact_nested']:.2f}" in page
    for part in ("table1", "table2", *(f"figure{number}" for number in range(2, 7))):
        assert f'id="{part}"' in page
    assert "src=" not in page
