import pytest

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.pipelines.in_step import MOST_ITEMS, MOST_NUCLEOTIDES, blocks, in_step


def test_blocks_are_bounded_by_count_and_by_length():
    lengths = [1] * (MOST_ITEMS + 2) + [MOST_NUCLEOTIDES] * 2 + [1]
    assert [len(block) for block in blocks(lengths, int)] == [MOST_ITEMS, 3, 1, 1]


def test_items_before_a_fault_of_the_file_still_come_first():
    def items():
        yield from (1, 2)
        raise InputError("damaged")

    found = blocks(items(), int)
    assert next(found) == [1, 2]
    with pytest.raises(InputError, match="damaged"):
        next(found)


def test_an_item_drops_out_at_its_first_error_and_the_rest_go_on():
    def refuse_two(item):
        if item == 2:
            raise InputError("two")

    finished = []
    errors = in_step([1, 2, 3], [refuse_two, finished.append])
    assert finished == [1, 3]
    assert [error and str(error) for error in errors] == [None, "two", None]
