import numpy as np
import pytest

from rnastructure_markov.core.statistics import auc, average_precision

POSITIVE = np.array([1, 0, 1, 1, 0, 0, 1, 0, 1, 0, 0], bool)
TIED = np.array([0.9, 0.9, 0.5, 0.5, 0.5, 0.2, 0.2, -1, 2, 0.7, -1])


def test_tied_scores_give_what_scikit_learn_gives():
    assert auc(POSITIVE, TIED) == pytest.approx(0.7)
    assert average_precision(POSITIVE, TIED) == pytest.approx(0.673015873)


def test_equal_scores_tell_nothing():
    assert auc(POSITIVE, np.ones(11)) == 0.5
    assert average_precision(POSITIVE, np.ones(11)) == pytest.approx(5 / 11)


def test_auc_leaves_out_missing_scores():
    assert auc(np.array([True, True, False]), np.array([1, np.nan, 0])) == 1
    assert np.isnan(auc(np.array([True, False]), np.array([1, np.nan])))
