"""A fault in one record is that record's, and the others are still read."""

import io

import pytest

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.formats.detect import read_records, read_structures
from rnastructure_markov.formats.records import NamedStructure
from rnastructure_markov.formats.shape import read_shape
from rnastructure_markov.formats.writers import STRUCTURE_WRITERS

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
        ("LOCUS       X 10 bp\nORIGIN\n        1 gggaaatccc\n//\n", "GenBank"),
        ("# STOCKHOLM 1.0\nx GGGAAAUCCC\n//\n", "Stockholm"),
        ("(((....)))\n", "expected the sequence"),
        ("#REF!\n0.1\n0.2\n", "line 1: '#REF!'"),
    ],
)
def test_the_cause_is_named(tmp_path, text, cause):
    (path := tmp_path / "x.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        list(read_records(path))
