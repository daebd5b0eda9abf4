"""The examples in docstrings and in docs/python.md run, and that page lists the whole API."""

import dataclasses
import doctest
import importlib
import re
from pathlib import Path

import pytest

import rnastructure_markov as rm
from rnastructure_markov.folding.options import Settings

ROOT = Path(__file__).resolve().parents[1]
REFERENCE = ROOT / "docs/python.md"
PACKAGE = Path(rm.__file__).parent
WITH_EXAMPLES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_docstring_examples(module):
    failed, attempted = doctest.testmod(importlib.import_module(module))
    assert attempted and not failed


@pytest.mark.parametrize("page", [REFERENCE, ROOT / "docs/models.md"], ids=["python", "models"])
def test_the_examples_of_the_reference(monkeypatch, page):
    monkeypatch.chdir(ROOT)
    failed, attempted = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert attempted and not failed


def test_the_reference_has_every_public_name():
    named = set(re.findall(r"`(\w+)", REFERENCE.read_text(encoding="utf-8")))
    assert set(rm.__all__) - named == set()


def test_the_reference_has_every_option_with_its_default():
    text = REFERENCE.read_text(encoding="utf-8")
    for option in dataclasses.fields(Settings):
        default = repr(option.default).replace("'", '"')
        assert f"| `{option.name}` | `{default}` |" in text
