"""Reagent, missing marks, noise, signal, replicates and scale, from the file to the verdict."""

import csv
import subprocess
import sys

import numpy as np
import pytest

import rnastructure_markov as rm
from rnastructure_markov.core.errors import InputError, NotFoldableError
from rnastructure_markov.core.sequence import encode
from rnastructure_markov.formats.records import Record, Rows
from rnastructure_markov.inputs.inspection import describe_file
from rnastructure_markov.inputs.loading import load_profile, load_profiles, try_profiles
from rnastructure_markov.inputs.options import Reading
from rnastructure_markov.inputs.preparation import prepare
from rnastructure_markov.pipelines.analysis import _checks
from rnastructure_markov.quality.marks import missing_marks
from rnastructure_markov.quality.replicates import averaging_note
from rnastructure_markov.quality.scale import normalise
from rnastructure_markov.quality.signal import signal_of

pytestmark = pytest.mark.filterwarnings("ignore::rnastructure_markov.core.errors.InputWarning")

SHAPE, DMS = [1, 0.6, 0.7, 0.9], [1, 0.8, 0.05, 0.08]


def probed(by_letter=SHAPE, length=200, seed=0):
    """A sequence, and values that are high and low in runs of five, as in loops and helices."""
    random = np.random.default_rng(seed)
    sequence = "".join(random.choice(list("ACGU"), length))
    runs = np.where(np.arange(length) // 5 % 2, 1.0, 0.15)
    return sequence, runs * np.take(by_letter, encode(sequence)) * random.gamma(3, 0.33, length)


def prepared(sequence, values, declared=None, **options):
    record = Record("x", "x", sequence=sequence, rows=Rows("x", values, **declared or {}))
    return prepare(record, [record], Reading(**options))


def saved(folder, records):
    fasta, shape = folder / "x.fa", folder / "x.shape"
    fasta.write_text("".join(f">t{k}\n{letters}\n" for k, (letters, _) in enumerate(records)))
    rows = (" ".join(f"{value:.4f}" for value in values) for _, values in records)
    shape.write_text("".join(f">t{k}\n{row}\n" for k, row in enumerate(rows)))
    return fasta, shape


def warned(profile):
    return {check.topic for check in _checks(profile, None, 1) if check.warning}


def test_a_few_high_g_and_u_do_not_hide_dms():
    sequence, values = probed(DMS, 80)
    values[np.flatnonzero(encode(sequence) > 1)[::10]] = 4
    assert prepared(sequence, values).reagent == "dms"


def test_normalising_letter_by_letter_is_noticed():
    sequence, raw = probed(DMS, 400)

    def by_letter(rule):
        values = raw.copy()
        for letter in range(4):
            values[encode(sequence) == letter] = rule(raw[encode(sequence) == letter])
        return prepared(sequence, values)

    def upper_band(values):
        low, high = np.percentile(values, [90, 95])
        return values / values[(values >= low) & (values < high)].mean()

    assert by_letter(upper_band).reagent == "dms"
    for method in ("box-plot", "2-8", "winsorise"):
        notes = by_letter(lambda values, method=method: normalise(values, method)[0]).notes
        assert "suggests DMS" in notes[0]


@pytest.mark.parametrize("absent", [np.nan, 0])
@pytest.mark.parametrize(("letters", "name"), [("GU", "for G and U"), ("G", "N7-G")])
def test_probes_with_no_model_are_refused_by_name(letters, name, absent):
    sequence, values = probed()
    values = np.where([letter in letters for letter in sequence], values, absent)
    with pytest.raises(NotFoldableError, match=name):
        prepared(sequence, values)
    assert "as asked" in prepared(sequence, values, reagent="shape", any_scale=True).notes[0]


def test_a_declared_reagent_wins():
    assert prepared(*probed(DMS), {"reagent": "shape"}).reagent == "shape"
    with pytest.raises(NotFoldableError, match="N7-G"):
        prepared(*probed(), {"reagent": "N7-G"})


def test_a_file_has_one_reagent_however_it_is_read(tmp_path):
    records = [probed([1, 0.9, 0.5, 0.4], 40, seed) for seed in range(40)]
    alone = [prepared(*record, any_scale=True).reagent for record in records]
    fasta, shape = saved(tmp_path, records)
    assert {profile.reagent for profile in load_profiles(fasta, shape)} == {"dms"}
    assert {d["reagent"] for d in describe_file(shape, sequence=fasta, fold=False)} == {"dms"}
    doubtful = f"t{alone.index('shape')}"
    assert load_profile(fasta, shape, record=doubtful).reagent == "dms"
    assert next(describe_file(shape, sequence=fasta, record=doubtful))["reagent"] == "dms"
    code = (
        "import sys, rnastructure_markov as rm;"
        "print(*{p.reagent for p in rm.load_profiles(*sys.argv[1:])})"
    )
    for piped, files in ((fasta, ["-", shape]), (shape, [fasta, "/dev/stdin"])):
        command = [sys.executable, "-c", code, *files]
        done = subprocess.run(command, input=piped.read_bytes(), capture_output=True, check=True)
        assert done.stdout == b"dms\n"


def test_a_record_that_contradicts_its_file_is_noted(tmp_path):
    records = [probed(seed=seed) for seed in range(12)] + [probed(DMS)]
    sequence, values = probed()
    records.append((sequence, np.where(encode(sequence) < 2, values, -999)))
    *usual, four_base, a_and_c = load_profiles(*saved(tmp_path, records))
    assert {(profile.reagent, profile.notes) for profile in usual} == {("shape", ())}
    assert (four_base.reagent, a_and_c.reagent) == ("shape", "dms")
    assert all("the reagent differs" in each.notes[-1] for each in (four_base, a_and_c))


@pytest.mark.parametrize(
    "marks",
    [{-1: 1}, {-100: 30}, {-10: 38, -20: 2}, {999: 1, -1: 9}, {-9.99: 4}, {9999: 2}, {-2: 7}],
)
def test_marks_of_any_kind_are_missing(marks):
    sequence, values = probed()
    written = np.repeat(list(marks), list(marks.values()))
    values[: len(written)], values[-1] = written, -0.1
    profile = prepared(sequence, values)
    assert np.isnan(profile.reactivities).sum() == len(written)
    assert len(profile.notes) == len(marks)


def test_outliers_limits_and_counts_are_not_marks():
    values, random = probed()[1], np.random.default_rng(0)
    for measured in (
        np.append(values, [-7.31, 120.5]),
        np.minimum(values * 100, 100),
        np.maximum(random.normal(size=500), -1),
        random.normal(0, 2, 500).round(),
        np.append((values * 20).round(), 999),
    ):
        assert missing_marks(measured) == {}


def test_logarithms_and_noise(tmp_path):
    sequence, values = probed()
    for logarithms in (np.log2(values), np.log10(values)):
        with pytest.raises(InputError, match="logarithms"):
            prepared(sequence, logarithms)
        assert "logarithms" in prepared(sequence, logarithms, any_scale=True).notes[0]
    noise = np.random.default_rng(1).normal(0, 0.7, len(sequence))
    assert "noise about 0" in prepared(sequence, noise).notes[0]
    fasta, shape = saved(tmp_path, [(sequence, noise)])
    assert "noise about 0" in next(describe_file(shape, sequence=fasta))["concerns"][-1]


@pytest.mark.parametrize("by_letter", [SHAPE, DMS])
def test_shuffled_values_show_no_signal(by_letter):
    sequence, values = probed(by_letter)
    profile = prepared(sequence, values)
    assert signal_of(profile) == "clear"
    assert "Signal" not in warned(profile)
    for letter in range(4):  # the letters' own effects stay
        places = encode(sequence) == letter
        values[places] = np.random.default_rng(letter).permutation(values[places])
    assert "Signal" in warned(prepared(sequence, values))


def test_flat_or_few_values_show_no_signal():
    for values in (np.full(80, 0.5), np.full(80, np.nan), np.tile([1, 0.3, 0.1, 0.6], 20)):
        assert signal_of(rm.Profile("x", "ACGU" * 20, values)) == "none"


def test_replicates_say_how_well_they_agree():
    sequence, values = probed()
    shuffled, first_half = np.random.default_rng(0).permutation(values), np.arange(200) < 100
    tiles = [np.where(part, values, np.nan) for part in (first_half, ~first_half)]
    assert "r = 1.00 over 200" in averaging_note(sequence, [values, values * 2], "shape")
    assert "too few nucleotides" in averaging_note(sequence, tiles, "shape")
    assert "r = 1.00 over 100" in averaging_note(sequence, [*tiles, values], "shape")
    same_a_and_c = np.where(encode(sequence) < 2, values, shuffled)
    assert "r = 1.00" in averaging_note(sequence, [values, same_a_and_c], "dms")
    note = averaging_note(sequence, [values, values, shuffled], "shape")
    assert note.startswith("the replicates disagree")
    assert "1 and 3" in note
    assert "Replicates" in warned(rm.Profile("x", sequence, values, notes=(note,)))


@pytest.mark.parametrize("factor", [0.02, 30])
def test_when_a_scale_is_refused(factor):
    sequence, values = probed()
    shape, dms = (sequence, values * factor), (sequence, probed(DMS)[1] * factor)
    for data, any_scale in ((shape, None), (shape, False), (dms, False)):
        with pytest.raises(InputError, match="the scale"):
            prepared(*data, any_scale=any_scale)
    for data, any_scale in ((shape, True), (dms, None)):
        profile = prepared(*data, any_scale=any_scale)
        np.testing.assert_array_equal(profile.reactivities, data[1])
        assert "Scale" in warned(profile)
    profile = prepared(*shape, {"normalised": True})
    np.testing.assert_allclose(profile.reactivities, normalise(values)[0])
    assert "Scale" in warned(profile)


@pytest.mark.parametrize(("factor", "unusual"), [(0.4, True), (1, False), (3, True)])
def test_an_unusual_scale_is_a_concern(tmp_path, factor, unusual):
    sequence, values = probed()
    fasta, shape = saved(tmp_path, [(sequence, values * factor - 0.01)])
    assert ("Scale" in warned(load_profile(fasta, shape))) == unusual
    concerns = next(describe_file(shape, sequence=fasta, fold=False))["concerns"]
    assert any("The scale is unusually" in concern for concern in concerns) == unusual


def test_box_plot_gives_shapemappers_own_values(shared):
    for path in (shared / "data/pair-evidence").glob("*rnasep_profile.txt"):
        again = load_profile(path, column="HQ_profile", reagent="shape", normalise="box-plot")
        own = load_profile(path, normalise="none")
        np.testing.assert_allclose(again.reactivities, own.reactivities, rtol=1e-3, atol=1e-4)


def test_shapemappers_rates_are_scaled_by_all_letters():
    sequence, values = probed(DMS)
    profile = prepared(sequence, values / 50, {"raw": True, "column": "HQ_profile"})
    np.testing.assert_allclose(profile.reactivities, normalise(values)[0])


def test_real_profiles_under_a_name_that_tells_nothing(shared, tmp_path):
    folder, told = shared / "data/more", {"four-base": [], "SHAPE": []}
    with (folder / "INDEX.tsv").open() as index:
        rows = list(csv.DictReader(index, delimiter="\t"))
    for row in rows:
        stem = folder / row["set"] / row["name"]
        for path in stem.parent.glob(f"{stem.name}.[sd][hm]*"):
            (tmp_path / "x.shape").write_bytes(path.read_bytes())
            profile = load_profile(f"{stem}.fa", tmp_path / "x.shape", any_scale=True)
            if path.suffix == ".dms4" or row["reagent"] != "DMS":
                kind = "four-base" if path.suffix == ".dms4" else "SHAPE"
                told[kind].append(any("DMS" in note for note in profile.notes))
    assert [len(each) for each in told.values()] == [178, 319]
    assert np.mean(told["four-base"]) >= 0.93
    assert np.mean(told["SHAPE"]) <= 0.05


def test_real_files_of_awkward_kinds(shared):
    faults = shared / "faults"
    for name in (
        "15-*/rna.map",
        "37-*/S_RNA.map",
        "37-*/mitchell.xml",
        "../formats/more/trna/*.map",
    ):
        assert load_profile(next(faults.glob(name))).reagent == "dms"
    for name, reagent in (("setA", "dms"), ("setB", "shape")):
        fasta = next(faults.glob(f"09-*/{name}.fa"))
        profiles = list(try_profiles(fasta, fasta.with_suffix(".shape")))
        assert {profile.reagent for profile in profiles} == {reagent}
        assert not any("differs" in note for profile in profiles for note in profile.notes)


@pytest.mark.parametrize(("peaks_at", "warns"), [([0, 1], True), ([0], False), ([0, 1, 3], False)])
def test_peaks_at_a_and_c_alone_draw_the_warning(peaks_at, warns):
    sequence, values = probed([1, 1, 1, 1], 400)
    highest = [k for k in np.argsort(-values) if encode(sequence)[k] in peaks_at]
    values[highest[:15]] = values.max() + 0.1
    assert any("suggests DMS" in note for note in prepared(sequence, values).notes) == warns
