"""The Python API, with arguments in the forms that scripts have them."""

import numpy as np
import pandas as pd
import pytest
from example import FASTA, REACTIVITIES, SEQUENCE, SHAPE

import rnastructure_markov as rm

WITH_NONE = [None if np.isnan(value) else float(value) for value in REACTIVITIES]
BEST = rm.fold(SEQUENCE, REACTIVITIES)


@pytest.mark.parametrize(
    "values",
    [
        WITH_NONE,
        pd.Series(WITH_NONE, index=range(1, 121)),
        pd.Series(WITH_NONE, dtype="Float64"),
        pd.Series(WITH_NONE, dtype="Float64").tolist(),
        np.ma.masked_invalid(REACTIVITIES),
    ],
)
def test_missing_values_in_any_form(values):
    assert rm.fold(SEQUENCE, values) == BEST


@pytest.mark.parametrize("form", [list, set, iter, np.array])
def test_constraints_from_any_iterable(form):
    constraints = rm.Constraints(unpaired=form([0, 1, 2]))
    for _ in range(2):
        assert (
            rm.fold(SEQUENCE, REACTIVITIES, model="markov", constraints=constraints).structure[:4]
            == "...("
        )


@pytest.mark.parametrize(
    "fields",
    [{"unpaired": 3}, {"unpaired": [False, True]}, {"pairs": (1, 9)}, {"forbidden": [(1, 2, 9)]}],
)
def test_constraints_of_the_wrong_shape(fields):
    with pytest.raises(rm.ConstraintError, match=next(iter(fields))):
        rm.Constraints(**fields)


def test_a_prediction_serves_as_a_structure():
    assert rm.score(BEST, BEST.structure).f1 == 1
    assert rm.draw_structure(SEQUENCE, BEST).axes
    with pytest.raises(rm.InputError, match="not list"):
        rm.score(BEST.pairs, BEST)


def test_reading_options():
    assert rm.load_profile(FASTA, SHAPE, record=1).name == "5S_rRNA"
    with pytest.raises(rm.InputError, match="list of files"):
        rm.load_profile(FASTA, replicates=str(SHAPE))
    with pytest.raises(rm.InputError, match="START-END"):
        rm.load_profile(FASTA, region=(1, 20))


def test_a_batch_honours_the_reagent_of_its_job(tmp_path):
    rm.Batch(FASTA, SHAPE, rm.BatchJob(options={"reagent": "dms"})).run(tmp_path)
    energy = pd.read_csv(tmp_path / "summary.tsv", sep="\t").energy[0]
    assert energy == pytest.approx(rm.fold(SEQUENCE, REACTIVITIES, reagent="dms").energy)
