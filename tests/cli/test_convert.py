import pytest
from command_line import rnamarkov


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "x.map").write_text("1\t0.5\t0.1\tg\n2\t-999\t0\tG\n3\t1.5\t0.2\tA\n")
    (tmp_path / "x.dbn").write_text(">../x\nGGAAACC\n((...)) (-1.50)\n>=cmd()\nGAAAC\n(...)\n")
    (tmp_path / "x.shape").write_text("2 0.5\n4 1.5\n")
    return tmp_path


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("x.map --format shape", "1\t-999\n2\t-999\n3\t1.5\n"),
        ("x.map --format fasta", ">x\ngGA\n"),
        ("x.map --format seq", ";\nx\nGGA1\n"),
        ("x.map --format csv --region 3-3", "standard_error\nx,3,A,1.5,0.2\n"),
        ("x.shape --format wig", "chrom=x\n2\t0.5\n4\t1.5\n"),
        ("x.dbn --shape x.shape --record 2 --format tsv", "'=cmd()\t5\tC\tNA\tNA\n"),
        ("x.dbn --record 2 --format bpseq", "# =cmd()\n1 G 5\n2 A 0\n3 A 0\n4 A 0\n5 C 1\n"),
    ],
)
def test_conversions(folder, arguments, expected):
    status, out, err = rnamarkov("convert", *arguments.split())
    assert status == 0, err
    assert out.endswith(expected)


def test_a_folder_gets_a_safe_file_a_record(folder):
    assert rnamarkov("convert", "x.dbn", "--format", "ct", "-o", "out/").status == 0
    assert sorted(path.name for path in (folder / "out").iterdir()) == [
        ".rnamarkov-convert.json",
        "cmd.ct",
        "x.ct",
    ]
    assert (folder / "out/x.ct").read_text().startswith("    7  ENERGY = -1.5  ../x\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("x.map -o old.xyz", "--format"),
        ("x.map -o old.ct", "holds no structure"),
        ("x.dbn -o old.shape", "no reactivities"),
        ("x.shape -o old.map", "no sequence"),
        ("x.dbn --region 1-3 -o old.ct", "--region doesn't apply"),
        ("x.map --format fasta -o x.map", "replace this input"),
    ],
)
def test_refusals_leave_the_output_alone(folder, arguments, message):
    output = folder / arguments.split()[-1]
    output.touch()
    before = output.read_text()
    status, _, err = rnamarkov("convert", *arguments.split())
    assert (status, output.read_text()) == (2, before)
    assert message in err


def test_a_dot_plot_becomes_arcs(folder):
    (folder / "x.dp").write_text("9\ni\tj\t-log10(Probability)\n1\t9\t0.05\n")
    assert rnamarkov("convert", "x.dp", "--to", "bp").out.endswith("x\t1\t1\t9\t9\t3\n")
