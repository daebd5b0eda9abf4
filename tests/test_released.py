"""Files that released versions wrote still open, and give the figures in their README."""

import hashlib
import json
import shutil

import pytest
from command_line import rnamarkov
from compat_programs import structures, succeed

from rnastructure_markov.inputs.fingerprints import describe
from rnastructure_markov.probing.models import resolve_model


@pytest.fixture
def released(shared, tmp_path, monkeypatch):
    folder = shutil.copytree(shared / "released/9bbdf2a", tmp_path / "released")
    for path in (folder, *folder.rglob("*")):  # the originals may be read-only
        path.chmod(0o700)
    monkeypatch.chdir(folder)
    return folder


def test_every_released_file_has_a_test_here(shared):
    found = {f"{path.parent.name}/{path.name}" for path in shared.glob("released/*/*")}
    tested = ("markov_model.json", "learned_model.json", "ensemble.pfs", "batch", "batch.fa")
    assert found == {f"9bbdf2a/{name}" for name in tested}


@pytest.mark.parametrize(
    ("model", "energy"), [("markov_model.json", -81.709674), ("learned_model.json", -81.193062)]
)
def test_model_files(released, shared, model, energy):
    rna = shared / "data/weeks/5S_rRNA_ecoli"
    outcome = rnamarkov(
        "fold", f"{rna}.fa", "--shape", f"{rna}.shape", "--model", model, "--format", "json"
    )
    assert outcome.status == 0, outcome.err
    assert json.loads(outcome.out)["energy"] == pytest.approx(energy, abs=1e-6)


def test_the_saved_ensemble(released):
    assert "-83.8809" in succeed("EnsembleEnergy ensemble.pfs")
    succeed("MaxExpect ensemble.pfs mea.ct")
    succeed("stochastic ensemble.pfs samples.ct -e 5")
    assert structures("mea.ct")[0].structure.pairs
    assert len(structures("samples.ct")) == 5


def test_the_killed_batch_resumes(released):
    outcome = rnamarkov("batch", "batch.fa", "--model", "none", "-o", "batch")
    assert outcome.status == 0, outcome.err
    assert "60 done, 0 skipped, 0 failed (21 from an earlier run)" in outcome.err
    written = (released / "batch/structures.dbn").read_bytes()
    assert hashlib.sha256(written).hexdigest().startswith("df9d7b85")


@pytest.mark.parametrize(
    ("name", "checksum"),
    [
        ("none", "c438be0ca52a"),
        ("deigan", "6976be9c61e0"),
        ("markov", "fcc0ae6b5edd"),
        ("dropend", "eb3e079a3e28"),
        ("combined", "98baf01b3c95"),
        ("stacks-only", "c114c17f777d"),
        ("likelihood-ratio", "926f1ea84e96"),
        ("learned-1", "35d9f4bde043"),
    ],
)
def test_a_batch_knows_a_model_by_the_checksum_that_was_released(name, checksum):
    assert describe(resolve_model(name)).startswith(checksum)
