import csv
import subprocess
import sys
import tracemalloc
import warnings

import numpy as np
import pytest

from rnastructure_markov.core.errors import InputError, InputWarning
from rnastructure_markov.formats.shape import read_shape, write_shape
from rnastructure_markov.inputs.loading import Unloaded, load_profile, load_profiles, try_profiles
from rnastructure_markov.quality.scale import UNIT_SCALE_FACTOR, normalise

pytestmark = pytest.mark.filterwarnings("ignore::rnastructure_markov.core.errors.InputWarning")

SEQUENCE = "ACGU" * 15
VALUES = np.tile([0.1, 0.2, 1.5, 0.05, 0.9], 12)


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        with path.open("w") as handle:
            handle.write(content) if isinstance(content, str) else write_shape(handle, content)
        return path

    return save


@pytest.fixture
def fasta(save):
    return save("x.fa", f">x\n{SEQUENCE}\n")


def test_every_real_profile_is_accepted_and_known_for_what_it_is(shared):
    data = shared / "data"
    with (data / "independent/INDEX.tsv").open() as index:
        dms = {
            (row["set"], row["name"])
            for row in csv.DictReader(index, delimiter="\t")
            if row["reagent"] == "DMS"
        }
    folders = ("weeks", "shapeknots", "independent", "long")
    paths = [path for folder in folders for path in (data / folder).rglob("*.shape")]
    assert (len(paths), len(dms)) == (130, 30)
    for path in paths:
        profile = load_profile(path.with_suffix(".fa"), path)
        assert profile.reagent == ("dms" if (path.parent.name, path.stem) in dms else "shape")
        factor = UNIT_SCALE_FACTOR if "ribonanza" in path.parent.name else 1
        np.testing.assert_array_equal(profile.reactivities, read_shape(path, len(profile)) * factor)
        assert bool(profile.notes) == (factor != 1 or profile.reagent == "dms")


def test_weeks_profiles_on_other_scales(shared, save):
    for path in (shared / "data/weeks").glob("*.shape"):
        fasta = path.with_suffix(".fa")
        values = load_profile(fasta, path).reactivities
        for factor, fault in ((10, "too high"), (0.02, "too low")):
            with pytest.raises(InputError, match=f"{fault}.*--normalise box-plot"):
                load_profile(fasta, save("scaled.shape", values * factor), any_scale=False)
        for unit in (normalise(values, "winsorise")[0], np.clip(values, 0, 1)):
            loaded = load_profile(fasta, save("scaled.shape", unit))
            np.testing.assert_allclose(loaded.reactivities, unit * UNIT_SCALE_FACTOR)


def test_real_files_with_raw_rates_or_dms(shared):
    counts = load_profile(shared / "formats/csv/seismic_mask-position-table.csv")
    assert counts.reagent == "dms4"
    assert "normalised by the box-plot rule" in counts.notes[1]
    assert load_profile(shared / "formats/profile/DMS_TPP_profile.txt").reagent == "dms4"
    with pytest.warns(InputWarning, match="untreated control"):
        assert load_profile(shared / "formats/rdat/TRNAPH_1M7_0000.rdat").name.endswith("#1")


def test_the_options_that_a_refusal_names_work(fasta, save):
    raw = save("raw.shape", VALUES * 100)
    fixed = load_profile(fasta, raw, normalise="box-plot")
    np.testing.assert_allclose(fixed.reactivities, VALUES / 0.9)
    np.testing.assert_allclose(
        load_profile(fasta, raw, normalise="none").reactivities, VALUES * 100
    )


def test_dms_is_never_silently_shape(fasta, save):
    values = np.where(np.arange(60) % 4 < 2, VALUES, np.nan)
    path = save("a.shape", values)
    with pytest.warns(InputWarning, match="read as DMS"):
        assert load_profile(fasta, path).reagent == "dms"
    with pytest.warns(InputWarning, match="looks like DMS"):
        assert load_profile(fasta, path, reagent="shape").reagent == "shape"
    assert load_profile(fasta, path, reagent="dms").notes == ()
    slipped = save("b.shape", np.roll(values, 1))
    with pytest.raises(InputError, match="DMS data out of register: moved by -1"):
        load_profile(fasta, slipped)
    assert load_profile(fasta, slipped, offset=-1).reagent == "dms"
    with pytest.warns(InputWarning, match="suggests DMS"):
        load_profile(fasta, save("x_DMS.shape", VALUES))
    assert load_profile(fasta, save("x_DMSO.shape", VALUES)).notes == ()


def test_replicates_are_normalised_before_they_are_averaged(fasta, save):
    first, second = save("1.shape", VALUES), save("2.shape", VALUES * 50)
    profile = load_profile(fasta, first, replicates=[second], normalise="2-8")
    np.testing.assert_allclose(profile.reactivities, VALUES / 1.5)
    np.testing.assert_allclose(profile.standard_errors, 0, atol=1e-9)


def test_offset_region_and_column(fasta, save):
    rows = "".join(f"{i},{v},{v * 2}\n" for i, v in enumerate(VALUES, 800))
    table = save("t.csv", f"position,one,two\n{rows}")
    profile = load_profile(fasta, table, column="Two", offset=-799, region="3-5")
    assert (profile.sequence, profile.start) == ("GUA", 3)
    np.testing.assert_array_equal(profile.reactivities, VALUES[2:5] * 2)
    with pytest.raises(InputError, match="runs from 1 to 60"):
        load_profile(fasta, region="50-61")


def test_an_offset_moves_values_against_their_own_letters(fasta, save):
    rows = zip(range(1, 61), VALUES, SEQUENCE, strict=True)
    path = save("x.map", "".join(f"{i}\t{value}\t0.1\t{base}\n" for i, value, base in rows))
    for files in ([path], [fasta, path]):
        moved = load_profile(*files, offset=1).reactivities
        np.testing.assert_array_equal(moved, [np.nan, *VALUES[:-1]])


def test_records_match_by_name_in_any_order_and_all_are_accounted_for(save):
    names = ["a", "b note", "lost", "c/../d", "bad", "short"]
    fasta = save("s.fa", "".join(f">{n}\n{'AC!' if n == 'bad' else 'ACGUA'}\n" for n in names))
    values = {"c/../d": "3 1 1 1 1", "spare": "0 0 0 0 1", "short": "1 1 1 1 1 1"}
    values |= {"b": "2 1 1 1 1", "a": "1 1 1 1 1"}
    shape = save("s.shape", "".join(f">{name}\n{row}\n" for name, row in values.items()))
    with pytest.warns(InputWarning, match="1 of its profiles match no sequence, such as 'spare'"):
        results = list(try_profiles(fasta, shape))
    assert [result.name for result in results] == names
    assert [
        ("skipped" if r.skipped else "failed") if isinstance(r, Unloaded) else r.reactivities[0]
        for r in results
    ] == [1, 2, "skipped", 3, "failed", "failed"]
    with pytest.raises(InputError, match="no profile for 'lost'"):
        list(load_profiles(fasta, shape))
    for wanted in ("b", "2"):
        assert load_profile(fasta, shape, record=wanted).reactivities[0] == 2


def test_a_shared_first_word_matches_nothing_by_itself(save):
    fasta = save("s.fa", ">tRNA Phe\nACGUA\n>tRNA Asp\nACGUA\n")
    phe, asp = try_profiles(fasta, save("s.shape", ">tRNA Asp\n2 1 1 1 1\n>z\n1 1 1 1 1\n"))
    assert phe.skipped
    assert asp.reactivities[0] == 2


def test_two_profiles_of_one_name_are_refused(fasta, save):
    row = " ".join(map(str, VALUES))
    shape = save("s.shape", f">x\n{row}\n>x\n{row}\n")
    with pytest.raises(InputError, match="more than one record"):
        load_profile(fasta, shape)
    assert load_profile(fasta, shape, record="2").name == "x"


def test_folders(save, tmp_path):
    fasta = save("all.fa", f">a:1 note\n{SEQUENCE}\n>b\n{SEQUENCE}\n")
    save("each/a_1.shape", VALUES)
    save("each/b.shape", VALUES * 2)
    assert [p.reactivities[0] for p in load_profiles(fasta, tmp_path / "each")] == [0.1, 0.2]
    save("each/b.fa", f">b\n{SEQUENCE}\n")
    lone, paired = try_profiles(tmp_path / "each")
    assert "no sequence" in str(lone.error)
    assert paired.reactivities[0] == 0.2


def test_many_records_take_flat_memory_and_few_warnings(save):
    row = " ".join(map(str, np.clip(VALUES, 0, 1)))
    peaks = []
    for count in (1200, 2400):
        fasta = save("s.fa", "".join(f">t{k}\n{SEQUENCE}\n" for k in range(count)))
        shape = save("s.shape", "".join(f">t{k}\n{row}\n" for k in range(count)))
        tracemalloc.start()
        with warnings.catch_warnings(record=True) as told:
            warnings.simplefilter("always")
            assert sum(bool(profile.notes) for profile in load_profiles(fasta, shape)) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert len(told) == 4
        assert f"{count - 3} more" in str(told[-1].message)
    assert peaks[1] < peaks[0] + 100_000


def test_standard_input_and_no_heavy_imports(fasta, save):
    code = (
        "import sys; from rnastructure_markov.inputs.loading import load_profile;"
        "print(load_profile('-', sys.argv[1]).reactivities[2],"
        "{'scipy', 'pandas', 'openpyxl', 'rich', 'xml'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", code, save("x.shape", VALUES)]
    done = subprocess.run(command, input=fasta.read_bytes(), capture_output=True, check=True)
    assert done.stdout == b"1.5 set()\n"
