"""Threads taking turns at the Python that surrounds a chunk of short folds.

NumPy lets go of the GIL in many a small call. Threads that are in such code together hand it over
several times a record, end together, and so meet again after each chunk while the kernel is idle.
If each does its whole stretch alone, they soon fall out of step and the others are in the kernel.
"""

import threading
from collections.abc import Iterator
from typing import TypeVar

Item = TypeVar("Item")

# It guards no data. Never hold it during a fold.
PYTHON_TURN = threading.Lock()


def read_in_turn(items: Iterator[Item]) -> Iterator[Item]:
    """Take a turn to produce each item."""
    while True:
        try:
            with PYTHON_TURN:
                item = next(items)
        except StopIteration:
            return
        yield item
