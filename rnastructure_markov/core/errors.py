"""Errors whose message is meant for the user, and the package's warning."""

import os


class RnaMarkovError(Exception):
    """Base of every error that the command line prints as one plain message."""


class InputError(RnaMarkovError, ValueError):
    """A file, sequence, profile or option that can't be used."""

    def __init__(
        self, message: str, path: str | os.PathLike[str] | None = None, line: int | None = None
    ) -> None:
        place = [os.fspath(path)] if path is not None else []
        if line is not None:
            place.append(f"line {line}")
        super().__init__(f"{', '.join(place)}: {message}" if place else message)


class ConstraintError(InputError):
    """Constraints that no structure satisfies."""


class TooLargeError(InputError):
    """An input past a stated limit, or one that won't fit in memory."""


class InputWarning(UserWarning):
    """Input that was usable, but was read in a way that the user should know of."""
