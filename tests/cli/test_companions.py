"""A second model or a second file changes how the first is read."""

import shutil
from pathlib import Path

import pytest
from command_line import rnamarkov

import rnastructure_markov as rm

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
HAIRPIN = "GGCUAGCAAAAGCUAGCC"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("set").mkdir()
    values = rm.load_profile(EXAMPLES / "5S.fa", EXAMPLES / "5S_simulated.shape").reactivities
    for name in "ab":
        shutil.copy(EXAMPLES / "5S.fa", f"set/{name}.fa")
        shutil.copy(EXAMPLES / "5S.dbn", f"set/{name}.dbn")
        rows = (f"{k} {100 * value}\n" for k, value in enumerate(values, 1))
        Path(f"set/{name}.shape").write_text("".join(rows))
    Path("rna.fa").write_text(f">rna\n{HAIRPIN}\n")


@pytest.mark.parametrize(
    ("line", "normalised"),
    [
        ("benchmark set --pretrained", True),
        ("analyze RNA -o report --pictures svg", True),
        ("analyze RNA -o report --pictures svg --against none", False),
        ("plot comparison RNA --against markov -o x.svg", True),
        ("plot comparison RNA --reference set/a.dbn -o x.svg", False),
    ],
)
def test_a_rival_that_needs_the_usual_scale_gets_it(line, normalised):
    line = line.replace("RNA", "set/a.fa --shape set/a.shape")
    status, _, err = rnamarkov(*line.split(), "--model", "learned")
    assert status == 0, err
    assert ("they were normalised" in err, "as they are" in err) == (normalised, not normalised)


@pytest.mark.parametrize(
    "line", ["structure region.ct", "structure rna.fa --structure region.ct", "arcs region.ct"]
)
def test_pictures_keep_a_cts_numbering(line):
    rows = (f"{k} {b} {k - 1} {k + 1} 0 {k + 300}\n" for k, b in enumerate(HAIRPIN, 1))
    Path("region.ct").write_text("18 region\n" + "".join(rows))
    assert rnamarkov("plot", *line.split(), "-o", "x.svg").status == 0
    assert ">310<" in Path("x.svg").read_text()


@pytest.mark.parametrize("picture", ["structure", "arcs", "comparison --against none"])
def test_record_picks_among_the_given_structures(picture):
    structures = "(((((((....)))))))", ".((((........))))."
    Path("two.dbn").write_text("".join(f">rna\n{HAIRPIN}\n{marks}\n" for marks in structures))
    start = ["plot", *picture.split(), "rna.fa", "--structure"]
    assert rnamarkov(*start, "two.dbn", "--record", "2", "-o", "picked.svg").status == 0
    rnamarkov(*start, structures[1], "-o", "typed.svg")
    assert Path("picked.svg").read_text() == Path("typed.svg").read_text()
