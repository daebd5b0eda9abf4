import math

import numpy as np
import pytest

from rnastructure_markov.probing.deigan import deigan_energies
from rnastructure_markov.probing.terms import Conditions

REACTIVITIES = np.array([np.nan, -2.0, 0.0, 0.1, 1.0, 9.0])


def test_terms_are_cut_toward_zero_to_tenths():
    energies = deigan_energies(REACTIVITIES, Conditions(1.8, -0.6, 0.6, truncate=True))
    assert energies.tolist() == [0.0, -0.6, -0.6, -0.4, 0.6, 3.5]


def test_terms_are_whole_for_ensembles_and_never_clipped():
    energies = deigan_energies(REACTIVITIES, Conditions(2.6, -0.8, 0.6, truncate=False))
    expected = [0, -0.8, -0.8, *(2.6 * math.log(1 + r) - 0.8 for r in (0.1, 1, 9))]
    assert energies == pytest.approx(expected)
