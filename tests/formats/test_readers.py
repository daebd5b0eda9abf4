"""Files as people save them: the clean result, or a message that names the cause."""

import gzip
import re

import numpy as np
import openpyxl
import pytest

from rnastructure_markov.core.errors import InputError, InputWarning
from rnastructure_markov.formats.constraints import read_constraints
from rnastructure_markov.formats.ct import read_ct
from rnastructure_markov.formats.registry import read_records, read_structures
from rnastructure_markov.formats.shape import read_shape, read_shape_rows
from rnastructure_markov.inputs.loading import load_profile

SEQUENCE = "GGAUCC"
VALUES = [0.125, np.nan, 1.5, -0.25, 0.0, 2.75]
ROWS = list(zip(range(1, 7), SEQUENCE, ["0.125", "-999", "1.5", "-0.25", "0", "2.75"], strict=True))


def table(row, header=""):
    return header + "".join(row.format(i=i, h=i - 1, base=b, value=v) + "\n" for i, b, v in ROWS)


PROFILES = {
    "shape": table("{i}\t{value}"),
    "map": table("{i}\t{value}\t0.1\t{base}"),
    "vienna": table("{i}\t{base}\t{value}"),
    "table": table("{i}\t{base}\t{value}", "Position\tBase\tReactivity\n"),
    "named": table("x\t{value}\t{i}", "Transcript\tSHAPE\tPos\n"),
    "row": "\t".join(value for *_, value in ROWS) + "\n",
    "headed": table("{i}\t{value}", ">x\n"),
    "headed row": ">x\n" + "\t".join(value for *_, value in ROWS) + "\n",
    "icshape": "x\t6\t3.5\t0.125\tNULL\t1.5\t-0.25\t0\t2.75\n",
    "bedgraph": table("x\t{h}\t{i}\t{value}"),
}
RESAVINGS = {
    "as it is": lambda text: text,
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "commas": lambda text: text.replace("\t", ","),
    "spaces": lambda text: text.replace("\t", "  "),
    "semicolons": lambda text: text.replace("\t", ";").replace(".", ","),
    "decimal commas": lambda text: text.replace(".", ","),
    "spaces and decimal commas": lambda text: text.replace("\t", " ").replace(".", ","),
    "title": lambda text: "SHAPE data of 3 May\n" + text,
    "short title": lambda text: "Reactivity data\n" + text.replace("\t", " "),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\t\t\n"),
    "empty cells": lambda text: ";;\n" + text.replace("\t", ";").replace("\n", "\n;;\n"),
    "upper case": str.upper,
    "lower case": str.lower,
    "no last line end": str.rstrip,
    "NA": lambda text: text.replace("-999", "#N/A"),
}


@pytest.fixture
def save(tmp_path):
    def save(text, name="x.txt"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize("change", RESAVINGS)
@pytest.mark.parametrize("kind", PROFILES)
def test_resaved_profiles(save, kind, change):
    fasta = save(f">x\n{SEQUENCE}\n", "x.fa")
    profile = load_profile(fasta, save(RESAVINGS[change](PROFILES[kind])))
    np.testing.assert_array_equal(profile.reactivities, VALUES)


STRUCTURES = {
    "ct": "6\tENERGY = -1.5  x\n"
    + "".join(f"{i}\t{b}\t{i - 1}\t{i + 1}\t{'650021'[i - 1]}\t{i}\n" for i, b, _ in ROWS),
    "bpseq": "".join(f"{i}\t{b}\t{'650021'[i - 1]}\n" for i, b, _ in ROWS),
}


@pytest.mark.parametrize("change", RESAVINGS)
@pytest.mark.parametrize("kind", STRUCTURES)
def test_resaved_structures(save, kind, change):
    (entry,) = read_structures(save(RESAVINGS[change](STRUCTURES[kind])))
    assert (entry.sequence.upper(), entry.structure.dot_bracket) == (SEQUENCE, "((..))")
    assert entry.energy == (-1.5 if kind == "ct" else None)


@pytest.mark.parametrize(
    "text",
    [
        "GGAUCC",
        ">x\r\nGGA\r\n\r\nUCC\r\n",
        "My construct\n> x\n  1 GGA UCC\n",
        ";comment\n>x\n--GGA-UCC\n",
        ";\nx\nGGA\nUCC 1\n",
        "GGAUCC\n((..))\n",
        ">x\nGGA\nUCC\n((.\n.)) ( -1.20)\n",
    ],
)
def test_sequences_in_many_forms(save, text):
    assert load_profile(save(text)).sequence == SEQUENCE


def test_records_and_line_numbers_hold_across_chunks(save):
    text = "".join(f">r{k}\n{'ACGU' * 10}\nGG\n" for k in range(4000))
    records = list(read_records(save(gzip.compress(f"{text}>bad\nAC\nA!\n".encode()), "x.fa.gz")))
    assert {record.sequence for record in records[:-1]} == {"ACGU" * 10 + "GG"}
    assert [record.line for record in records] == list(range(1, 12002, 3))
    assert "line 12003: 'bad': '!' at position 4" in str(records[-1].fault)


def test_plain_readers_keep_case_scale_and_repeats(save):
    assert next(read_records(save(">a b\nacGT\n"))).sequence == "acGT"
    np.testing.assert_array_equal(read_shape(save("3 50\n1 70\n"), 4), [70, np.nan, 50, np.nan])
    assert read_shape_rows(save("1 0.5\n1 0.7\n")).positions.tolist() == [1, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("1\t0.5\n2\tinf\n", "line 2: 'inf' is not a finite number"),
        ("1\t0.5x\n2\t0.1\n", "line 1: '0.5x'"),
        ("1 0.5\n#REF! 0.2\n3 0.1\n", "line 2: '#REF!' is not a position"),
        ("1 0.5\n1 0.7\n", "line 2: position 1 is listed again"),
        ("1 0.5\n7 0.7\n", "line 2: position 7 is outside the sequence"),
        ("0 0.5\n1 0.7\n", "use --offset 1"),
        ("800 0.5\n801 0.7\n", "use --offset -799"),
        ("1 G 0.5\n2 C 0.7\n3 C 0.1\n", "line 2: position 2 is C here, but G in the sequence"),
        ("1 A 0.5\n2 U 0.7\n3 C 0.1\n", "the letters agree with --offset 2"),
        ("0.1\n0.2\n\n0.3\n0.4\n0.5\n", "5 values for 6 nucleotides"),
        ("1,0,5\n2,1,25\n", "decimal commas"),
        ("pos,reactivity\n1,0,5\n2,1,25\n", "line 2"),
        ("pos,rep1,rep2\n1,0.5,0.6\n2,0.1,0.2\n", "rep1, rep2 could be the reactivities"),
        ("Position,Base,Reactivity\n", "a header but no rows"),
        ('Position;Mutated;Informative\n1;12;"1,043"\n', "no thousands mark"),
        ("1 0.5\n".encode("utf-16"), "UTF-16"),
        (">x\nGGAUCC\n", "holds no reactivities"),
        ("<data><transcript", "XML is damaged"),
    ],
)
def test_bad_profiles_are_refused_with_the_cause(save, text, message):
    with pytest.raises(InputError, match=f"x.txt.*{re.escape(message)}"):
        load_profile(save(SEQUENCE, "x.fa"), save(text))


def test_one_sided_pairs_warn_and_contradictions_fail(save):
    rows = "3 t\n1 G 0 2 3 1\n2 G 1 3 {} 2\n3 C 2 0 0 3\n"
    with pytest.warns(InputWarning, match="one side only.*1-3"):
        assert next(read_ct(save(rows.format(0)))).structure.pairs == [(0, 2)]
    with pytest.raises(InputError, match="line 3: position 3 pairs with both 1 and 2"):
        next(read_ct(save(rows.format(3))))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3 t\n1 G 0 2 0 1\n2 G 1 3 0 2\n", "says 3 rows, but 2 follow"),
        ("1 t\n1 G 0 2 0 1\n2 G 1 3 0 2\n", "more rows than the header"),
        ("3 t\n? G 0 2 0 1\n2 G 1 3 0 2\n3 G 2 4 0 3\n", "line 2"),
        (">t\nGGAUCC\n((.))\n", "5 marks for 6 nucleotides"),
    ],
)
def test_bad_structures_are_refused_with_the_cause(save, text, message):
    with pytest.raises(InputError, match=message):
        list(read_structures(save(text)))


def test_constraints(save):
    found = read_constraints(save("ss: 1 2 -1\nFMS:\n4\n-1\nForbids: 9 3 -1 -1\nMod: -1\n"))
    assert (found.unpaired, found.wobble, found.forbidden) == ((0, 1), (3,), ((2, 8),))
    for text, message in [
        ("Mod: 3 -1", "Mod"),
        ("Pairs: 3 -1", "no partner"),
        ("SS: 0 -1", "'0'"),
        ("SS: -1 4", "follows the -1"),
        ("SS: -1\nPaired: 4", "'Paired:'"),
    ]:
        with pytest.raises(InputError, match=message):
            read_constraints(save(text))


def test_wig_steps_and_spans(save):
    wig = "fixedStep chrom=x start=1 step=2\n0.5\n2\nvariableStep chrom=x span=2\n5 1.5\n"
    profile = load_profile(save(f">x\n{SEQUENCE}", "x.fa"), save(wig))
    np.testing.assert_array_equal(profile.reactivities, [0.5, np.nan, 2, np.nan, 1.5, 1.5])


def test_rdat_rows_have_their_own_sequence_and_reagent(save):
    rdat = save(
        "RDAT_VERSION 0.34\nNAME a\nSEQUENCE GGAUCC\nOFFSET 10\nSEQPOS A13 G12\n"
        "ANNOTATION modifier:1M7\nANNOTATION_DATA:2 mutation:G12C modifier:DMS\n"
        "REACTIVITY:1 2 1\nREACTIVITY:2 4 3\n"
    )
    with pytest.warns(InputWarning, match="DMS"):
        mutant = load_profile(rdat, record="2")
    assert (mutant.name, mutant.sequence, mutant.reagent) == ("a #2 G12C", "GCAUCC", "dms")
    np.testing.assert_array_equal(mutant.reactivities[:4], [np.nan, 3, 4, np.nan])


def test_a_plain_workbook_and_a_ribonanza_table(save, tmp_path):
    book = openpyxl.Workbook()
    for row in [["My data"], [], ["nt", "base", "reactivity"], *ROWS]:
        book.active.append(row)
    book.save(tmp_path / "x.xlsx")
    np.testing.assert_array_equal(load_profile(tmp_path / "x.xlsx").reactivities, VALUES)
    text = "sequence_id,sequence,experiment_type,reactivity_0001,reactivity_0002,reactivity_0003\n"
    profile = load_profile(save(text + "a,GA,2A3_MaP,,0.5,\n"))
    np.testing.assert_array_equal(profile.reactivities, [np.nan, 0.5])


def test_shapemapper_primers_have_no_data_and_may_pair(save):
    profile = load_profile(save("1\t0.5\t0.1\tg\n2\t0.7\t0.2\tA\n"))
    np.testing.assert_array_equal(profile.reactivities, [np.nan, 0.7])
    assert profile.standard_errors[1] == 0.2
    assert not profile.case_matters
    assert load_profile(save(";\nt\ngA1\n")).case_matters
