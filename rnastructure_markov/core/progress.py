"""Callbacks that are told the fraction of some work that is done."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[float], None]


def no_progress(_done: float) -> None:
    """Stands in for a callback."""


def stage(progress: Progress, start: float, stop: float) -> Progress:
    """Report the progress of work that is the part from `start` to `stop` of the whole."""
    return lambda done: progress(start + done * (stop - start))
