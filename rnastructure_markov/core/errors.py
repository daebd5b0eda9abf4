"""Errors whose message is meant for the user, and the package's warning."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager


class RnaMarkovError(Exception):
    """Base of every error that the command line prints as one plain message.

    Example:
        >>> import rnastructure_markov as rm
        >>> try:
        ...     rm.fold("")
        ... except rm.RnaMarkovError as error:
        ...     print(error)
        the sequence is empty
    """


class InputError(RnaMarkovError, ValueError):
    """A file, sequence, profile or option that can't be used. It is a ValueError too.

    Args:
        message: What is wrong.
        path, line: Where, if it is in a file. They start the message.

    Example:
        >>> import rnastructure_markov as rm
        >>> try:
        ...     rm.fold("GGGAAAUCCC", [0.1, 0.2])
        ... except rm.InputError as error:
        ...     print(error)
        there are 2 reactivities for 10 nucleotides
    """

    def __init__(
        self, message: str, path: str | os.PathLike[str] | None = None, line: int | None = None
    ) -> None:
        place = [os.fspath(path)] if path is not None else []
        if line is not None:
            place.append(f"line {line}")
        super().__init__(f"{', '.join(place)}: {message}" if place else message)


class ConstraintError(InputError):
    """An `InputError` for constraints that are malformed, or that no structure satisfies.

    Args:
        message: What is wrong.
        path, line: Where, if it is in a file. They start the message.

    Example:
        >>> import rnastructure_markov as rm
        >>> try:
        ...     rm.fold("GGGAAACCC", constraints=rm.Constraints(paired=[0], unpaired=[0]))
        ... except rm.ConstraintError as error:
        ...     print(error)
        position 1 must be both paired and unpaired
    """


class TooLargeError(InputError):
    """An `InputError` for an input past a stated limit, or one that won't fit in memory.

    Args:
        message: What is wrong.
        path, line: Where, if it is in a file. They start the message.

    Example:
        >>> import rnastructure_markov as rm
        >>> try:
        ...     rm.fold("A" * 10_001, pseudoknots=True)
        ... except rm.TooLargeError as error:
        ...     print(str(error).partition(", and")[0])
        pseudoknots are predicted where pairs reach up to 10,000 nucleotides
    """


class NoDataError(InputError):
    """A sequence for which there is no profile."""


class NotFoldableError(NoDataError):
    """An untreated control, a failed lane, or a profile from a reagent that has no model."""


class InputWarning(UserWarning):
    """Input that was usable, but was read in a way that the user should know of.

    A file may have been rescaled, for instance, or read as DMS. To refuse such input instead:

    Example:
        >>> import rnastructure_markov as rm
        >>> import warnings
        >>> with warnings.catch_warnings(action="error", category=rm.InputWarning):
        ...     best = rm.fold("GGGAAAUCCC")
    """


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Put a record's name in front of a refusal that doesn't have it yet."""
    try:
        yield
    except InputError as error:
        if f": {name}: " in str(error):
            raise
        raise type(error)(f"{name}: {error}") from None


def warn(message: str) -> None:
    """Issue an InputWarning."""
    warnings.warn(message, InputWarning, stacklevel=3)
