import json
import shlex
import shutil
from pathlib import Path

import pytest
from command_line import rnamarkov
from compat_programs import shell, structures

import rnastructure_markov as rm
from rnastructure_markov.compat.programs import PROGRAMS
from rnastructure_markov.probing.models import resolve_model, save_model


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def test_the_printed_settings_switch_a_shell_over(rna):
    folder = "it's a $folder"
    assert rnamarkov("compat", "install", folder).status == 0
    save_model(resolve_model("combined"), "my model.json")
    settings = rnamarkov("compat", "install", folder, "--model", "my model.json").out
    assert {path.name for path in Path(folder).iterdir()} == {
        *PROGRAMS,
        "data_tables",
        ".rnamarkov-compat-install.json",
    }
    Path("work").mkdir()
    Path("work/numpy.py").write_text("raise SystemExit('a module of the working folder ran')")
    line = settings + 'cd work && Fold ../x.fa x.ct -sh ../x.shape -q && ls "$DATAPATH"'
    outcome = shell(line, "", DATAPATH="")
    assert "rna.stack.dg" in outcome.out.split(), outcome.err
    assert structures("work/x.ct")[0].energy == round(rm.fold(*rna, model="combined").energy, 1)
    assert shell(settings + 'echo "$DATAPATH"', "", DATAPATH="work").out == "work\n"


@pytest.mark.parametrize("name", ["Fold", "scorer", "data_tables/rna.stack.dg"])
@pytest.mark.parametrize(
    "make", [lambda p: p.write_bytes(b"\x7fELF"), Path.mkdir, lambda p: p.symlink_to("absent")]
)
def test_nothing_is_written_if_another_file_is_in_the_way(name, make):
    path = Path("bin", name)
    path.parent.mkdir(parents=True)
    make(path)
    before = contents("bin")
    outcome = rnamarkov("compat", "install", "bin")
    assert (outcome.status, contents("bin")) == (2, before)
    assert str(path) in outcome.err


def test_an_unknown_model_writes_nothing():
    assert rnamarkov("compat", "install", "bin", "--model", "absent").status == 2
    assert not Path("bin").exists()


def test_fold_loads_no_heavy_library(folder, rna):
    outcome = shell("Fold x.fa x.ct -sh x.shape --markov", folder, PYTHONPROFILEIMPORTTIME="1")
    loaded = {line.rpartition("|")[2].strip() for line in outcome.err.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"typer", "rich", "scipy", "pandas", "matplotlib", "sklearn"}


@pytest.mark.parametrize("model", ["deigan", "combined"])
def test_benchmark_scores_are_those_of_the_built_in_engine(folder, shared, model):
    Path("few").mkdir()
    shortest = sorted((shared / "data" / "weeks").glob("*.ct"), key=lambda p: p.stat().st_size)
    for ct in shortest[:3]:
        for ending in (".ct", ".fa", ".shape"):
            shutil.copy(ct.with_suffix(ending), "few")
    command = ["benchmark", "few", "--model", model, "--pretrained", "--json"]
    external = rnamarkov(*command, "--fold-command", shlex.quote(str(folder / "Fold")))
    assert external.status == 0, external.err
    assert json.loads(external.out)["models"] == json.loads(rnamarkov(*command).out)["models"]
