import pytest

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.execution.turns import PYTHON_TURN, read_in_turn


def test_the_turn_is_held_only_while_an_item_is_read():
    held_inside = (PYTHON_TURN.locked() for _ in range(2))
    seen = [(inside, PYTHON_TURN.locked()) for inside in read_in_turn(held_inside)]
    assert seen == [(True, False)] * 2


def test_a_fault_in_reading_gives_the_turn_up():
    def items():
        yield 1
        raise InputError("damaged")

    with pytest.raises(InputError, match="damaged"):
        list(read_in_turn(items()))
    assert not PYTHON_TURN.locked()
