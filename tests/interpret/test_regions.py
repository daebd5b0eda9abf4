import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.interpret import regions
from rnastructure_markov.interpret.regions import RegionCriteria, rolling_median, scan_regions

LENGTH = 400


def slow_median(values, window):
    medians = []
    for k in range(len(values)):
        inside = values[max(0, k - window // 2) : k + window // 2 + 1]
        known = inside[~np.isnan(inside)]
        medians.append(np.median(known) if 4 * len(known) >= len(inside) else np.nan)
    return medians


@given(
    st.lists(st.floats(-1, 5) | st.just(np.nan), min_size=1, max_size=80),
    st.sampled_from([1, 3, 9, 55, 999]),
)
def test_rolling_median_matches_the_definition(values, window):
    values = np.array(values)
    np.testing.assert_allclose(rolling_median(values, window), slow_median(values, window))


def test_rolling_median_has_no_seams_between_blocks(monkeypatch):
    monkeypatch.setattr(regions, "WINDOWS_AT_ONCE", 7)
    values = np.random.default_rng(0).random(100)
    np.testing.assert_allclose(rolling_median(values, 55), slow_median(values, 55))


def low_in(*spans):
    track = np.ones(LENGTH)
    for start, end in spans:
        track[start:end] = 0.0
    return track


def scan(reactivities, entropy, pairs=(), **criteria):
    criteria = RegionCriteria(**{"max_reactivity": 0.3, "max_entropy": 0.3} | criteria)
    pairing = Structure.from_pairs(LENGTH, pairs)
    return scan_regions("A" * LENGTH, pairing, reactivities, entropy, criteria)


def spans(result):
    return [(region.start, region.end) for region in result.regions]


def test_both_tracks_must_be_low():
    assert spans(scan(low_in((50, 200), (300, 400)), low_in((100, 260)))) == [(100, 200)]


def test_short_runs_are_dropped_and_near_ones_joined():
    track = low_in((0, 40), (49, 89), (99, 139), (200, 239))
    assert spans(scan(track, track, window=1)) == [(0, 89), (99, 139)]


def test_a_region_keeps_its_own_pairs_or_widens_to_hold_the_others():
    track, pairs = low_in((100, 200)), [(90, 210), (95, 105), (110, 120), (190, 205)]
    (region,) = scan(track, track, pairs).regions
    assert region.pairing.pairs == [(10, 20)]
    assert len(region.structure) == len(region.sequence) == 100
    (region,) = scan(track, track, pairs, whole_pairs=True).regions
    assert (region.start, region.end, len(region.pairing.pairs)) == (95, 206, 3)


def test_missing_data_stays_missing_and_is_not_low():
    reactivities = low_in((0, LENGTH))
    reactivities[100:200] = reactivities[300] = np.nan
    result = scan(reactivities, low_in((0, LENGTH)))
    assert spans(result) == [(0, 100), (200, 400)]
    np.testing.assert_array_equal(np.isnan(result.median_reactivity), np.isnan(reactivities))


def test_a_profile_of_every_other_nucleotide_has_regions():
    reactivities = low_in((0, LENGTH))
    reactivities[1::2] = np.nan
    assert spans(scan(reactivities, low_in((100, 200)))) == [(100, 200)]


def test_no_data_gives_no_regions():
    assert scan(np.full(LENGTH, np.nan), low_in((0, LENGTH)), max_reactivity=None).regions == []


def test_thresholds_default_to_the_medians_of_the_whole():
    ramp = np.arange(float(LENGTH))
    result = scan(ramp, 2 * ramp, max_reactivity=None, max_entropy=None)
    assert (result.max_reactivity, result.max_entropy, spans(result)) == (199.5, 399, [(0, 200)])


@pytest.mark.parametrize(
    "bad", [{"window": 54}, {"window": -1}, {"min_length": 0}, {"max_entropy": np.nan}]
)
def test_bad_criteria_are_refused(bad):
    with pytest.raises(InputError):
        RegionCriteria(**bad)
