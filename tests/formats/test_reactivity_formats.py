"""The files that probing pipelines write, and those with a line or a row for each RNA."""

import csv
import io
import json

import numpy as np
import pytest
from command_line import rnamarkov

import rnastructure_markov as rm
from rnastructure_markov.formats.description import Sample
from rnastructure_markov.formats.registry import read_records
from rnastructure_markov.formats.rf_xml import RNA_FRAMEWORK
from rnastructure_markov.formats.source import Source
from rnastructure_markov.formats.tracks import write_bp

SEQUENCE, MARKS = "GGCGAAAACGCC", "((((....))))"
VALUES = [0.1, 0.2, 0.0, 0.3, 1.5, 1.1, 0.9, 1.7, 0.2, 0.1, 0.05, 0.4]
COMMAS, TABS, SPACES = (mark.join(map(str, VALUES)) for mark in ",\t ")


@pytest.fixture
def read(tmp_path):
    def records(text, name="x.txt", **choices):
        (path := tmp_path / name).write_text(text)
        return list(read_records(path, **choices))

    return records


def values(record):
    assert record.fault is None
    return [None if np.isnan(value) else value for value in record.rows.values.tolist()]


def fault(read, text, name="x.txt", **choices):
    try:
        return next(str(r.fault) for r in read(text, name, **choices) if r.fault)
    except rm.InputError as error:
        return str(error)


CLUSTERS = """Relationship,,Informative,Informative,Informative,Mutated,Mutated,Mutated
K,,1,2,2,1,2,2
Cluster,,1,1,2,1,1,2
Position,Base,,,,,,
11,A,300.0,200.0,100.0,30.0,10.0,20.0
12,G,,,,,,
13,C,300.0,200.0,100.0,3.0,2.0,1.0
"""


@pytest.mark.parametrize(
    "text",
    [
        CLUSTERS,
        CLUSTERS.replace(",", "\t"),
        "My sample\n" + CLUSTERS.replace("K,", "Order,").replace("Informative", "Unambiguous"),
    ],
)
def test_a_seismic_cluster_is_a_record(read, text):
    records = read(text)
    assert [r.name for r in records] == ["x_cluster-1-1", "x_cluster-2-1", "x_cluster-2-2"]
    assert [values(r) for r in records[1:]] == [[0.05, None, 0.01], [0.2, None, 0.01]]
    assert (records[2].sequence, records[2].start, records[2].rows.raw) == ("AGC", 11, True)


def test_seismic_counts_are_always_divided_by_the_informative_reads(read):
    table = "Position,Base,Covered,Informative,Matched,Mutated,Subbed\n"
    table += "1,A,120,100,90,10,8\n2,C,120,100,98,2,1\n"
    assert values(*read(table, "filter-position-table.csv")) == [0.1, 0.02]
    (record,) = read(table, column="subbed")
    assert (values(record), record.rows.column) == ([0.08, 0.01], "Subbed / Informative")
    assert "choose from 6 (Mutated)" in fault(read, table, column="Covered")
    assert [r.name for r in read(CLUSTERS, column="7")] == ["x_cluster-2-1"]
    assert "line 7: there are 7 cells" in fault(read, CLUSTERS.replace("3.0,2.0", "2.0"))


STATES = """2 components; BIC=10.5
p 0.7 0.3
Nt\tSeq\tnReact\tRaw\t\tnReact\tRaw\t\tBackground
1\tG\tnan\tnan\t\tnan\tnan\t\t0.0000
2\tA\t1.2\t0.06\t\t0.1\t0.005\t\t0.0010 i
3\tC\t0.2\t0.01\t\t0.8\t0.04\t\t0.0010
"""


@pytest.mark.parametrize("separator", ["\t", ",", "  "])
def test_a_dancemapper_state_is_a_record(read, separator):
    first, second = read(STATES.replace("\t", separator))
    assert (values(first), values(second)) == ([None, 1.2, 0.2], [None, 0.1, 0.8])
    assert (second.name, second.sequence, second.rows.reagent) == ("x_state-2", "GAC", "dms")
    assert second.rows.rates[1:].tolist() == [0.005, 0.04]


def test_a_dancemapper_column_may_be_chosen_but_not_the_control(read):
    assert [r.name for r in read(STATES, column="6")] == ["x_state-2"]
    assert [r.rows.raw for r in read(STATES, column="Raw")] == [True, True]
    assert "names no column of values" in fault(read, STATES, column="Background")


def test_a_sequence_does_not_take_the_first_state_unasked(tmp_path):
    (tmp_path / "x.txt").write_text(STATES)
    (tmp_path / "x.fa").write_text(">x\nGAC\n")
    with pytest.raises(rm.InputError, match="--record"):
        rm.load_profile(tmp_path / "x.fa", tmp_path / "x.txt")


@pytest.mark.parametrize("name", ["x.react", "x.txt"])
def test_structurefold(read, name):
    records = read(f"t1\n{TABS}\tNA\n1017\n{TABS}\nGUAA\n{TABS}\n", name)
    assert [r.name for r in records] == ["t1", "1017", "GUAA"]
    assert [values(r) for r in records] == [[*VALUES, None], VALUES, VALUES]
    assert "'b' has no values" in fault(read, f"a\n{TABS}\nb\nc\n{TABS}\n", name)
    assert "line 3: there is no name" in fault(read, f"a\n{TABS}\n{TABS}\nc\n{TABS}\n", name)


@pytest.mark.parametrize("indent", [None, 2])
def test_dreem_json(read, indent):
    section = {"section_start": 5, "sequence": "GAC", "pop_avg": {"sub_rate": [0, 0.1, None]}}
    sample = {"sample": "s", "a": {"full": section}, "b": {"one": section, "two": section}}
    records = read(json.dumps(sample, indent=indent))
    assert [r.name for r in records] == ["a", "b_one", "b_two"]
    assert (values(records[0]), records[0].start, records[0].rows.raw) == ([0, 0.1, None], 5, True)
    section["sequence"] = "GACC"
    assert "3 values of sub_rate for 4" in fault(read, json.dumps(sample, indent=indent))
    assert "JSON is damaged" in fault(read, json.dumps(sample, indent=indent)[:-9])


def test_seismic_json_lists_only_the_unmasked_positions(tmp_path):
    section = {"#section_start": 3, "#section_end": 6, "#positions": [3, 5]}
    section |= {"average": {"sub_rate": [0.1, 0.2]}, "cluster 2-1": {"sub_rate": [0.3, 0.4]}}
    sample = {"#sample": "s", "r": {"#sequence": SEQUENCE, "part": section}}
    (path := tmp_path / "s.json").write_text(json.dumps(sample))
    profile = rm.load_profile(path, record="r_part_cluster-2-1", normalise="none", reagent="shape")
    assert (profile.sequence, profile.start) == ("CGAA", 3)
    np.testing.assert_array_equal(profile.reactivities, [0.3, np.nan, 0.4, np.nan])


FIELDS = {"id": "a", "sequence": SEQUENCE, "structure": MARKS, "reactivity": VALUES}
WRAPPED = "\n".join(" ".join(map(str, part)) for part in (VALUES[:6], VALUES[6:11], VALUES[11:]))


@pytest.mark.parametrize(
    ("text", "has_values", "has_structure"),
    [
        (f"name,sequence,structure\na,{SEQUENCE},{MARKS}\n", False, True),
        (f"id\tsequence\treactivity\na\t{SEQUENCE}\t{COMMAS}\n", True, False),
        (f"id,sequence,reactivity\na,{SEQUENCE},{COMMAS}\n", True, False),
        (f"id sequence reactivity\na {SEQUENCE} {SPACES}\n", True, False),
        (f'Title\n,ID,Seq,SHAPE,mfe\n0,a,{SEQUENCE},"{VALUES}",{MARKS}\n', True, True),
        (f"id;seq;shape_error;shape\na;{SEQUENCE};{'9 ' * 12};{SPACES}\n", True, False),
        (f"id,seq,{','.join(map(str, range(1, 13)))}\na,{SEQUENCE},{COMMAS}\n", True, False),
        (f"a\n{SEQUENCE}\n{COMMAS}\n", True, False),
        (f"a\n{SEQUENCE}\n{MARKS}\n{COMMAS}\n", True, True),
        (f">a\n{SEQUENCE}\n{MARKS}\n{TABS}\n", True, True),
        (f">a\n{SEQUENCE}\n{SPACES}\n\n{MARKS} (-3.20)\n", True, True),
        (f">a\n{SEQUENCE[:7]}\n{SEQUENCE[7:]}\n{WRAPPED}\n", True, False),
        (f"{SPACES}\n\n{MARKS}\n>a\n{SEQUENCE}\n", True, True),
        (f"{MARKS}\n>a\n{SEQUENCE}\n", False, True),
        (json.dumps(FIELDS), True, True),
        (json.dumps([FIELDS], indent=1), True, True),
    ],
)
def test_a_whole_rna_in_a_row_or_a_few_lines(read, text, has_values, has_structure):
    (record,) = read(text)
    assert (record.name, record.checked_sequence(), record.notes) == ("a", SEQUENCE, ())
    assert (record.rows and values(record)) == (VALUES if has_values else None)
    assert (record.structure and record.structure.dot_bracket) == (MARKS if has_structure else None)
    if has_values and "0.3" in text:
        short = text.replace(SEQUENCE[7:], SEQUENCE[7:] + "A").replace(MARKS, MARKS + ".")
        assert "12 values for 13 nucleotides" in fault(read, short)


def test_two_lists_of_values_need_a_choice(read):
    table = f"id\tsequence\tshape\tdms\na\t{SEQUENCE}\t{'1,' * 11}1\t{COMMAS}\n"
    assert "--column" in fault(read, table)
    (record,) = read(table, column="dms")
    assert (values(record), record.rows.reagent, record.rows.column) == (VALUES, "dms", "dms")


def test_a_list_that_is_not_named_as_reactivities_is_not_read_as_them(read):
    (record,) = read(f"sequence\tstructure\tentropy\n{SEQUENCE}\t{MARKS}\t{COMMAS}\n")
    assert record.rows is None and "entropy" in record.notes[0]
    assert "--column" in fault(read, f"sequence\tentropy\n{SEQUENCE}\t{COMMAS}\n")


def test_a_long_run_of_missing_values_is_no_sequence(read):
    (record,) = read(f">a\n{'A' * 60}{SEQUENCE}\n{'NaN ' * 60}{SPACES}\n")
    assert values(record) == [None] * 60 + VALUES


def test_a_genomes_values_fit_in_one_cell(read):
    (record,) = read(f'sequence,reactivity\n{SEQUENCE * 3000},"{VALUES * 3000}"\n')
    assert values(record) == VALUES * 3000


def test_values_above_an_alignment_follow_its_columns(read):
    first, second = read(f"{SPACES}\n{MARKS}\n>a\n{SEQUENCE}\n>b\n-GCGAA.ACGCC\n")
    assert values(first) == VALUES
    assert (second.sequence, second.structure.dot_bracket) == ("GCGAAACGCC", "(((...))).")
    assert values(second) == VALUES[1:6] + VALUES[7:] and second.notes


def test_values_in_a_late_fasta_record(read):
    *_, plain, last = read(f">p\n{SEQUENCE}\n" * 20 + f">a\n{SEQUENCE}\n{COMMAS}\n")
    assert (plain.rows, values(last)) == (None, VALUES)


def test_evidence_files(read):
    assert values(*read("1 G e1 0.5\n2 A e1 -1.0e+00\n3 C e1 0\n")) == [0.5, None, 0]
    first, second = read("1 G t2 0.5 1 3\n2 A t2 0.1 2 -1\n3 C t2 0.2 3 1\n", "x.bpseq")
    assert (values(first), values(second)) == ([0.5, 0.1, 0.2], [1, 2, 3])
    assert (first.sequence, first.structure.dot_bracket) == ("GAC", "(.)")
    assert "line 2" in fault(read, "1 G e1 0.5\n2 A 0.1\n3 C e1 0\n")


BED = "a\t0\t1\t.\t0.5\t+\na\t2\t3\t.\t1.5\t+\nb\t4\t5\t.\t0.2\t+\n"


@pytest.mark.parametrize("name", ["x.bed", "x.txt"])
@pytest.mark.parametrize(
    "text",
    [
        BED,
        BED.replace("\t+", ""),
        "track name=x\n" + BED,
        "chrom\tstart\tend\tname\tscore\tstrand\n" + BED,
        BED.replace("+", "+\t0\t0\t255,0,0"),
    ],
)
def test_bed_scores_lie_at_start_plus_one(read, text, name):
    first, second = read(text, name)
    assert (first.rows.positions.tolist(), values(first), second.name) == ([1, 3], [0.5, 1.5], "b")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BED.replace("1.5\t+", "1.5\t-"), "line 2: this BED row is on the minus strand"),
        (BED.replace("2\t3", "2\t30"), "line 2: in a BED file of reactivities"),
        (BED.replace("\t.\t", "\t7\t"), "4 (name), 5 (score)"),
        ("a\t0\t1\t0.5\t-\n", "minus strand"),
        ("track type=bedGraph\na\t0\t1\t0.5\t-\n", "minus strand"),
        ("a\t0\t50\texon\n", "lists regions"),
    ],
)
def test_bed_that_is_not_a_profile_is_refused(read, text, message):
    assert message in fault(read, text, "x.bed")


def rdat(annotation, more=""):
    return (
        f"RDAT_VERSION 0.34\nNAME x\nSEQUENCE {SEQUENCE}\nOFFSET 10\n{more}\n"
        f"ANNOTATION_DATA:1 {annotation}\nREACTIVITY:1 {SPACES}\n"
    )


@pytest.mark.parametrize(
    ("label", "start"),
    [("WT", "GGCG"), ("GC(12:13)AU", "GAUG"), ("G11A:G14U", "AGCU"), (" G11A, G14U", "AGCU")],
)
def test_rdat_mutations_are_applied(read, label, start):
    assert read(rdat(f"mutation:{label}"))[0].checked_sequence() == start + SEQUENCE[4:]


@pytest.mark.parametrize("label", ["G11del", "G11A:Lib2", "GC(12:14)AU", "GC(12:13)A", "A12U", ""])
def test_an_rdat_mutation_that_cannot_be_applied_fails_its_row(read, label):
    assert "line 6: mutation" in fault(read, rdat(f"mutation:{label}"))


def test_rdat_passes_over_nothing_silently(read):
    (record,) = read(rdat("", f"STRUCTURE {MARKS[1:]}"))
    assert "line 5" in record.notes[0] and "11 marks for 12" in record.notes[0]
    assert "MUTPOS" in fault(read, rdat("", "MUTPOS 12"))
    assert "second REACTIVITY" in fault(read, rdat("", f"REACTIVITY:1 {'1 ' * 12}"))


@pytest.mark.parametrize(
    ("attributes", "probe", "reagent", "normalised"),
    [
        ('norm="Mitchell" reactive="ACGT"', "", "dms", True),
        ('norm="Box-plot" reactive="ACGT" scoring="Zubradt"', "", None, True),
        ('norm="raw" reactive="AC"', "", "dms", False),
        ('reactive="GT"', "", "a reagent for G and U", False),
        ('reactive="GT"', "CMCT", "CMCT", False),
        ('reactive="ACGT"', "DMS", "dms", False),
        ('reactive="AC"', "2A3", "shape", False),
    ],
)
def test_what_rna_framework_declares(read, attributes, probe, reagent, normalised):
    (record,) = read(
        f"<data {attributes}><meta-data><probe>{probe}</probe></meta-data><transcript id='a'>"
        f"<sequence>{SEQUENCE}</sequence><reactivity>{COMMAS}</reactivity></transcript></data>"
    )
    assert (record.rows.reagent, record.rows.normalised) == (reagent, normalised)


def test_other_xml_is_not_rna_frameworks(tmp_path):
    (path := tmp_path / "x.xml").write_text('<?xml version="1.0"?>\n<VARNASession><data/>')
    assert not RNA_FRAMEWORK.test(Sample(Source(path)))


def test_arcs_with_no_pair_have_no_colours():
    write_bp(handle := io.StringIO(), "x", [0], [9], [0.01])
    assert handle.getvalue().startswith("# no pair") and "color" not in handle.getvalue()


@pytest.mark.parametrize(
    "folder", ["dance/", "dreem/", "shapewarp/", "squarna/SAM", "eterna/ETC", "intron/chrI_87337.x"]
)
def test_real_files(shared, folder):
    with (shared / "formats/more/expected.tsv").open() as table:
        row = next(r for r in csv.DictReader(table, delimiter="\t") if r["file"].startswith(folder))
    path = shared / "formats/more" / row["file"]
    records = list(read_records(path))
    assert len(records) == int(row["records"]) and not any(r.fault for r in records)
    found = json.loads(rnamarkov("inspect", path, "--record", "1", "--json").out)
    for key in ("length", "with_data", "first_position_with_data", "value_sum", "pairs"):
        assert not row[key] or found[key] == pytest.approx(float(row[key]), abs=1e-3)
