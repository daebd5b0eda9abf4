"""What is one RNA in a sequence file, and which formats are refused by name."""

import csv
import gzip
import io
import pickle
import tarfile
import zipfile

import numpy as np
import pytest
from command_line import rnamarkov

from rnastructure_markov.compat.files import read_sequence
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.registry import format_of, read_records

RNA = "GACUGGCAAAGCCAGUCA"
LONG = RNA * 8


@pytest.fixture
def save(tmp_path):
    def save(content, name="x.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


def sequences(path):
    return [record.checked_sequence() for record in read_records(path)]


def wrapped(text, width):
    return "".join(text[k : k + width] + "\n" for k in range(0, len(text), width))


@pytest.mark.parametrize("title", [">x\n", ""])
@pytest.mark.parametrize(
    "marks",
    [
        "xxx...............",
        "XXX...............",
        ".......xxxx.......",
        "x" * 18,
        "xx----------------",
        "||................",
        "..((((.xxxx.))))..",
        "x.((((......))))..",
        "..<<..............",
        "xxxxxxxxx\n.........",
    ],
)
def test_a_constraint_line_never_becomes_sequence(save, title, marks):
    path = save(f"{title}{RNA}\n{marks}\n")
    message = f"line {2 + bool(title)}: .*--constraints"
    with pytest.raises(InputError, match=message):
        sequences(path)
    with pytest.raises(InputError, match=message):
        read_sequence(str(path))


@pytest.mark.parametrize("text", [f";\nt\n{RNA}1\nxxx...\n", f">x\n{RNA} xxx...............\n"])
def test_a_constraint_in_other_places(save, text):
    with pytest.raises(InputError, match="--constraints"):
        read_sequence(str(save(text)))


@pytest.mark.parametrize(
    ("text", "sequence"),
    [
        (">x\nGGAXXX\nXXXXXX\nXXUCC\n", "GGAXXXXXXXXXXXUCC"),
        (">x\nGG..AU\n------\nCC\n", "GGAUCC"),
        (">x\n" + wrapped(LONG, 18), LONG),
        (wrapped(LONG, 60), LONG),
        ("  1 ggauccggau ccggauccgg\n 21 ggauccggau ccggauccgg\n", "ggauccggauccggauccgg" * 2),
        ("G GAU CCA\n", "GGAUCCA"),
        ("Lab 4, 2024-05-03\nconstruct (wild type)\n>x\nGGAUCC\n", "GGAUCC"),
    ],
)
def test_one_rna_in_many_layouts(save, text, sequence):
    (record,) = read_records(save(text))
    assert (record.checked_sequence(), record.notes) == (sequence, ())


@pytest.mark.parametrize(
    ("title", "lengths"),
    [
        ("", (10, 18, 12)),
        ("", (18, 12)),
        ("", (18, 18, 18)),
        ("", (18, 18, 12)),
        ("", (60, 60)),
        (">x\n", (10, 18)),
        (">x\n", (18, 12, 10)),
        (">x\n", (18, 12, 18)),
    ],
)
def test_an_rna_a_line_is_never_joined(save, title, lengths):
    path = save(title + "".join(LONG[:length] + "\n" for length in lengths))
    status, _, err = rnamarkov("fold", path)
    assert status == 2 and "an RNA each" in err and ", line " in err


def test_a_numbered_list_is_no_genbank_layout(save):
    with pytest.raises(InputError, match="an RNA each"):
        sequences(save(f">x\n1 {RNA}\n2 {RNA}\n"))


@pytest.mark.parametrize("mark", ["&", "+", " ", "\t", ",", ";", "/", "|", " & "])
def test_two_strands_in_fasta(save, mark):
    with pytest.raises(InputError, match=r"line 2: .*2 strands \(8 \+ 7 nt\)"):
        sequences(save(f">x\nGACUGGCA{mark}UGCCAGU\n"))


@pytest.mark.parametrize(
    "above", ["0.1 0.5 NA 1.2", "0.1", "1\tG\t0.5", "((((...)))) (-3.2)", "xx....", f"a,{RNA}"]
)
def test_data_above_the_first_title_are_not_dropped(save, above):
    with pytest.raises(InputError, match=r"line 2: .*is no title"):
        list(read_records(save(f"My RNA\n{above}\n>x\n{RNA}\n"), format="fasta"))


ENTRIES = {
    "genbank": "LOCUS       a   12 bp    RNA     linear\nORIGIN\n        1 ggaucaaaga uc\n//\n",
    "embl": "ID   a; SV 1; linear; RNA; STD; SYN; 12 BP.\nXX\nSQ   Sequence 12 BP;\n"
    "     ggaucaaaga uc        12\n//\n",
    "stockholm": "# STOCKHOLM 1.0\na GGAUC-A\n#=GC SS_cons <<<<...\n\na AA.GAUC\n"
    "#=GC SS_cons ...>>>>\n//\n",
    "clustal": "CLUSTAL W\n\na   GGAUC-A\n\na   AA-GAUC\n",
}


@pytest.mark.parametrize("kind", ENTRIES)
@pytest.mark.parametrize("above", ["", "\ufeff", "My download\n\n"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_databases_and_alignments(save, kind, above, end):
    path = save((above + ENTRIES[kind] * 2).replace("\n", end))
    assert format_of(path).name == kind
    assert sequences(path) == ["GGAUCAAAGAUC"] * 2


@pytest.mark.parametrize("kind", ["genbank", "embl"])
@pytest.mark.parametrize(("good", "bad"), [("//\n", ""), (" uc", " u")])
def test_a_damaged_entry_is_refused_and_the_next_is_read(save, kind, good, bad):
    first, second = read_records(save(ENTRIES[kind].replace(good, bad) + ENTRIES[kind]))
    assert "line 1" in str(first.fault)
    assert second.checked_sequence() == "GGAUCAAAGAUC"


def zipped(*members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for member in members:
            archive.writestr(member, "x")
    return content.getvalue()


def saved_array():
    np.save(content := io.BytesIO(), np.zeros(3))
    return content.getvalue()


FOREIGN = {
    "SAM": "r1\t0\tx\t1\t60\t4M\t*\t0\t0\tGGAU\tIIII\n",
    "BAM": gzip.compress(b"BAM\1\0\0\0\0"),
    "VCF": "##fileformat=VCFv4.2\n",
    "GTF": 'x\tlab\texon\t1\t9\t.\t+\t.\tgene_id "g";\n',
    "PDB": "REMARK 1\nATOM      1  P     G A   1      50.193  51.190  50.534  1.00 99.85\n",
    "mmCIF": "data_1ABC\n#\n_entry.id 1ABC\n",
    "RING-MaP": "90\tWindow=1\tMetric=APC\ni\tj\tStatistic\n",
    "PAIR-MaP": "90\tWindow=3\tMetric=PAIRMAPPER\n",
    "VARNA": '<?xml version="1.0"?>\n<!DOCTYPE VARNASession SYSTEM "u.dtd">\n<VARNASession>',
    "XRNA": "\n<ComplexDocument Name='x'>",
    "NSD": '[\n  { Version:"1.0" Title:x }\n',
    "RNAML": '\ufeff<?xml version="1.0"?><rnaml version="1.1">',
    "SVG": "<svg>",
    "HTML": "\n<!DOCTYPE html>\n<html>",
    "RTF": r"{\rtf1\ansi GGAUCC}",
    "PostScript": "%!PS-Adobe-3.0\n",
    "pickle": pickle.dumps([0.5]),
    "NumPy": saved_array(),
    "bigWig": (0x888FFC26).to_bytes(8, "little"),
    "Word": zipped("[Content_Types].xml", "word/document.xml"),
    "OpenDocument": zipped("mimetype", "content.xml"),
    "zip archive": zipped("a.fa"),
    "tar archive": gzip.compress(tarfile.TarInfo("a.fa").tobuf()),
    "RNA Framework RC": b"\2\0\0\0x\0",
}


@pytest.mark.parametrize("name", FOREIGN)
def test_other_formats_are_refused_by_name(save, name):
    with pytest.raises(InputError, match=f"this is .*{name}"):
        read_records(save(FOREIGN[name], "x.rc"))


@pytest.mark.parametrize("name", ["PAR1", "CRAM", "ABIF", "HEADER", "data_1", "LOCUS"])
def test_a_name_is_no_signature(save, name):
    assert format_of(save(f"{name}\t6\t*\t0.1\t0.2\tNULL\t0.4\t0.5\t0.6\n")).name == "icshape"


def test_real_sequence_and_structure_files(shared):
    folder = shared / "formats" / "more"
    with (folder / "expected.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    for row in (row for row in rows if row["kind"] in ("sequence", "structure")):
        path = folder / row["file"]
        if (ending := path.suffix[1:].upper()) in ("VARNA", "XRNA", "NSD"):
            with pytest.raises(InputError, match=ending):
                read_records(path)
            continue
        found = sequences(path)
        assert (len(found), len(found[0])) == (int(row["records"]), int(row["length"])), path
        if row["pairs"]:
            assert len(next(read_records(path)).structure.pairs) == int(row["pairs"]), path
