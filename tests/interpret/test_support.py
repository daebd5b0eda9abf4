import numpy as np
import pytest
from example import REACTIVITIES, SEQUENCE

import rnastructure_markov as rm
from rnastructure_markov.interpret.support import resampled_profiles

ERRORS = np.full(len(SEQUENCE), 1.5)


def test_noise_has_the_stated_size_and_missing_values_stay_missing():
    values, errors = np.array([1.0, np.nan, 0.2]), np.array([0.5, 0.1, 0.0])
    copies = np.array(list(resampled_profiles(values, errors, 4000, seed=0)))
    np.testing.assert_allclose(copies.mean(axis=0), values, atol=0.03)
    np.testing.assert_allclose(copies.std(axis=0), [0.5, np.nan, 0], atol=0.03)


def test_support_matches_counting_by_hand():
    found = rm.helix_support(SEQUENCE, REACTIVITIES, ERRORS, replicates=25, seed=3, celsius=45)
    profiles = resampled_profiles(REACTIVITIES, ERRORS, 25, seed=3)
    folds = [set(rm.fold(SEQUENCE, profile, celsius=45).pairs) for profile in profiles]
    helices = [[(h.i + k, h.j - k) for k in range(h.length)] for h in found.helices]
    assert [pair for pairs in helices for pair in pairs] == found.prediction.pairs
    assert not any((h.i - 1, h.j + 1) in found.prediction.pairs for h in found.helices)
    for helix, pairs in zip(found.helices, helices, strict=True):
        shares = np.array([len(fold.intersection(pairs)) / len(pairs) for fold in folds])
        assert (helix.support, helix.pair_frequency) == pytest.approx(
            ((shares > 0.5).mean(), shares.mean())
        )
    assert len({helix.support for helix in found.helices}) > 2


def test_the_seed_decides_the_result_and_threads_do_not():
    def run(**options):
        # Much more noise, and the default model would ignore every copy alike.
        return rm.helix_support(SEQUENCE, REACTIVITIES, ERRORS / 3, replicates=12, **options)

    assert run(threads=1) == run(threads=3) != run(seed=1)


def test_errors_are_assumed_only_where_there_are_none():
    def assumed(errors):
        return rm.helix_support(SEQUENCE, REACTIVITIES, errors, replicates=1).assumed_errors

    some = np.where(np.arange(len(SEQUENCE)) < 10, np.nan, ERRORS)
    assert [assumed(e) for e in (ERRORS, some, None, 0 * ERRORS)] == [0, 10, 117, 117]


def test_a_structure_without_pairs_has_no_helices():
    assert rm.helix_support("AAAAAAA", [0.5] * 7, replicates=2).helices == []


@pytest.mark.parametrize(
    "bad",
    [
        {"reactivities": None},
        {"standard_errors": -ERRORS},
        {"standard_errors": [0.1]},
        {"model": "none"},
        {"replicates": 0},
        {"replicates": 2.5},
        {"noise": np.nan},
    ],
)
def test_bad_input_is_refused(bad):
    with pytest.raises(rm.InputError):
        rm.helix_support(SEQUENCE, **{"reactivities": REACTIVITIES} | bad)
