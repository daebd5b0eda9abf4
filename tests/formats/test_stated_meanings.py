"""What a heading, a key or a cell says of the values holds in every kind of table."""

import json

import pytest

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.registry import read_records

SEQUENCE, STRUCTURE = "GGGAAAUCCC", "(((....)))"
VALUES = [0.1, 0.05, 0.2, 1.2, 0.9, 1.5, 0.7, 0.15, 0.0, 0.3]


@pytest.fixture
def read(tmp_path):
    def read(text, **choices):
        (path := tmp_path / "data.txt").write_text(text)
        (record,) = read_records(path, **choices)
        if record.fault:
            raise record.fault
        return record

    return read


def by_nucleotide(header, row="{position},{value}"):
    rows = (row.format(position=k, value=value) for k, value in enumerate(VALUES, 1))
    return "\n".join([header, *rows])


def ribonanza(positions, sequence=SEQUENCE):
    header = ",".join(f"reactivity_{k:04}" for k in positions)
    return f"id,sequence,{header}\na,{sequence},{','.join(str(VALUES[k - 1]) for k in positions)}"


def json_line(**fields):
    return json.dumps({"sequence": SEQUENCE, "structure": STRUCTURE, **fields})


def test_ribonanzas_columns_go_by_their_numbers(read):
    assert read(ribonanza(range(10, 0, -1))).rows.values.tolist() == VALUES
    with pytest.raises(InputError, match="reactivity_0006 follows reactivity_0004"):
        read(ribonanza([1, 2, 3, 4, 6, 7]))
    with pytest.raises(InputError, match="values past its 8 nucleotides"):
        read(ribonanza(range(1, 11), SEQUENCE[:8]))
    with pytest.raises(InputError, match="no rows"):
        read(ribonanza(range(1, 11)).splitlines()[0])


@pytest.mark.parametrize("heading", ["reactivityStdev", "controlReactivity", "no reagent SHAPE"])
def test_errors_and_controls_are_no_values_in_any_layout(read, heading):
    with pytest.raises(InputError, match="--column"):
        read(by_nucleotide(f"position,{heading}"))
    with pytest.raises(InputError, match="--column"):
        read(f"sequence\t{heading}\n{SEQUENCE}\t{','.join(map(str, VALUES))}")
    record = read(json_line(**{heading: VALUES}))
    assert record.rows is None and heading in record.notes[0]


@pytest.mark.parametrize(("cell", "reagent"), [("DMS", "dms"), ("DMSO", "none"), ("kit", None)])
def test_a_stated_reagent(read, cell, reagent):
    table = by_nucleotide("position,reagent,reactivity", f"{{position}},{cell},{{value}}")
    assert read(table).rows.reagent == reagent
    assert read(json_line(reagent=cell, reactivity=VALUES)).rows.reagent == reagent


@pytest.mark.parametrize(
    ("fields", "reagent"),
    [
        ({"treatment": "untreated"}, "none"),
        ({"treatment": "DMS"}, "dms"),
        ({"treatment": "heat shock"}, None),
        ({"treatment": "untreated", "reagent": "1M7"}, "shape"),
    ],
)
def test_a_treatment_may_name_the_reagent_or_a_control(read, fields, reagent):
    header, cells = "\t".join(fields), "\t".join(fields.values())
    for text in (
        by_nucleotide(f"position\t{header}\treactivity", f"{{position}}\t{cells}\t{{value}}"),
        f"sequence\t{header}\treactivity\n{SEQUENCE}\t{cells}\t{','.join(map(str, VALUES))}",
        json_line(**fields, reactivity=VALUES),
    ):
        assert read(text).rows.reagent == reagent


def test_two_reagents_in_one_rnas_rows(read):
    table = by_nucleotide("position,reagent,reactivity", "{position},DMS,{value}")
    with pytest.raises(InputError, match="line 12: one RNA's rows are of DMS and 1M7"):
        read(table + "\n11,1M7,0.4")


def test_json_values_as_text_or_raw(read):
    assert read(json_line(reactivity=",".join(map(str, VALUES)))).rows.values.tolist() == VALUES
    assert read(json_line(raw_reactivity=VALUES)).rows.raw


@pytest.mark.parametrize("heading", ["position (3'-5')", "distance from 3′ end"])
def test_positions_from_the_far_end(read, heading):
    table = by_nucleotide(f"{heading},reactivity")
    with pytest.raises(InputError, match="counts from the 3' end"):
        read(table)
    assert read(table, position_column="1").rows.values.tolist() == VALUES
    assert read(by_nucleotide("position (5'-3'),reactivity")).rows.values.tolist() == VALUES
