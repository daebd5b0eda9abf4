"""Structures as other programs write them, and as they read ours."""

import io

import pytest
from command_line import rnamarkov

from rnastructure_markov.core.errors import InputError, InputWarning
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.formats.ct import write_ct
from rnastructure_markov.formats.dot_bracket import write_dot_bracket, write_rnafold_layout
from rnastructure_markov.formats.records import NamedStructure
from rnastructure_markov.formats.registry import format_of, read_records, read_structures

RNA, MARKS = "GGGAAAUCCC", "(((....)))"
HAIRPIN = Structure.from_dot_bracket(MARKS)


@pytest.fixture
def save(tmp_path):
    def save(text):
        (tmp_path / "x.txt").write_text(text)
        return tmp_path / "x.txt"

    return save


def written(write, *arguments, **keywords):
    write(text := io.StringIO(), [NamedStructure(*arguments, **keywords)])
    return text.getvalue()


def ct(numbers, last_of_strand=10):
    rows = (
        f"{i} {RNA[i - 1]} {(i - 1) * (i != last_of_strand + 1)} {(i + 1) * (i != last_of_strand)} "
        f"{HAIRPIN.partners[i - 1] + 1} {number}\n"
        for i, number in enumerate(numbers, 1)
    )
    return "10 x\n" + "".join(rows)


@pytest.mark.parametrize(
    "text",
    [
        ">x\nGGGA&AAUCCC\n(((.&...)))\n",
        "GGGA+AAUCCC\n(((.+...))) (-1.00)\n",
        ">x\nGGGA AAUCCC\n(((....)))\n",
        ">x\nGGGAAAUCCC\n(((.&...)))\n",
        ct(range(1, 11), last_of_strand=4),
        ct([*range(1, 5), *range(1, 7)]),
    ],
)
def test_two_strands_are_known_as_such(save, text):
    (record,) = read_records(save(text))
    assert (record.sequence, record.structure, record.strands) == (RNA, HAIRPIN, (4, 6))
    with pytest.raises(InputError, match=r"2 strands \(4 \+ 6 nt\)"):
        record.check_one_strand()
    assert "2 strands" in rnamarkov("fold", save(text)).err
    with pytest.warns(InputWarning, match="strands .* were joined"):
        list(read_structures(save(text)))


@pytest.mark.parametrize("title", [">x\n", ""])
@pytest.mark.parametrize(
    "below",
    [
        "{((,..,))} [ -2.70]\n((......)) { -1.10 d=0.60}\n",
        "(((....))) [ -2.70]\n(((....))) { -2.50 d=0.10}\n.((....)). { -1.00 MEA=8.70}\n",
        " free energy of ensemble =  -2.70 kcal/mol\n",
    ],
)
def test_rnafold_with_its_ensemble(save, title, below):
    last = " frequency of mfe structure in ensemble 0.7; ensemble diversity 1.02 \n"
    records = list(read_records(save(f"{title}{RNA}\n{MARKS} ( -2.50)\n{below}{last}" * 2)))
    assert [(r.structure, r.energy, len(r.notes)) for r in records] == [(HAIRPIN, -2.5, 1)] * 2


def test_bprna(save):
    entry = (
        f"#Name: a\n#Length:  10 \n#PageNumber: 1\n{RNA}\n{MARKS}\nSSSHHHHSSS\nNNNNNNNNNN\n"
        'S1 1..3 "GGG" 8..10 "CCC"\nH1 4..7 "AAAU" (3,8) G:C \nsegment1 3bp 1..3 GGG 8..10 CCC\n'
    )
    good, bad, last = read_records(save(entry + entry + f"{RNA}\n" + entry))
    assert (good.name, good.sequence, good.structure, good.notes) == ("a", RNA, HAIRPIN, ())
    assert "line 21" in str(bad.fault)
    assert last.structure == HAIRPIN


def test_bpseq_with_unknown_partners(save):
    (record,) = read_records(save("1 G 5\n2 A -1\n3 A -1\n4 A 0\n5 C 1\n"))
    assert record.structure.dot_bracket == "(...)"
    assert "unknown (-1) at 2 positions" in record.notes[0]
    assert format_of(save("1 G 2\n2 A -1\n3 A 1\n4 A 0\n5 C 0\n")).name == "table"


@pytest.mark.parametrize("start", [1, 301, 99_995, 123_456_789])
def test_column_six_keeps_the_numbering(save, start):
    text = rnamarkov("convert", save(ct(range(start, start + 10))), "--format", "ct").out
    assert text == written(write_ct, "x", RNA, HAIRPIN, start=start)
    rows = [line.split() for line in text.splitlines()[1:]]
    assert (rows[0], rows[-1][5]) == (["1", "G", "0", "2", "10", str(start)], str(start + 9))


@pytest.mark.parametrize("numbers", [[*range(5, 10), *range(20, 25)], range(-3, 7), "abcdefghij"])
def test_a_broken_column_six_is_told_of(save, numbers):
    (record,) = read_records(save(ct(numbers)))
    assert (record.start, record.structure) == (1, HAIRPIN)
    assert "column 6" in record.notes[0]


@pytest.mark.parametrize("name", ["a", "5S rRNA (E. coli) 2"])
def test_the_energy_is_in_the_title_and_is_read_back(save, name):
    text = written(write_dot_bracket, name, RNA, HAIRPIN, -2.5)
    assert text == f">{name} ENERGY = -2.50\n{RNA}\n{MARKS}\n"
    rnafold = written(write_rnafold_layout, name, RNA, HAIRPIN, -2.5)
    assert rnafold == f">{name}\n{RNA}\n{MARKS} (-2.50)\n"
    for layout in (text, rnafold):
        (entry,) = read_structures(save(layout))
        assert (entry.name, entry.energy, entry.structure) == (name, -2.5, HAIRPIN)
