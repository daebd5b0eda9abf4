import csv
import json

import pytest
from command_line import rnamarkov

EXACT = ("length", "with_data", "first_position_with_data", "pairs")
ONE_SIDED = {"TPP_riboswitch_ecoli": 22, "cyclic-di-GMP-riboswitch": 29}


def inspected(*arguments):
    status, out, err = rnamarkov("inspect", *arguments, "--json")
    assert status == 0, err
    return [json.loads(line) for line in out.splitlines()]


def test_every_sample_file_reads_as_expected(shared):
    folder = shared / "formats"
    with (folder / "expected.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert len(rows) == 46
    for row in rows:
        companion = ["--sequence", folder / row["companion"]] if row["companion"] else []
        if "INVALID" in row["note"]:
            status, _, err = rnamarkov("inspect", folder / row["file"], "--json")
            assert status == 2
            assert "position 19 of the structure is never closed" in err
            continue
        records = inspected(folder / row["file"], *companion, "--no-fold")
        assert len(records) == int(row["records"]), row["file"]
        for key in (*EXACT, "first_value", "value_sum"):
            if row[key]:
                expected = pytest.approx(float(row[key]), abs=6e-4)
                assert records[0][key] == expected, (row["file"], key)


def test_what_the_notes_on_the_sample_files_say(shared):
    folder = shared / "formats"
    for name, pairs in ONE_SIDED.items():
        assert inspected(folder / f"ct/{name}.ct")[0]["pairs"] == pairs
    (plot,) = inspected(folder / "dp/TPP-dms-bp.dp")
    assert (plot["listed_pairs"], plot["pairs_above_half"]) == (693, 8)
    assert plot["probability_sum"] == pytest.approx(12.626, abs=6e-4)
    assert inspected(folder / "constraints/folding1.con")[0]["constraints"] == {
        **{"ds": [43], "ss": [25], "mod": [7]},
        **{"pairs": [1, 69], "fmn": [10], "forbids": [55, 23]},
    }


def test_the_text_says_what_folding_would_do_and_what_is_wrong(shared):
    tpp = shared / "data/weeks/TPP_riboswitch"
    out = rnamarkov("inspect", f"{tpp}.shape", "--reference", f"{tpp}.ct").out
    assert "out of register" in out
    assert "--offset -1" in out
    (fixed,) = inspected(f"{tpp}.shape", "--reference", f"{tpp}.ct", "--offset", "-1")
    assert fixed["suggested_offset"] is None
    (rho,) = inspected(shared / "formats/shape/1EHZ.shape")
    assert (rho["scale"], rho["reagent"], rho["length"]) == ("too high", None, 76)
    assert "--normalise" in rho["when_folded"][0]


def test_a_reference_of_another_rna_is_refused(shared):
    weeks = shared / "data/weeks"
    status, _, err = rnamarkov(
        *("inspect", weeks / "TPP_riboswitch.shape", "--sequence", weeks / "TPP_riboswitch.fa"),
        *("--reference", weeks / "HCV_IRES.ct"),
    )
    assert status == 2
    assert "another sequence" in err
