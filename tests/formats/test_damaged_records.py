"""A fault in one record is that record's, and the others are still read."""

import io

import pytest

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.formats.records import NamedStructure
from rnastructure_markov.formats.registry import STRUCTURE_WRITERS, read_records, read_structures
from rnastructure_markov.formats.shape import read_shape

NAMES = ["a", "b", "c"]
HAIRPIN = Structure.from_dot_bracket("(((....)))")
FOURTH_ROW = "    4 A       3    5    0    4\n"


def written(kind, name):
    text = io.StringIO()
    STRUCTURE_WRITERS[kind](text, [NamedStructure(name, "GGGAAAUCCC", HAIRPIN, -2.5)])
    return text.getvalue()


@pytest.mark.parametrize("victim", NAMES)
@pytest.mark.parametrize(
    ("kind", "good", "bad"),
    [
        ("dbn", "(((....)))", "(((....))."),
        ("dbn", "(((....)))", "(((..)))"),
        ("dbn", "GGGA", "GGGE"),
        ("json", "GGGA", "GGGE"),
        ("json", '"structure"', '"struct"'),
        ("ct", FOURTH_ROW, ""),
        ("ct", FOURTH_ROW, 2 * FOURTH_ROW),
        ("ct", FOURTH_ROW, "    4 A\n"),
        ("ct", FOURTH_ROW, FOURTH_ROW.replace("0", "9")),
        ("ct", "    1 G", "    1 ?"),
        ("ct", "   10  ENERGY", "   25  ENERGY"),
        ("bpseq", "4 A 0", "4 A x"),
        ("bpseq", "4 A 0", "4 A 9"),
        ("bpseq", "1 G 10", "1 G"),
    ],
)
def test_the_other_records_are_read(tmp_path, kind, good, bad, victim):
    path = tmp_path / f"all.{kind}"
    path.write_text(
        "".join(written(kind, n).replace(good, bad if n == victim else good) for n in NAMES)
    )
    records = list(read_records(path))
    assert [record.name for record in records] == NAMES
    assert [record.structure for record in records] == [
        None if n == victim else HAIRPIN for n in NAMES
    ]
    assert f"all.{kind}, line" in str(records[NAMES.index(victim)].fault)
    with pytest.raises(InputError, match="line"):
        list(read_structures(path))


@pytest.mark.parametrize("position", ["#REF!", "inf", "one", "1.0.1"])
@pytest.mark.parametrize("row", ["{}\t0.5", "{},0.5", "{} A 0.5", "{}\t0.5\t0.1\tA"])
def test_a_first_row_with_a_bad_position_is_no_title(tmp_path, position, row):
    path = tmp_path / "x.shape"
    path.write_text("\n".join(row.format(cell) for cell in (position, 2, 3, 4, 5, 6)))
    with pytest.raises(InputError, match=r"line 1: .* is not a position"):
        read_shape(path, 6)


def test_a_title_with_a_number_is_still_a_title(tmp_path):
    path = tmp_path / "x.shape"
    path.write_text("replicate 2\n1 0.5\n2 0.25\n")
    assert read_shape(path, 2).tolist() == [0.5, 0.25]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("@read\nGGGAAAUCCC\n+\nIIIIIIIIII\n", "FASTQ"),
        ("LOCUS       X 10 bp\nORIGIN\n        1 gggaaatccc\n", "GenBank"),
        ("# STOCKHOLM 1.0\nx GGGAAAUCCC\n", "Stockholm"),
        ("(((....)))\n", "expected the sequence"),
        ("#REF!\n0.1\n0.2\n", "line 1: '#REF!'"),
    ],
)
def test_the_cause_is_named(tmp_path, text, cause):
    (path := tmp_path / "x.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        next(read_records(path)).checked_sequence()


def bedgraph(name):
    return "".join(f"{name}\t{k}\t{k + 1}\t0.{k}5\n" for k in range(6))


def variable_wig(name):
    return f"variableStep chrom={name}\n" + "".join(f"{k + 1}\t0.{k}5\n" for k in range(6))


def fixed_wig(name):
    return f"fixedStep chrom={name} start=1\n" + "".join(f"0.{k}5\n" for k in range(6))


def table(name):
    rows = "".join(f"{name},{k + 1},0.{k}5\n" for k in range(6))
    return "transcript,position,reactivity\n" * (name == "a") + rows


def headed(name):
    return f">{name}\n" + "".join(f"{k + 1}\t0.{k}5\n" for k in range(6))


def icshape(name):
    return f"{name}\t6\t*\t0.05\t0.15\t0.25\t0.35\t0.45\t0.55\n"


def rdat(name):
    values = "0.05 0.15 0.25 0.35 0.45 0.55"
    return "RDAT_VERSION 0.34\n" * (name == "a") + (
        f"NAME {name}\nSEQUENCE GGAAUC\nOFFSET 0\nSEQPOS 1 2 3 4 5 6\nREACTIVITY:1 {values}\n"
    )


@pytest.mark.parametrize("victim", NAMES)
@pytest.mark.parametrize(
    ("text_of", "good", "bad"),
    [
        (bedgraph, "\t2\t3\t", "\t2\t"),
        (bedgraph, "\t0\t1\t", "\tx\t1\t"),
        (bedgraph, "\t0\t1\t0.05", "\t0"),
        (bedgraph, "0.55", "high"),
        (bedgraph, "0.25\n", "0.25\nsee the notebook\n"),
        (bedgraph, "\t5\t6\t", "\t5\t99999999\t"),
        (variable_wig, "3\t", "x\t"),
        (variable_wig, "3\t", ""),
        (variable_wig, "\n1\t", " span=0\n1\t"),
        (fixed_wig, "start=1", "start=one"),
        (fixed_wig, "fixedStep", "fixedStp"),
        (fixed_wig, "0.55", "0.55 0.6"),
        (table, "0.25", "high"),
        (headed, "1\t0.05", "one\t0.05"),
        (icshape, "0.15", "high"),
        (icshape, "\t0.55", ""),
        (rdat, "OFFSET 0", "OFFSET x"),
        (rdat, "SEQPOS 1", "SEQPOS ?"),
        (rdat, "REACTIVITY:1", "REACTIVITY"),
        (rdat, "REACTIVITY:1", "COMMENT"),
    ],
)
def test_the_other_profiles_are_read(tmp_path, text_of, good, bad, victim):
    path = tmp_path / "all.txt"
    path.write_text("".join(text_of(n).replace(good, bad if n == victim else good) for n in NAMES))
    records = list(read_records(path))
    assert [(r.name, bool(r.fault)) for r in records] == [(n, n == victim) for n in NAMES]
    for record in records:
        assert record.fault or record.rows.values.tolist() == [0.05, 0.15, 0.25, 0.35, 0.45, 0.55]


@pytest.mark.parametrize(
    ("text", "faulty"),
    [
        (bedgraph("a") + bedgraph("b") + "a\t6\t7\t0.5\n" + bedgraph("c"), "a"),
        (";\na\nGGAAUC1\n;\nb\nGGAAUC\n;\nc\nGGAAUC1\n", "b"),
        (";\na\nGGAAUC1\n;\nb\nGGAAUC1\n;\nc\nGGAAUC\n", "c"),
        (">a\nGGAAUC\n>b\nGGAAUC\n(....)\n>c\nGGAAUC\n(....)\n", "a"),
        (">a\n1234\n>b\nGGAAUC\n>c\nGGAAUC\n", "a"),
        (">a\nGGAAUC\n(....)\n>b\nGGEAUC\n(....)\n>c\n(....)\n", "bc"),
    ],
)
def test_no_record_is_handed_on_in_part_or_swallowed(tmp_path, text, faulty):
    (path := tmp_path / "all.txt").write_text(text)
    found = [(record.name, bool(record.fault)) for record in read_records(path)]
    assert found == [(name, name in faulty) for name in NAMES]


@pytest.mark.parametrize(
    ("good", "bad", "faulty"),
    [("rna_b,6", "rna_a,7,0.5\nrna_b,6", "ab"), ("rna_b,3", ",3", "b"), ("rna_c,1", ",1", "bc")],
)
def test_a_stray_row_of_a_table_fails_the_rnas_that_it_may_be_of(tmp_path, good, bad, faulty):
    text = "name,position,reactivity\n" + "".join(table(f"rna_{name}") for name in NAMES)
    (path := tmp_path / "all.csv").write_text(text.replace(good, bad))
    found = [(record.name, bool(record.fault)) for record in read_records(path)]
    assert found == [(f"rna_{name}", name in faulty) for name in NAMES]


@pytest.mark.parametrize(
    "text",
    [
        "".join("name,position,reactivity\n" + table(f"rna_{name}") for name in NAMES),
        "".join(icshape(f'"rna_{name}"').replace("*", '"*"') for name in NAMES),
    ],
)
def test_joined_tables_and_quoted_names_are_no_damage(tmp_path, text):
    (path := tmp_path / "all.txt").write_text(text)
    found = [(record.name, len(record.rows.values)) for record in read_records(path)]
    assert found == [(f"rna_{name}", 6) for name in NAMES]


def test_json_lines_are_read_past_a_bad_first_one(tmp_path):
    (path := tmp_path / "x.json").write_text(written("json", "a")[5:] + written("json", "b"))
    assert [record.structure for record in read_records(path)] == [None, HAIRPIN]


def test_structures_with_no_titles_are_read_past_a_bad_one(tmp_path):
    (path := tmp_path / "x.dbn").write_text("GGAAUC\n(...)\nGGGAAAUCCC\n(((....)))\n")
    bad, good = read_records(path)
    assert "line 2: the structure has 5 marks" in str(bad.fault)
    assert good.structure == HAIRPIN
