"""Stopping work that runs on a thread which Ctrl-C doesn't reach."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from contextvars import ContextVar

# Set by whatever runs a task; tells whether its result is no longer wanted.
is_abandoned: ContextVar[Callable[[], bool]] = ContextVar("is_abandoned", default=lambda: False)


def stop_if_cancelled(_fraction: float = 0.0) -> None:
    """Raise if the map that runs this task has ended. Pass it as the `progress` of a fold."""
    if is_abandoned.get()():
        raise CancelledError
