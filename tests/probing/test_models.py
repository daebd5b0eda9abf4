import json

import numpy as np
import pytest

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.probing.markov import SHIPPED_MARKOV
from rnastructure_markov.probing.models import (
    adjust_model,
    resolve_model,
    save_model,
)
from rnastructure_markov.probing.table_folders import export_tables
from rnastructure_markov.probing.tetraloop import TetraloopTerm


def test_the_papers_model_is_first_order():
    model = resolve_model("markov")
    assert (model.variant, model.scale, model.threshold) == ("first-order", 0.05, 0.15)
    assert model.tetraloop is None


@pytest.mark.parametrize("name", ["markov", "dropend", "combined", "stacks-only"])
def test_markov_models_refuse_dms(name):
    with pytest.raises(InputError, match="not DMS"):
        resolve_model(name, "dms")


def test_unknown_names_are_answered_with_the_choices():
    with pytest.raises(InputError, match=r"markow.*deigan, markov"):
        resolve_model("markow")


def test_the_shipped_model_serves_any_threshold_in_its_range():
    def table(threshold):
        model = adjust_model(resolve_model("markov"), threshold=threshold)
        return model.tables.table("in", "first-order", model.threshold)

    assert table(0.2) == pytest.approx(np.array([[-1.251, 0.312], [0.789, 1.867]]), abs=1e-3)
    assert table(0.1025) == pytest.approx(0.75 * table(0.1) + 0.25 * table(0.11))
    assert np.isfinite(table(0.59)).all()


def test_settings_need_a_markov_model():
    with pytest.raises(InputError, match="need a Markov model"):
        adjust_model(resolve_model("deigan"), scale=0.1)


def test_a_saved_model_reads_back(tmp_path):
    model = adjust_model(resolve_model("dropend"), scale=0.1, threshold=0.3, loops="pu", beta=-2)
    save_model(model, tmp_path / "model.json")
    loaded = resolve_model(str(tmp_path / "model.json"))
    assert loaded.tetraloop == TetraloopTerm(0, -2)
    assert loaded.to_dict() == model.to_dict()


def test_exported_tables_read_back_as_a_model(tmp_path):
    tables = resolve_model("markov").tables
    assert len(export_tables(tables, tmp_path)) == 2 * 3 * 50
    text = (tmp_path / "MarkovScore_PorU_whole/score_1order_thd20.csv").read_text()
    rows = [[float(cell) for cell in line.split(",")] for line in text.splitlines()]
    assert np.array(rows) == pytest.approx(np.array([[-1.511, -0.094], [0.183, 1.588]]), abs=1e-3)
    loaded = resolve_model(tmp_path).tables
    assert loaded.thresholds == tables.thresholds
    assert len(loaded.scores) == 6
    assert all(np.array_equal(scores, tables.scores[key]) for key, scores in loaded.scores.items())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version 2"),
        ({"format": None}, "not a model file"),
        ({"kind": "other"}, "unknown kind"),
        ({"scale": "large"}, "damaged"),
        ({"tetraloop": [1]}, "damaged"),
        ({"thresholds": [0.15]}, "1×2 finite numbers"),
        ({"paired_unpaired": [[[1, None], [1, 1]]] * 50}, "finite numbers"),
    ],
)
def test_damaged_model_files_are_named(tmp_path, change, message):
    path = tmp_path / "model.json"
    path.write_text(json.dumps(json.loads(SHIPPED_MARKOV.read_text()) | change))
    with pytest.raises(InputError, match=f"model.json: .*{message}"):
        resolve_model(path)
