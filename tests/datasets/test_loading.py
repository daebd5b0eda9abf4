from dataclasses import replace

import numpy as np
import pytest
from reference_sets import simulated_dataset

from rnastructure_markov.core.errors import InputError, InputWarning
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.datasets.loading import load_dataset
from rnastructure_markov.datasets.records import Dataset, ReferenceRna
from rnastructure_markov.datasets.saving import save_dataset

DATASET = simulated_dataset(families=3)


@pytest.fixture
def folder(tmp_path):
    save_dataset(DATASET, tmp_path / "set")
    return tmp_path / "set"


@pytest.fixture
def three_files(tmp_path):
    bodies = {
        "fa": lambda rna: rna.sequence.lower().replace("u", "t"),
        "dot": lambda rna: f"{rna.sequence}\n{rna.reference.dot_bracket}",
        "shape": lambda rna: " ".join(map(str, np.nan_to_num(rna.reactivities, nan=-999))),
    }
    for step, (suffix, body) in zip((1, -1, 1), bodies.items(), strict=True):
        text = "".join(f">{rna.name}\n{body(rna)}\n" for rna in list(DATASET)[::step])
        (tmp_path / f"all.{suffix}").write_text(text)
    return tmp_path


def contents(dataset):
    return [(r.name, r.sequence, r.reactivities.tobytes(), r.reference) for r in dataset]


def rewrite(path, change):
    path.write_text("".join(change(path.read_text().splitlines(keepends=True))))


def test_a_saved_dataset_reads_back(folder):
    loaded = load_dataset(folder)
    assert contents(loaded) == contents(DATASET)
    assert [(r.family, r.nested) for r in loaded] == [(r.family, r.nested) for r in DATASET]


def test_the_authors_layout_is_matched_by_name(three_files):
    assert contents(load_dataset(three_files)) == contents(DATASET)
    assert load_dataset(three_files / "all.fa").families == [rna.name for rna in DATASET]


def test_structure_records_may_leave_out_their_sequences(three_files):
    rewrite(three_files / "all.dot", lambda lines: [x for x in lines if x[0] not in "ACGU"])
    assert contents(load_dataset(three_files)) == contents(DATASET)


def test_a_missing_record_is_named(three_files):
    rewrite(three_files / "all.shape", lambda lines: lines[2:])
    with pytest.raises(InputError, match=r"all\.shape: rna0_0 has no reactivities"):
        load_dataset(three_files)


@pytest.mark.parametrize("suffix", ["fa", "shape", "ct"])
def test_a_missing_file_is_named(folder, suffix):
    (folder / f"rna1_1.{suffix}").unlink()
    with pytest.raises(InputError, match=f"rna1_1 has no .*rna1_1.{suffix} is missing"):
        load_dataset(folder)


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("rna2_0.fa", lambda lines: [*lines, "A"], "rna2_0: the lengths differ"),
        ("rna2_0.fa", lambda lines: [lines[0], lines[1][::-1]], r"rna2_0: position \d+ is"),
        ("rna2_0.shape", lambda lines: lines[:-1], "rna2_0: .* 45 reactivities for 46"),
        ("rna2_0.shape", lambda lines: [*lines, "47\t1"], "rna2_0: .* 47 reactivities for 46"),
        ("rna2_0.shape", lambda lines: [*lines, "99\t1"], "rna2_0: .*position 99 is outside"),
        ("rna2_0.ct", lambda lines: [], r"rna2_0: .*rna2_0\.ct"),
        ("families.tsv", lambda lines: lines[:-1], "rna2_0 has no family"),
        ("families.tsv", lambda lines: [*lines, "lost\tx"], "lost is listed, but"),
    ],
)
def test_faults_name_the_rna_and_the_cause(folder, file, change, message):
    rewrite(folder / file, change)
    with pytest.raises(InputError, match=message):
        load_dataset(folder)


def test_a_family_table_may_cover_several_folders(folder):
    rows = [f"{place}/{rna.name}\t{place}\n" for place in ("other", "set") for rna in DATASET]
    (table := folder.parent / "all.tsv").write_text("profile\tfamily\n" + "".join(rows))
    assert load_dataset(folder, families=table).families == ["set"]


def test_pseudoknots_are_removed_by_energy_or_by_most_pairs(tmp_path):
    knot = Structure.from_dot_bracket("((((...[[[[[...))))...]]]]]")
    strong = Structure.from_dot_bracket("((((...........))))........")
    rna = ReferenceRna("a", "x", "GGGGAAAAUAUAAAACCCCAAAUAUAU", np.ones(27), knot, strong)
    save_dataset(Dataset([rna]), tmp_path)
    assert load_dataset(tmp_path, nesting="energy")["a"].nested == strong
    assert len(load_dataset(tmp_path, nesting="pairs")["a"].nested.pairs) == 5

    stale = Structure.from_dot_bracket("(.........................)")
    save_dataset(Dataset([replace(rna, nested=stale)]), tmp_path)
    with pytest.warns(InputWarning, match="is not used"):
        assert load_dataset(tmp_path)["a"].nested == strong
