import ast
import subprocess
import sys
from pathlib import Path

import pytest

import rnastructure_markov as rm


@pytest.mark.parametrize("name", rm.__all__)
def test_each_export_resolves(name):
    assert getattr(rm, name) is not None


def test_type_checkers_see_the_same_names():
    tree = ast.parse(Path(rm.__file__).read_text())
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and node.level]
    assert {alias.asname: node.module for node in imports for alias in node.names} == rm._EXPORTS


def test_an_unknown_name_is_an_attribute_error():
    assert not hasattr(rm, "fould")


def test_importing_the_package_loads_nothing_else():
    code = "import sys, rnastructure_markov; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
