import shutil

import pytest
from compat_programs import EXAMPLES

from rnastructure_markov.compat.install import install
from rnastructure_markov.formats.registry import read_records
from rnastructure_markov.formats.shape import read_shape


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """The installed programs."""
    return install(tmp_path_factory.mktemp("programs"))[0].parent


@pytest.fixture
def rna(tmp_path):
    """The sequence and the reactivities of x.fa and x.shape, which are in the working folder."""
    shutil.copy(EXAMPLES / "5S.fa", tmp_path / "x.fa")
    shutil.copy(EXAMPLES / "5S_simulated.shape", tmp_path / "x.shape")
    sequence = next(read_records(tmp_path / "x.fa")).sequence
    return sequence, read_shape(tmp_path / "x.shape", len(sequence))
