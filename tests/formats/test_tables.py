"""Tables with a row a nucleotide: the right columns, or a refusal that names the choices."""

import csv
import io

import numpy as np
import openpyxl
import pytest

from rnastructure_markov.core.errors import InputError, InputWarning
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.formats.plain_table import CSV, TSV
from rnastructure_markov.formats.registry import read_records
from rnastructure_markov.inputs.loading import load_profile

SEQUENCE = "GGAUCCAGUACGAUGCUAGC"
VALUES = [round(0.1 * (7 * k % 20) + 0.05, 2) for k in range(20)]
IN_ORDER, BACKWARDS = range(20), range(19, -1, -1)
BY_VALUE = sorted(IN_ORDER, key=VALUES.__getitem__)
PART = range(4, 20)


def table(header, row, order=IN_ORDER):
    """p and z: the position from 1 and 0; r and q: the row from 1 and 0; o: other values."""
    lines = [header] if header else []
    for q, z in enumerate(order):
        cells = {"b": SEQUENCE[z], "v": VALUES[z], "o": VALUES[-1 - z], "d": 900 + 37 * z}
        lines.append(row.format(p=z + 1, z=z, r=q + 1, q=q, u=900 + 7 * z % 20 * 9, **cells))
    return "\n".join(lines) + "\n"


@pytest.fixture
def save(tmp_path):
    def save(text, name="x.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


@pytest.fixture
def load(save):
    fasta = save(f">x\n{SEQUENCE}\n", "x.fa")
    return lambda text, **options: load_profile(fasta, save(text), normalise="none", **options)


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
@pytest.mark.parametrize(
    ("other", "wanted", "noted"),
    [
        ("Reactivity (DMSO)", "Reactivity 1M7", True),
        ("Reactivity (-)", "Reactivity (+)", True),
        ("Reactivity (SD)", "Mean reactivity", True),
        ("Rate (untreated)", "Normalized SHAPE", True),
        ("Reactivity", "Normalized reactivity", True),
        ("Raw reactivity", "Background-subtracted reactivity", True),
        ("mutation_rate", "Reactivity", True),
        ("GC", "Reactivity", True),
        ("Value (s.e.m.)", "Signal", True),
        ("Normalised coverage", "Signal", True),
        ("St. Dev.", "Reactivity", False),
        ("Depth", "Reactivity (a.u.)", False),
    ],
)
def test_the_column_of_values(save, other, wanted, noted, case):
    (record,) = read_records(save(table(case(f"Position,{other},{wanted}"), "{p},{o},{v}")))
    assert (record.rows.values.tolist(), record.rows.column) == (VALUES, case(wanted))
    assert [case(wanted) in note for note in record.notes] == [True] * noted


@pytest.mark.filterwarnings("ignore:.*read as DMS")
@pytest.mark.parametrize(
    "headings",
    [
        *("SHAPE,DMS", "Reactivity,Reactivity 2", "Reactivity (in vivo),Reactivity (in vitro)"),
        *("Normalized DMS,SHAPE", "Rate (untreated),Rate (treated)", "DMSO,1M7", "rep1,rep2"),
        *("DMSO,SD", "Coverage,Reactivity error", "wild type,mutant"),
    ],
)
def test_rival_columns_are_refused_until_one_is_chosen(load, headings):
    text = table(f"Position,{headings}", "{p},{v},{o}")
    with pytest.raises(InputError, match=r"x.csv, line 2: .*--column"):
        load(text)
    assert load(text, column=headings.split(",")[0]).reactivities.tolist() == VALUES


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Position,Reactivity (DMSO)", "{p},{v}"),
        ("Stelle,untreated", "{p},{v}"),
        ("DMSO", "{v}"),
        ("1M7,DMSO", "{v},{o}"),
        ("rep1,rep2", "{v},{o}"),
        ("", "{r},{p},{v}"),
    ],
)
def test_a_control_or_a_replicate_is_neither_the_values_nor_an_rna(load, header, row):
    with pytest.raises(InputError, match="--column"):
        load(table(header, row))


@pytest.mark.filterwarnings("ignore:.*positions were read from")
@pytest.mark.parametrize(
    ("header", "row", "order"),
    [
        ("No.,Residue number,Reactivity", "{r},{p},{v}", PART),
        ("X,nt_pos,reactivity", "{r},{p},{v}", PART),
        (",Stelle,reactivity", "{q},{p},{v}", PART),
        ("index,nt,reactivity", "{q},{p},{v}", PART),
        ("#,Position,Reactivity", "{r},{p},{v}", PART),
        ("chrom,start,end,reactivity", "x,{z},{p},{v}", PART),
        ("#chrom\tchromStart\tchromEnd\tvalue", "x\t{z}\t{p}\t{v}", PART),
        ("seqnames,start,end,reactivity", "x,{p},{p},{v}", PART),
        ("Nt number,Base,Reactivity", "{p},{b},{v}", BACKWARDS),
        ("Stelle,Reactivity", "{p},{v}", BACKWARDS),
        ("Stelle,Reactivity", "{p},{v}", BY_VALUE),
        ("Rank,Residue number,Reactivity", "{r},{p},{v}", BY_VALUE),
        ("Base,Reactivity,SD,n", "{b},{v},{o},3", IN_ORDER),
        ("Depth,Reactivity", "{d},{v}", IN_ORDER),
        ("Unnamed: 0,Reactivity", "{q},{v}", IN_ORDER),
        ("", "{p} {b} {v}", BACKWARDS),
    ],
)
def test_the_column_of_positions(load, header, row, order):
    expected = [value if k in order else np.nan for k, value in enumerate(VALUES)]
    np.testing.assert_array_equal(load(table(header, row, order)).reactivities, expected)


@pytest.mark.parametrize(
    ("header", "row", "order", "message"),
    [
        ("No.,Stelle,Reactivity", "{r},{p},{v}", PART, "No., Stelle could be the positions"),
        ("Residue,Nt number,Reactivity", "{r},{p},{v}", PART, "could be the positions"),
        (",Reactivity", "{z},{v}", PART, "from 0 or from 1"),
        ("start,Reactivity", "{z},{v}", PART, "from 0 or from 1"),
        ("n,Reactivity", "{u},{v}", IN_ORDER, "no position at all"),
        ("X,Reactivity", "{r},{v}", PART, "16 values for 20 nucleotides"),
        ("Rank,Reactivity", "{r},{v}", BY_VALUE, "no position"),
        ("No.,Base,Reactivity", "{r},{b},{v}", BY_VALUE, "sorted by value"),
        ("start,end,Reactivity", "{z},{d},{v}", PART, "one nucleotide"),
        ("start,end,strand,Reactivity", "{z},{p},-,{v}", PART, "minus strand"),
    ],
)
def test_doubtful_positions_are_refused(load, header, row, order, message):
    with pytest.raises(InputError, match=message):
        load(table(header, row, order))


def test_the_user_chooses_the_positions(load):
    for header, options in [
        ("No.,Stelle,Reactivity", {"position_column": "stelle"}),
        ("", {"position_column": 2, "column": 3}),
    ]:
        text = table(header, "{r},{p},{v}", BACKWARDS)
        assert load(text, **options).reactivities.tolist() == VALUES
    with pytest.raises(InputError, match="1, 2 could be the positions"):
        load(text, column=3)
    text = table("n,Reactivity", "{u},{v}")
    assert load(text, position_column="none").reactivities.tolist() == VALUES


def test_a_table_from_the_3_prime_end_keeps_its_numbering(save):
    profile = load_profile(save(table("Nt number,Base,SHAPE", "{p},{b},{v}", range(19, 3, -1))))
    assert (profile.start, profile.sequence) == (5, SEQUENCE[4:])
    assert profile.reactivities.tolist() == VALUES[4:]


def test_a_qushape_report(save):
    header = "seqNum\tseqRNA\tposSeq\tposRX\tareaRX\tposBG\tareaBG\tareaDiff\tnormDiff"
    row = "{p}\t{b}\t15{q:02}\t16{q:02}\t{d}\t17{q:02}\t80.5\t{u}\t{v}"
    profile = load_profile(save(table(header, row, BACKWARDS)))
    assert (profile.sequence, profile.reactivities.tolist()) == (SEQUENCE, VALUES)


@pytest.mark.parametrize("header", ["pos base reactivity stderr", "pos base stderr reactivity", ""])
def test_a_blank_among_spaces_is_refused(load, header):
    text = table(header, "{p:3} {b} {v:6} {o:6}").replace(f" 3 A {VALUES[2]:6}", " 3 A       ")
    with pytest.raises(InputError, match=f"line {3 + bool(header)}: .*which is empty"):
        load(text, **({} if header else {"column": 3}))


def test_a_column_left_blank_throughout_is_refused(load):
    with pytest.raises(InputError, match="header has 4 cells, but the rows have 3"):
        load(table("pos base reactivity stderr", "{p} {b}      {o}"))


def test_a_column_for_each_rna(save):
    path = save('tRNA,"5S, E. coli"\n0.1,0.4\n,0.5\n0.3,\n')
    first, second = read_records(path)
    np.testing.assert_array_equal(first.rows.values, [0.1, np.nan, 0.3])
    assert (second.name, second.rows.values.tolist()) == ("5S, E. coli", [0.4, 0.5])
    (chosen,) = read_records(path, column="2")
    assert chosen.rows.values.tolist() == [0.4, 0.5]


def test_sheets(tmp_path):
    def workbook(*data_sheets):
        book = openpyxl.Workbook()
        book.active.title = "Notes"
        for row in [["SHAPE"], ["Temperature", 37], ["Minutes", 5], ["Mg, mM", 10]]:
            book.active.append(row)
        for factor, title in enumerate(data_sheets, 1):
            sheet = book.create_sheet(title)
            for row in [
                ("base", "SHAPE"),
                *zip(SEQUENCE, np.multiply(VALUES, factor), strict=True),
            ]:
                sheet.append(row)
        book.save(tmp_path / "x.xlsx")
        return tmp_path / "x.xlsx"

    with pytest.warns(InputWarning, match="'Data' was read, and 'Notes' passed over"):
        assert load_profile(workbook("Data")).reactivities.tolist() == VALUES
    path = workbook("Cold", "Warm")
    with pytest.raises(InputError, match="'Cold', 'Warm' could be the data; use --sheet"):
        load_profile(path)
    for sheet in ("warm", 3):
        assert load_profile(path, sheet=sheet, normalise="none").reactivities[0] == 2 * VALUES[0]
    with pytest.raises(InputError, match="names none of the sheets"):
        load_profile(path, sheet=4)


def test_what_shapemapper_files_declare(save):
    def rows(text, name):
        return next(read_records(save(text, name))).rows

    assert rows(table("", "{p}\t{v}"), "x.dms").reagent == "dms"
    assert rows(table("", "{p}\t{v}\t0\t{b}"), "x.mapga").reagent == "N7-G"
    profile = table("Nucleotide\tSequence\tHQ_profile\tNorm_profile", "{p}\t{b}\t{o}\t{v}")
    plain = rows(profile, "x_profile.txt")
    assert (plain.normalised, plain.reagent, plain.column) == (True, None, "Norm_profile")
    assert rows(profile, "x_profile.txtga").reagent == "N7-G"
    only_g = (
        f"{k}\t{k / 9 - 1 if b == 'G' else -999}\t0\t{b}\n" for k, b in enumerate(SEQUENCE, 1)
    )
    with pytest.raises(InputError, match="N7-G"):
        load_profile(save("".join(only_g), "renamed.map"))


@pytest.mark.parametrize("format", [CSV, TSV])
def test_awkward_names_are_read_back(save, format):
    names = ["#1 clone", "=x", "'=x", "'plain", "-", "#N/A x", "@a"]
    format.write(text := io.StringIO(), [Profile(n, SEQUENCE, np.array(VALUES)) for n in names])
    assert [record.name for record in read_records(save(text.getvalue()))] == names


def test_a_name_that_looks_like_a_comment_is_read(save):
    text = table("name,position,reactivity\n# by hand", "#a,{p},{v}") + table("", "b,{p},{v}")
    assert [record.name for record in read_records(save(text))] == ["#a", "b"]


@pytest.mark.parametrize("victim", ["rna_a", "rna_b", "rna_c"])
@pytest.mark.parametrize("position", [1, 2, 9, 20])
def test_a_typo_in_a_name_splits_off_no_rna(save, victim, position):
    rnas = "".join(table("", f"rna_{name},{{p}},{{b}},{{v}}") for name in "abc")
    text = "name,position,base,reactivity\n" + rnas.replace(
        f"{victim},{position},", f"rn,{position},"
    )
    faulty = {record.name for record in read_records(save(text)) if record.fault}
    assert faulty == {victim, "rn"}


def test_the_real_table_of_many_rnas(shared):
    with (shared / "formats/more/expected.tsv").open() as file:
        rows = csv.DictReader(file, delimiter="\t")
        row = next(row for row in rows if row["file"].endswith("RNA21.csv"))
    records = list(read_records(shared / "formats/more" / row["file"]))
    values = records[0].rows.values
    assert (len(records), len(values)) == (int(row["records"]), int(row["length"]))
    assert np.nansum(values) == pytest.approx(float(row["value_sum"]))


@pytest.mark.parametrize("name", ["dmso", "sd", "rate"])
def test_the_shared_tables_with_a_second_column(shared, name):
    folder = shared / "faults/03-wrong-value-column"
    with pytest.warns(InputWarning, match="read from column"):
        found = load_profile(folder / f"{name}.csv").reactivities
    np.testing.assert_array_equal(found, load_profile(folder / "right.csv").reactivities)


def test_positions_are_not_read_as_values_when_those_are_absent(save):
    (record,) = read_records(save(table("position,base,reactivity", "{p},{b}")))
    assert np.isnan(record.rows.values).all()
    with pytest.raises(InputError, match="no column holds reactivities"):
        list(read_records(save(table("", "{p},{b}"))))


def test_a_row_of_totals_is_refused(load):
    with pytest.raises(InputError, match="line 18: the row 'Total'"):
        load(table("No.,Position,Reactivity", "{r},{p},{v}", PART) + "Total,2,9.5\n")


@pytest.mark.parametrize(("heading", "cell"), [("", ""), ("Remarks", "checked")])
def test_columns_of_rnas_beside_another_column(save, heading, cell):
    records = read_records(save(table(f"first,second,{heading}", "{v},{o}," + cell)))
    assert [record.name for record in records] == ["first", "second"]
