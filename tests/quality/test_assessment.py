from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import mannwhitneyu

from rnastructure_markov.core.profile import Profile
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.formats.ct import read_ct
from rnastructure_markov.inputs.loading import load_profile
from rnastructure_markov.quality.assessment import assess

pytestmark = pytest.mark.filterwarnings("ignore::rnastructure_markov.core.errors.InputWarning")


def probed(folder, pattern):
    return {
        str(path.relative_to(folder).with_suffix("")): (
            load_profile(path.with_suffix(".fa"), path),
            next(read_ct(path.with_suffix(".ct"))).structure,
        )
        for path in sorted(folder.glob(pattern))
    }


@pytest.fixture(scope="module")
def weeks(shared):
    return probed(shared / "data/weeks", "*.shape")


def shifted(profile, by):
    padded = np.pad(profile.reactivities, 1, constant_values=np.nan)
    return replace(profile, reactivities=padded[1 - by :][: len(profile)])


def offset(quality):
    return quality.shift.offset if quality.shift else 0


def test_tpp_is_flagged_and_its_offset_helps(weeks):
    profile, reference = weeks["TPP_riboswitch"]
    before, after = assess(profile, reference), assess(shifted(profile, -1), reference)
    assert (offset(before), offset(after)) == (-1, 0)
    assert "--offset -1" in before.concerns[0]
    assert after.auc > before.auc


def test_few_profiles_are_flagged_as_they_are(weeks):
    others = [pair for name, pair in weeks.items() if not name.startswith(("TPP", "23S"))]
    assert sum(bool(offset(assess(*pair))) for pair in others) <= 3


@pytest.mark.parametrize("by", [1, -1])
def test_shifted_profiles_are_flagged_in_the_right_direction(shared, weeks, by):
    independent = probed(shared / "data/independent", "*/*.shape")
    for rnas in (weeks, independent):
        found = [
            offset(assess(shifted(profile, by), reference))
            for name, (profile, reference) in rnas.items()
            if name != "TPP_riboswitch"
        ]
        assert found.count(-by) >= 0.75 * len(found)


def test_a_stretch_out_of_register_is_located(weeks):
    profiles, references = zip(*(weeks[f"16S_hvol_domain{k}"] for k in (1, 2, 3)), strict=True)
    parts = [profiles[0], shifted(profiles[1], 1), profiles[2]]
    values = np.concatenate([part.reactivities for part in parts])
    joined = Profile("16S", "".join(part.sequence for part in parts), values)
    reference = Structure.from_dot_bracket("".join(part.dot_bracket for part in references))
    shift = assess(joined, reference).shift
    assert shift.offset == -1
    assert len(parts[0]) <= shift.stretch[0] < shift.stretch[1] < len(joined) - len(parts[2])


def test_the_unprobed_ensemble_serves_when_there_is_no_reference(weeks):
    profile, _ = weeks["16S_hvol_domain2"]
    assert [offset(assess(shifted(profile, by))) for by in (-1, 0, 1)] == [1, 0, -1]


def test_a_reagent_that_spares_a_is_not_taken_for_a_shift(shared):
    genome = shared / "data/long/sars_cov_2"
    profile = load_profile(f"{genome}.fa", f"{genome}.shape", region="28000-29903")
    assert [offset(assess(shifted(profile, by))) for by in (-1, 0, 1)] == [1, 0, -1]


def test_auc_is_the_mann_whitney_statistic(weeks):
    profile, reference = weeks["lysine_riboswitch"]
    known = ~np.isnan(profile.reactivities)
    unpaired = profile.reactivities[known & (reference.partners < 0)]
    paired = profile.reactivities[known & (reference.partners >= 0)]
    expected = mannwhitneyu(unpaired, paired).statistic / (len(unpaired) * len(paired))
    assert assess(profile, reference).auc == pytest.approx(expected)


def test_low_coverage_is_a_concern(weeks):
    assert "Only 27%" in assess(weeks["16S_ecoli_domain4"][0]).concerns[0]
