"""What the readers return."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError, warn
from rnastructure_markov.core.sequence import check_sequence
from rnastructure_markov.core.structure import Structure

Positions: TypeAlias = npt.NDArray[np.int64]


@dataclass(frozen=True)
class NamedStructure:
    """A structure with its name, its sequence and, if known, its energy in kcal/mol."""

    name: str
    sequence: str
    structure: Structure
    energy: float | None = None
    title: str | None = None  # the header exactly as read, with any energy in it
    start: int = 1  # the number that the file gives the first nucleotide
    confidence: FloatArray | None = field(default=None, compare=False)  # a value a pair, or NaN


@dataclass(eq=False, slots=True)
class Rows:
    """Reactivities as a file lists them, before they are laid on a sequence."""

    path: str
    values: FloatArray  # NaN where missing
    positions: Positions | None = None  # as written, from 1; None if there is one a nucleotide
    lines: Sequence[int] = ()  # the line of each row, or one line for them all
    letters: str | None = None  # one a row
    standard_errors: FloatArray | None = None
    raw: bool = False  # rates or counts, which need normalising
    any_scale: bool = False  # the format has no agreed scale: normalise if need be
    reagent: str | None = None  # if the file says: "shape", "dms", "none" or another's name
    rates: FloatArray | None = None  # the raw rates behind normalised values, if it has both
    primers: Positions | None = None  # the indices of the rows that lie under a primer
    normalised: bool = False  # the file declares its own normalisation, so no scale is refused
    pooled_reagent: str | None = None  # what the file's records show together; not for readers
    column: str | None = None  # the heading, or else the number, of the column that was read

    def error(self, message: str, row: int = 0) -> InputError:
        """Return an error that names the file and the line of a row."""
        line = self.lines[min(row, len(self.lines) - 1)] if self.lines else None
        return InputError(message, self.path, line)


@dataclass(eq=False, slots=True)
class Record:
    """Whatever a file of any format holds about one RNA, as it was written."""

    name: str
    path: str
    line: int | None = None
    sequence: str | None = None
    rows: Rows | None = None
    structure: Structure | None = None
    energy: float | None = None
    title: str | None = None  # a structure's header exactly as read
    start: int = 1  # the number that the file gives the first nucleotide
    named: bool = True  # False if the name is only that of the file
    case_matters: bool = False  # lower case means forced unpaired
    notes: tuple[str, ...] = ()  # for the user: what was chosen, or passed over, in reading it
    fault: InputError | None = None  # why it is unusable; later records may still be good
    strands: tuple[int, ...] = ()  # their lengths, if `sequence` joins more than one

    def check_one_strand(self) -> None:
        """Refuse a complex, which would fold as if its strands were joined end to end."""
        if self.strands:
            raise InputError(f"{self.name!r} {strands_refusal(self.strands)}", self.path, self.line)

    def checked_sequence(self) -> str:
        """Return the sequence, or raise the reason that there is no valid one."""
        if self.fault:
            raise self.fault
        if self.sequence is None:
            raise InputError(
                f"{self.name!r} has no sequence; give the sequence file as INPUT, "
                "and this one with --shape",
                self.path,
            )
        try:
            check_sequence(self.sequence)
        except InputError as error:
            raise InputError(f"{self.name!r}: {error}", self.path, self.line) from None
        return self.sequence


def strands_refusal(lengths: Sequence[int]) -> str:
    """What to say of a sequence that has breaks in it."""
    listed = " + ".join(map(str, lengths[:6])) + " + …" * (len(lengths) > 6)
    return (
        f"has {len(lengths)} strands ({listed} nt), and only one can be folded; give each "
        "a record of its own, or take out the break if they are one molecule"
    )


def structures_in(records: Iterable[Record]) -> Iterator[NamedStructure]:
    """Yield each record's structure, and raise at the first that is damaged or has none."""
    for record in records:
        if record.structure is None:
            missing = "the file holds no structure; CT, dot-bracket and BPSEQ files do"
            raise record.fault or InputError(missing, record.path)
        if record.strands:
            warn(f"{record.path}: the {len(record.strands)} strands of {record.name!r} were joined")
        details = record.energy, record.title, record.start
        yield NamedStructure(record.name, record.checked_sequence(), record.structure, *details)


def reagent_kind(name: str) -> str | None:
    """Return "shape", "dms", "none" for an untreated control, or else the reagent's own name."""
    key = name.strip().lower()
    if key.startswith(("shape", "1m7", "1m6", "nmia", "nai", "fai", "2a3", "5nia", "bzcn", "acim")):
        return "shape"
    if key in ("nomod", "none", "untreated", "dmso"):
        return "none"
    return "dms" if key.startswith("dms") else name.strip() or None


def one_line(name: str) -> str:
    """Make a name fit for a header line."""
    return " ".join(name.splitlines())
