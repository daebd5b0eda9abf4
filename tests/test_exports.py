import subprocess
import sys

import pytest

import rnastructure_markov as rm


@pytest.mark.parametrize("name", rm.__all__)
def test_each_export_resolves(name):
    assert getattr(rm, name) is not None


def test_an_unknown_name_is_an_attribute_error():
    assert not hasattr(rm, "fould")


def test_importing_the_package_loads_nothing_else():
    code = "import sys, rnastructure_markov; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
