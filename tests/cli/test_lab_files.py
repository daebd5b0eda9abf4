"""Awkward files as labs bring them, from the command line to the answer.

Models are named wherever an energy is pinned, so that a new default changes nothing here.
"""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from command_line import rnamarkov

import rnastructure_markov as rm

pytestmark = pytest.mark.filterwarnings("ignore::rnastructure_markov.core.errors.InputWarning")


@pytest.fixture
def run(shared, tmp_path, monkeypatch):
    """Runs a command line in a copy of the folder whose name ends in `kind`."""

    def run(kind, line):
        if not (copy := tmp_path / kind).exists():
            (folder,) = (shared / "faults").glob(f"*-{kind}")
            shutil.copytree(folder, copy, copy_function=shutil.copyfile)
            for path in (copy, *copy.rglob("*/")):
                path.chmod(0o755)
        monkeypatch.chdir(copy)
        return rnamarkov(*line.split())

    return run


def objects(outcome):
    assert outcome.status == 0, outcome.err
    return [json.loads(line) for line in outcome.out.splitlines()]


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("kind", "files", "energy", "told"),
    [
        ("wrong-value-column", "right.csv", -89.46, ""),
        ("wrong-value-column", "dmso.csv", -89.46, "'Reactivity 1M7'"),
        ("wrong-value-column", "sd.csv", -89.46, "'Mean reactivity'"),
        ("wrong-value-column", "rate.csv", -89.46, "'Normalized SHAPE'"),
        ("wrong-position-column", "5S.fa --shape right.csv", -82.60, ""),
        ("wrong-position-column", "5S.fa --shape rownumber.csv", -82.60, ""),
        ("wrong-position-column", "5S.fa --shape from_R.csv", -82.60, ""),
        ("wrong-position-column", "5S.fa --shape bed.tsv", -82.60, ""),
        ("wrong-position-column", "5S.fa --shape sorted.csv", -89.46, ""),
        ("wrong-position-column", "5S.fa --shape n_column.csv", -89.46, ""),
        ("wrong-position-column", "descending.csv", -89.46, ""),
        ("offset-leaves-letters", "from21.csv", -79.98, ""),
        ("offset-leaves-letters", "from21.csv --offset -20", -79.98, "renumbered from 1"),
        ("folder-picks-wrong-file", "in", -89.46, ""),
        ("missing-marks-as-data", "5S.fa --shape right.shape", -79.81, ""),
        ("missing-marks-as-data", "5S.fa --shape minus100.shape", -79.81, "-100 were read as"),
        ("missing-marks-as-data", "5S.fa --shape minus1.shape", -79.81, "-1 were read as"),
        ("profile-stops-short", "5S.fa --shape trimmed.shape", -71.00, "106 of 120"),
        ("workbook-with-notes", "two_sheets.xlsx", -89.46, "'Notes' passed over"),
        ("two-missing-markers", "rna.fa --shape clean.shape", -72.34, ""),
        ("two-missing-markers", "rna.fa --shape rna.shape", -72.34, "-20 were read as"),
        ("unrelated-replicates-averaged", "rep1.map --replicate rep2.map", -71.01, "r = 0.06"),
        ("values-before-fasta-dropped", "rna.afa", -22.78, ""),
        ("qushape-report", "rna.fa --shape report.txt --column normDiff", -93.06, ""),
        ("qushape-report", "report.txt", -93.06, ""),
        ("tiled-amplicons", "rna.fa --shape part1.xml --replicate part2.xml", -93.06, "51-112"),
        ("a-row-an-rna", "values.tsv", -22.78, ""),
        ("a-row-an-rna", "query.txt", -22.78, ""),
        ("a-row-an-rna", "with_values.fas", -22.78, ""),
        ("eternafold-bpseq", "rna.bpp2seq", -22.78, ""),
        ("bed6", "rna.fa --shape rna.bed", -22.78, ""),
    ],
)
def test_shape_files_fold_right(run, kind, files, energy, told):
    outcome = run(kind, f"fold {files} --model markov --reagent shape --format json")
    assert [round(each["energy"], 2) for each in objects(outcome)] == [energy]
    assert told in outcome.err if told else not outcome.err


@pytest.mark.parametrize(
    ("kind", "files", "source", "column"),
    [
        ("folder-picks-wrong-file", "both --reagent dms", "both/5S.dms", 1),
        ("dms-folded-as-shape", "rna.map", "rna.map", 1),
        ("dancemapper", "rna-reactivities.txt --column 3", "rna-reactivities.txt", 2),
        ("dancemapper", "rna-reactivities.txt --record 2", "rna-reactivities.txt", 4),
        ("shapemapper-dms-mode", "S_RNA_profile.txt", "S_RNA.dms", 1),
        ("shapemapper-dms-mode", "S_RNA.map", "S_RNA.dms", 1),
        ("shapemapper-dms-mode", "RNA.fa --shape S_RNA.dms", "S_RNA.dms", 1),
        ("shapemapper-dms-mode", "mitchell.xml", "S_RNA.dms", 1),
    ],
)
def test_dms_files_give_their_values(run, kind, files, source, column):
    _, out, err = run(kind, f"convert {files} --format shape")
    assert "read as DMS" in err or "--reagent" in files
    expected = np.genfromtxt(source, usecols=column, skip_header=3 * (kind == "dancemapper"))
    found = np.loadtxt(out.splitlines(), usecols=1)
    np.testing.assert_allclose(found, np.nan_to_num(expected, nan=-999), atol=1e-3)


def test_each_cluster_is_a_dms_profile(shared):
    (path,) = shared.glob("faults/*-seismic-cluster-table/*.csv")
    counts = np.genfromtxt(path, delimiter=",", skip_header=4)
    profiles = list(rm.load_profiles(path, normalise="none"))
    assert [profile.reagent for profile in profiles] == ["dms", "dms"]
    found = np.transpose([profile.reactivities for profile in profiles])
    np.testing.assert_allclose(found, counts[:, 6:8] / counts[:, 4:6])


def test_dot_bracket_constraints_force_their_pairs(run):
    (found,) = objects(
        run("dot-bracket-constraints", "fold rna.fa --constraints rna.db --format json")
    )
    pairs = rm.Structure.from_dot_bracket(found["structure"]).pairs
    assert {(k, 17 - k) for k in range(1, 5)} <= set(pairs)


@pytest.mark.parametrize(
    ("kind", "line", "cause"),
    [
        ("missing-marks-as-data", "fold 5S.fa --shape log2.shape --model markov", "logarithms"),
        ("blank-cell-shifts-columns", "convert aligned.txt --format shape", "line 36"),
        ("constraint-line-read-as-sequence", "fold rna.fa", "line 3: 'xxx"),
        ("one-rna-a-line-joined", "fold rnas.txt", "10, 18, 12 letters"),
        ("g-u-reagent-folded-as-shape", "fold rna.fa --shape rna.shape", "G and U"),
        ("g-u-reagent-folded-as-shape", "fold dms.xml --replicate edc.xml", "G and U"),
        ("two-strands-folded-as-one", "fold duplex.dbn", "2 strands (8 + 8 nt)"),
        ("drawing-files", "inspect rna.varna", "VARNA"),
        ("shapemapper-dms-mode", "fold S_RNA.mapga", "N7-G protection"),
        ("shapemapper-dms-mode", "fold S_RNA_profile.txtga", "N7-G protection"),
    ],
)
def test_refusals_name_the_cause(run, kind, line, cause):
    status, out, err = run(kind, line)
    assert (status, out) == (2, "")
    assert cause in err


@pytest.mark.parametrize(
    ("kind", "line", "told"),
    [
        ("dms-folded-as-shape", "fold by_letter.xml", "suggests DMS"),
        ("pure-noise-passes-checks", "fold noise.map", "47 of 112 are negative"),
        ("valid-scale-refused", "fold yeast18S.xml --region 1-99 --model learned", "any scale"),
        ("valid-scale-refused", "fold yeast18S.xml --region 1-99 --model markov", "again"),
        (
            "valid-scale-refused",
            "batch low.fa --shape low.icshape --model learned --max-distance 30 -o out",
            "2 done",
        ),
    ],
)
def test_doubtful_files_fold_with_a_warning(run, kind, line, told):
    status, _, err = run(kind, line)
    assert status == 0
    assert told in err


@pytest.mark.parametrize(
    ("kind", "files", "key", "expected"),
    [
        ("pure-noise-passes-checks", "noise.map", "signal", ["none"]),
        ("reagent-varies-in-a-file", "setA.shape --sequence setA.fa", "reagent", ["dms"] * 100),
        ("reagent-varies-in-a-file", "setB.shape --sequence setB.fa", "reagent", ["shape"] * 10),
        ("structurefold-react", "rnas.react --sequence rnas.fa", "with_data", [17, 15]),
        ("rnafold-p-output", "rnafold.out", "pairs", [7]),
        ("dreem-seismic-json", "sample.json", "with_data", [18]),
        ("dreem-seismic-json", "sample.json", "scale", ["raw"]),
        ("a-row-an-rna", "structures.csv", "pairs", [7]),
        ("a-row-an-rna", "columns.csv", "with_data", [18, 18]),
        ("alignments-and-databases", "rna.embl", "length", [18]),
        ("alignments-and-databases", "rna.gb", "length", [18]),
        ("alignments-and-databases", "rna.sto", "length", [18]),
        ("alignments-and-databases", "rna.aln", "length", [18, 18]),
        ("eternafold-bpseq", "rna.bpseq", "pairs", [3]),
        ("bprna-st", "rna.st", "pairs", [7]),
    ],
)
def test_what_is_read(run, kind, files, key, expected):
    found = objects(run(kind, f"inspect {files} --no-fold --json"))
    assert [record[key] for record in found] == expected


def test_raw_data_in_an_input_folder_stay(run):
    run("folder-input-overwritten", "--version")
    before = contents()
    line = "convert orig --normalise box-plot --format shape -o orig/"
    assert run("folder-input-overwritten", line).status == 2
    assert contents() == before


def test_a_reference_beside_a_genomes_results_stays(run):
    run("own-files-replaced", "--version")
    shutil.copyfile("known.ct", "5S.ct")
    before = contents()
    assert run("own-files-replaced", "genome 5S.fa --shape 5S.shape -o .").status == 2
    assert contents() == before


def test_the_second_structure_of_a_file(run):
    kind, second = "second-structure-of-a-file", ".((((........))))."
    (scored,) = objects(run(kind, "energy two.dbn --record 2 --format json"))
    assert scored["structure"] == second
    run(kind, "plot structure two.dbn --record 2 -o picked.svg")
    run(kind, f"plot structure two.dbn --structure {second} -o typed.svg")
    assert Path("picked.svg").read_text() == Path("typed.svg").read_text()


def test_a_regions_numbering_stays(run):
    rows = run("ct-numbering-lost", "convert region.ct --format ct").out.splitlines()[1:]
    assert [int(row.split()[5]) for row in rows] == list(range(301, 319))


def test_a_range_of_mutations(run):
    out = run("rdat-range-mutation", "convert m.rdat --record 3 --format fasta").out
    assert out.splitlines()[1].startswith("GCCG")


def test_every_real_file_reads_as_expected(shared):
    folder, refused = shared / "formats/more", []
    with (folder / "expected.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert len(rows) == 42
    for row in rows:
        path = folder / row["file"]
        # A track has records that its companion lacks, and its length is its last position.
        apart = row["companion"] and path.suffix != ".wig" and "trna/" not in row["file"]
        companion = ["--sequence", folder / row["companion"]] if apart else []
        outcome = rnamarkov("inspect", path, *companion, "--no-fold", "--json")
        if outcome.status:
            assert path.suffix[1:].upper() in outcome.err.partition(path.name)[2], outcome.err
            refused.append(path.suffix.lower())
            continue
        records = objects(outcome)
        assert len(records) == int(row["records"] or 1), path
        for key in list(row)[4:10]:
            if row[key]:
                assert records[0][key] == pytest.approx(float(row[key]), abs=1e-3), (path, key)
    assert sorted(refused) == [".nsd", ".varna", ".varna", ".xrna"]


def test_what_the_notes_on_the_real_files_say(shared):
    folder = shared / "formats/more"
    for name in ("dance/wt_0_deep-reactivities.txt", "trna/Ala-GGC.map", "intron/chrI_87337.xml"):
        assert rm.load_profile(folder / name, record=1).reagent == "dms"
    trna = folder / "trna"
    masked = rm.load_profile(
        trna / "mature-tRNAs.fa", trna / "Ala-GGC_profile_GU_rm.shape", record=1
    )
    assert (masked.reagent, np.isfinite(masked.reactivities).sum()) == ("dms", 35)
    assert rm.load_profile(folder / "seismic/zhang2021.ct").start == 303
    (found,) = objects(rnamarkov("inspect", folder / "rnastructure/folding4.con", "--json"))
    assert sorted(found["constraints"]["ss"]) == [69, 70, 71, 72, 73]
