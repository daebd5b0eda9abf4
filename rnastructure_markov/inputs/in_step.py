"""Taking many small items through the same steps, a block at a time.

The interpreter runs about twice as fast when it repeats one short step as when it goes through
all the steps for each item, which overflows the processor's caches and branch predictor.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from rnastructure_markov.core.errors import InputError

Item = TypeVar("Item")

MOST_ITEMS = 64
MOST_NUCLEOTIDES = 20_000


def blocks(items: Iterable[Item], length_of: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Group neighbours. If reading an item raises, those before it are yielded first."""
    block: list[Item] = []
    nucleotides = 0
    try:
        for item in items:
            block.append(item)
            nucleotides += length_of(item)
            if len(block) == MOST_ITEMS or nucleotides >= MOST_NUCLEOTIDES:
                yield block
                block, nucleotides = [], 0
    except InputError:
        yield block
        raise
    if block:
        yield block


def in_step(
    block: Sequence[Item], steps: Iterable[Callable[[Item], object]]
) -> list[InputError | None]:
    """Apply each step to each item, and return the error, if any, at which an item dropped out."""
    errors: list[InputError | None] = [None] * len(block)
    for step in steps:
        for index, item in enumerate(block):
            if errors[index] is None:
                try:
                    step(item)
                except InputError as error:
                    errors[index] = error
    return errors
