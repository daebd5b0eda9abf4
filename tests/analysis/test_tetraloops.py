import pytest
from reference_sets import rna_of, simulated_dataset

from rnastructure_markov.analysis.tetraloop_grid import tetraloop_grid
from rnastructure_markov.analysis.tetraloops import position_profiles, position_tests
from rnastructure_markov.datasets.loading import load_dataset
from rnastructure_markov.datasets.records import Dataset
from rnastructure_markov.probing.models import resolve_model


def test_gcaa_p_values_are_those_of_the_papers_table_2(shared):
    tests = position_tests(load_dataset(shared / "data/weeks")).query("loop == 'GCAA'")
    printed = [1.56e-2, 1.56e-2, 1.56e-2, 2.19e-1, 9.38e-1, 3.75e-1]
    assert tests["p_value"].tolist() == pytest.approx(printed, rel=0.005)


def test_absent_loops_stay_missing():
    dataset = simulated_dataset(families=1)
    assert position_profiles(dataset).query("loop == 'UUCG'")["mean"].isna().all()
    assert position_tests(dataset).query("loop == 'UUCG'")["p_value"].isna().all()


def test_the_grid_shows_the_term_at_work():
    rna = rna_of("(((....)))", [0, 0, 0, 0, 3, 3, 3, 0, 0, 0], sequence="GGCGAAAGCC")
    grid = tetraloop_grid(Dataset([rna]), resolve_model("markov"), [0], [-1, 9])
    assert grid[["beta", "loops", "found"]].to_numpy().tolist() == [[-1, 1, 1], [9, 1, 0]]
    assert grid["exact"][0] == 100 > grid["exact"][1]
