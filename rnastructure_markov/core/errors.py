"""Errors whose message is meant for the user, and the package's warning."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager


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


class NoDataError(InputError):
    """A sequence for which there is no profile."""


class NotFoldableError(NoDataError):
    """An untreated control, a failed lane, or a profile from a reagent that has no model."""


class InputWarning(UserWarning):
    """Input that was usable, but was read in a way that the user should know of."""


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Put a record's name in front of a refusal."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None


def warn(message: str) -> None:
    """Issue an InputWarning."""
    warnings.warn(message, InputWarning, stacklevel=3)
