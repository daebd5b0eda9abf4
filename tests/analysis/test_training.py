import json
from collections import Counter
from itertools import groupby, product

import numpy as np
import pytest
from reference_sets import rna_of, simulated_dataset

from rnastructure_markov.analysis.motifs import loop_labels
from rnastructure_markov.analysis.training import train, train_tables
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.datasets.loading import load_dataset
from rnastructure_markov.datasets.records import Dataset
from rnastructure_markov.probing.models import resolve_model
from rnastructure_markov.probing.states import SCHEMES, WINDOW, MarkovTables


@pytest.mark.parametrize(("scheme", "kind"), list(product(SCHEMES, WINDOW)))
def test_tables_equal_a_plain_count(scheme, kind):
    dataset, width = simulated_dataset(families=12), WINDOW[kind]
    counts = {False: Counter(), True: Counter()}
    for rna in dataset:
        labelled = zip(loop_labels(rna.nested, scheme), rna.reactivities, strict=True)
        for in_loop, run in groupby(labelled, key=lambda entry: entry[0]):
            states = [None if np.isnan(value) else int(value >= 0.3) for _, value in run]
            starts = range(len(states) - width + 1 - (kind == "dropend"))
            counts[in_loop].update(tuple(states[k : k + width]) for k in starts)
    stem, loop = (
        np.array([counter[window] or 0.5 for window in product((0, 1), repeat=width)])
        for counter in counts.values()
    )
    table = train_tables(dataset, [0.3]).table(scheme, kind, 0.3)
    assert table.ravel() == pytest.approx(np.log(loop / loop.sum() * stem.sum() / stem), abs=1e-6)


def test_empty_counts_give_finite_scores():
    rna = rna_of("(((((...)))))", [0] * 5 + [1] * 3 + [0] * 5)
    tables = train(Dataset([rna]), threshold=2.5).tables
    assert tables.thresholds[-1] == 2.5
    assert all(np.isfinite(scores).all() for scores in tables.scores.values())


def test_a_dataset_without_stems_is_refused():
    with pytest.raises(InputError, match="nothing to train on in rna"):
        train(Dataset([rna_of(".......")]))


def test_the_weeks_set_gives_the_golden_tables_and_the_shipped_model(shared):
    model = train(load_dataset(shared / "data/weeks"))
    golden = MarkovTables.from_dict(json.loads((shared / "golden/markov-tables.json").read_text()))
    assert len(golden.scores) == 4
    for key, (table,) in golden.scores.items():
        assert model.tables.table(*key, 0.15) == pytest.approx(table, abs=1e-4)
    assert model.to_dict() == resolve_model("markov").to_dict()
