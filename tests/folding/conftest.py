import pytest

from rnastructure_markov.folding import native


@pytest.fixture(params=native.usable_instruction_sets())
def instruction_set(request, monkeypatch):
    """Runs the test on each instruction set that this machine has."""
    monkeypatch.setenv(native.OVERRIDE, request.param)
    return request.param
