"""The wheel has no docs, so `help()` on each public name must be enough to use it."""

import doctest
import inspect
import re

import pytest

import rnastructure_markov as rm

pytestmark = pytest.mark.parametrize("name", rm.__all__)


def _parameters(public):
    try:
        parameters = inspect.signature(public).parameters.values()
    except ValueError:  # an exception that takes Python's own arguments
        return
    for parameter in parameters:
        if parameter.kind is parameter.VAR_KEYWORD:
            yield from parameter.annotation.__args__[0].__annotations__
        else:
            yield parameter.name


def test_help_names_every_parameter(name):
    public = getattr(rm, name)
    words = set(re.findall(r"\w+", public.__doc__.partition(">>>")[0]))
    assert set(_parameters(public)) - words == set()


def test_help_gives_the_result_and_the_errors(name):
    public = getattr(rm, name)
    if inspect.isfunction(public):
        assert re.search(r"^\s*(Returns|Yields)\b", public.__doc__, re.MULTILINE)
    if inspect.isfunction(public) or hasattr(public, "__post_init__"):
        assert re.search(r"^\s*Raises\b", public.__doc__, re.MULTILINE)


def test_the_example_runs_as_a_user_would_paste_it(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(getattr(rm, name).__doc__, {}, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed
