"""The table of formats, naming a format, and compression."""

import json

import numpy as np
import pytest
from command_line import rnamarkov
from example import FASTA, REACTIVITIES, SHAPE

import rnastructure_markov as rm
from rnastructure_markov.formats import registry
from rnastructure_markov.formats.description import Format, Holds
from rnastructure_markov.formats.records import Record, Rows

# Position, letter and a whole-numbered value: by its content alone, this is BPSEQ.
LIKE_BPSEQ = "1 G 0\n2 G 0\n3 A 2\n4 A 1\n5 C 0\n"


def test_names_and_endings_are_distinct():
    keys = [key for f in registry.FORMATS for key in {f".{f.name}", *f.endings}]
    assert len(keys) == len(set(keys))


def test_a_named_format_overrides_the_content(tmp_path):
    (table := tmp_path / "x.txt").write_text(LIKE_BPSEQ)
    (fasta := tmp_path / "x.fa").write_text(">x\nGGAAC\n")
    assert registry.format_of(table).name == "bpseq"
    for files in ([table], [fasta, table]):
        profile = rm.load_profile(*files, input_format="table")
        assert (profile.sequence, profile.reactivities.tolist()) == ("GGAAC", [0, 0, 2, 1, 0])
    found = json.loads(rnamarkov("inspect", table, "--input-format", "TSV", "--json").out)
    assert (found["format"], found["value_sum"]) == ("tsv", 3)


def test_a_wrong_or_unknown_format_is_refused():
    assert "no row of a CT file" in rnamarkov("fold", FASTA, "--input-format", "ct").err
    status, _, err = rnamarkov("fold", FASTA, "--input-format", "word")
    assert status == 2 and "fasta, genbank" in err


def test_a_new_format_needs_one_row(tmp_path, monkeypatch):
    def read(source):
        _, sequence, *values = next(source.lines())[1].split("|")
        rows = Rows(source.name, np.array(values, float))
        yield Record(source.stem, source.name, sequence=sequence, rows=rows)

    bars = Format("bars", Holds.REACTIVITIES, (".bars",), lambda s: s.lines[0][0] == "!", read)
    monkeypatch.setattr(registry, "FORMATS", [bars, *registry.FORMATS])
    (file := tmp_path / "x.bars").write_text("!|GAC|0.1|1.5|0.2\n")
    assert rm.load_profile(file).reactivities.tolist() == [0.1, 1.5, 0.2]
    assert ".bars" in registry.endings(Holds.REACTIVITIES)


@pytest.mark.parametrize("ending", ["gz", "bz2", "xz", "zst"])
def test_compressed_files_are_written_and_read_and_a_cut_one_is_refused(tmp_path, ending):
    packed = tmp_path / f"5S.map.{ending}"
    assert rnamarkov("convert", FASTA, "--shape", SHAPE, "-o", packed).status == 0
    assert b"\t-999\t" not in packed.read_bytes()
    np.testing.assert_array_equal(rm.load_profile(packed).reactivities, REACTIVITIES)
    whole = packed.read_bytes()
    for damaged in (whole[:200], whole[:20] + bytes(180) + whole[200:]):
        packed.write_bytes(damaged)
        with pytest.raises(rm.InputError, match="can't be read"):
            rm.load_profile(packed)


def test_a_file_that_a_browser_unzipped_but_left_named_gz(tmp_path):
    (file := tmp_path / "x.fa.gz").write_text(">x\nGGAAC\n")
    assert rm.load_profile(file).sequence == "GGAAC"
