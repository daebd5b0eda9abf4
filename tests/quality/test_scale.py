import numpy as np
import pytest

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.quality.reagent import Likely, likely_reagent
from rnastructure_markov.quality.replicates import average_replicates
from rnastructure_markov.quality.scale import METHODS, normalise

RAMP = np.arange(1.0, 101)


def test_divisors_worked_by_hand():
    assert normalise(RAMP, "2-8")[1] == np.mean(range(91, 99))
    # The limit is 90, above 1.5 interquartile ranges, and the tenth below it is averaged.
    assert normalise(RAMP, "box-plot")[1] == np.mean(range(80, 90))
    # Here 1.5 interquartile ranges reach higher, and only the three outliers go.
    spread = np.concatenate([np.zeros(50), RAMP[50:] + 100, [500, 600, 700]])
    assert normalise(spread, "box-plot")[1] == np.mean(range(191, 201))
    low, high = np.percentile(RAMP, [5, 95])
    expected = np.clip(RAMP, low, high) / high
    np.testing.assert_allclose(normalise(RAMP, "winsorise")[0], expected)


@pytest.mark.parametrize("method", METHODS)
def test_the_unit_does_not_matter_and_missing_stays_missing(method):
    values = np.random.default_rng(0).exponential(size=200)
    values[::7] = np.nan
    normalised = normalise(values, method)[0]
    np.testing.assert_allclose(normalise(values * 1e-3, method)[0], normalised)
    np.testing.assert_array_equal(np.isnan(normalised), np.isnan(values))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("values", [np.zeros(50), -RAMP, RAMP[:3]])
def test_profiles_with_no_signal_are_refused(method, values):
    with pytest.raises(InputError):
        normalise(values, method)


def test_replicates_average_where_they_have_data():
    first, second = np.array([1, 2, np.nan]), np.array([3, np.nan, np.nan])
    mean, error = average_replicates([first, second], [np.full(3, 0.1), None])
    np.testing.assert_array_equal(mean, [2, 2, np.nan])
    np.testing.assert_allclose(error, [1, 0.1, np.nan])


@pytest.mark.parametrize(
    ("means", "likely"),
    [
        ([0.6, 0.25, 0.3, 0.45], Likely.SHAPE),
        ([0.6, 0.4, np.nan, np.nan], Likely.DMS),
        ([0.6, 0.05, 0, 0], Likely.DMS),
        ([0.6, 0.4, 0.05, 0.05], Likely.DMS),
        ([0.9, 0.8, 0.5, 0.3], Likely.DMS),
        ([0.9, 0.05, 0.05, 0.05], Likely.UNCLEAR),
    ],
)
def test_reagent_by_letter(means, likely):
    values = np.tile(means, 200) * np.random.default_rng(0).exponential(size=800)
    assert likely_reagent("ACGU" * 200, values) is likely
