"""No command writes over a file that it reads, under any of that file's names.

Readers call `will_read` and writers `will_replace`. Within `protecting_inputs`, whichever comes
second for one file raises, so no command has to list its inputs.
"""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, TypeAlias

from rnastructure_markov.core.errors import RnaMarkovError

File: TypeAlias = str | os.PathLike[str] | int  # a path or a descriptor
_Inode: TypeAlias = tuple[int, int]


class _Run(NamedTuple):
    read: dict[_Inode, File]
    replaced: dict[_Inode, File]


_run: ContextVar[_Run | None] = ContextVar("run", default=None)


@contextmanager
def protecting_inputs() -> Iterator[None]:
    """Mark out one command's run. Inside another, it is part of that one."""
    token = _run.set(_run.get() or _Run({}, {}))
    try:
        yield
    finally:
        _run.reset(token)


def will_read(file: File) -> None:
    """Note an input, and refuse it if it is an output too."""
    if (run := _run.get()) and (inode := _inode(file)):
        run.read[inode] = file
        if _is_among(inode, run.replaced):
            raise _refusal(run.replaced[inode])


def will_replace(file: File) -> None:
    """Note an output, and refuse it if it is an input too."""
    if (run := _run.get()) and (inode := _inode(file)):
        run.replaced[inode] = file
        if _is_among(inode, run.read):
            raise _refusal(file)


def was_read(file: File) -> bool:
    """Whether the file is one of this run's inputs."""
    return bool((run := _run.get()) and (inode := _inode(file)) and _is_among(inode, run.read))


def _inode(file: File) -> _Inode | None:
    """Pipes and devices have nothing to lose."""
    try:
        found = os.stat(file)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return (found.st_dev, found.st_ino) if stat.S_ISREG(found.st_mode) else None


def _is_among(inode: _Inode, files: dict[_Inode, File]) -> bool:
    # The number of a file that has gone since may have passed to a new one.
    return inode in files and _inode(files[inode]) == inode


def _refusal(output: File) -> RnaMarkovError:
    # No InputError, which a batch would take for the fault of one record.
    return RnaMarkovError(f"{output}: the output would replace this input; choose another name")
