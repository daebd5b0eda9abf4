"""What a module says of its format, and the start of a file, by which formats are told apart."""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple, TextIO, TypeAlias

from rnastructure_markov.formats.blocks import headed_blocks
from rnastructure_markov.formats.records import Record
from rnastructure_markov.formats.source import Source, is_comment
from rnastructure_markov.formats.table.cells import split_row

Writer: TypeAlias = Callable[[TextIO, Iterable[Any]], None]

_SAMPLE_LINES = 12
# As a `preference`: the ending is too common to say that a file in a folder holds an RNA.
NOT_IN_FOLDERS = -1


class Holds(StrEnum):
    """The most that a format holds. Its writer takes `NamedStructure`s or else `Profile`s."""

    SEQUENCES = "sequences"
    REACTIVITIES = "reactivities"
    STRUCTURES = "structures"
    OTHER = "other"


class Sample:
    """The start of a file."""

    def __init__(self, source: Source) -> None:
        self.source = source

    @cached_property
    def lines(self) -> list[str]:
        """The first lines, trimmed, without comments and blank ones. There is at least one."""
        texts = (text.strip() for _, text in self.source.lines() if not is_comment(text))
        if lines := list(islice(texts, _SAMPLE_LINES)):
            return lines
        raise self.source.error("the file is empty")

    @cached_property
    def rows(self) -> list[list[str]]:
        """The first cells of each of `lines`."""
        return [split_row(text[:200]) for text in self.lines]

    @cached_property
    def headed(self) -> bool:
        """Whether a line starts with ">"."""
        return any(text.startswith(">") for text in self.lines)

    @cached_property
    def blocks(self) -> list[list[str]]:
        """The lines under the first three ">" that have any. Go by most: one may be damaged."""
        bodies = ([text for _, text in block.lines()] for block in headed_blocks(self.source))
        return list(islice(filter(None, bodies), 3))

    def announces(self, pattern: re.Pattern[str]) -> bool:
        """Whether the file, titles aside, starts with this keyword or header."""
        return not self.headed and any(map(pattern.match, self.lines[:6]))


class Format(NamedTuple):
    """One row of the table in `registry.py`."""

    name: str
    holds: Holds
    # The first is that of the files that are written. A file's content decides how it is read.
    endings: tuple[str, ...] = ()
    # Is asked only if no format above it in the table has claimed the file.
    test: Callable[[Sample], object] | None = None
    read: Callable[..., Iterator[Record]] | None = None  # takes a Source, and the `choices`
    write: Writer | None = None
    choices: tuple[str, ...] = ()  # the options that its reader takes, such as "column"
    refusal: str = ""  # what to say of such a file, if there is no reader
    preference: int = 9  # of several files for one RNA in a folder, the lowest is read
