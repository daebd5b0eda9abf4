"""Files that give an RNA's name, letters, values and structure a line each."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.records import Record
from rnastructure_markov.formats.source import Line, Source, excerpt, is_comment
from rnastructure_markov.formats.table.cells import is_value
from rnastructure_markov.formats.whole_rna import (
    FEWEST_VALUES,
    add_structure,
    add_values,
    is_letters,
    is_marks,
    is_value_list,
    value_cells,
)

PADDING = ' \t,;"'
LONGEST_NAME_OF_LETTERS = 9  # "TAR" and "GUAA" are names


class Kind(StrEnum):
    """What a line holds. A file's layout is a word of these letters."""

    NAME = "N"
    LETTERS = "L"
    MARKS = "M"
    VALUES = "V"


def kind_of(text: str, fewest_values: int = FEWEST_VALUES) -> Kind:
    """Tell what a line holds."""
    bare = text.strip(PADDING)
    if bare.startswith(">"):
        return Kind.NAME
    if is_marks(bare):
        return Kind.MARKS
    if is_value_list(text, fewest_values):  # first, since "NaN NaN" is letters too
        return Kind.VALUES
    return Kind.LETTERS if is_letters(bare) else Kind.NAME


def layout(lines: Iterable[str]) -> str:
    """Return the kind of each line. A row with a label before its values is a table's."""
    kinds = ((kind_of(text), text) for text in lines)
    return "".join(
        "?"
        if kind is Kind.VALUES and not is_value(value_cells(text[:200])[0].strip('"['))
        else kind
        for kind, text in kinds
    )


@dataclass
class Entry:
    """The lines of one RNA."""

    name: str
    line: int
    parts: dict[Kind, list[Line]] = field(default_factory=dict)

    def add(self, kind: Kind, line: Line) -> None:
        """Keep a line."""
        self.parts.setdefault(kind, []).append(line)

    def joined(self, kind: Kind) -> str:
        """The letters or the marks, which may be wrapped."""
        return "".join(text.strip(PADDING) for _, text in self.parts.get(kind, ()))

    def record(self, source: Source) -> Record:
        """Return the RNA, alignment gaps kept. A bad one carries its fault."""
        record = Record(self.name or source.stem, source.name, self.line, named=bool(self.name))
        record.sequence = "".join(self.joined(Kind.LETTERS).split()) or None
        try:
            for number, text in self.parts.get(Kind.NAME, ()):
                fault = f"{excerpt(text)} is not a sequence, a structure or a list of values"
                raise source.error(fault, number)
            if lines := self.parts.get(Kind.VALUES):
                *wrapped, last = (text for _, text in lines)
                cells = [cell for text in wrapped for cell in value_cells(text.rstrip(",; \t"))]
                add_values(record, cells + value_cells(last), lines[0][0])
            if lines := self.parts.get(Kind.MARKS):
                add_structure(record, self.joined(Kind.MARKS), lines[0][0])
        except InputError as error:
            record.fault = error
        return record


def named_records(source: Source) -> Iterator[Record]:
    """Yield the RNAs of a file whose names have no ">". Each has one line of values."""
    notes: tuple[str, ...] = ()
    started = False
    for entry in _named_entries(source):
        if not (started or entry.parts):
            notes += (f"{excerpt(entry.name)} on line {entry.line} was passed over as a title",)
            continue
        record = entry.record(source)
        if started and not entry.name:
            record.fault = source.error("there is no name above this line", entry.line)
        elif Kind.VALUES not in entry.parts:
            record.fault = source.error(f"{excerpt(record.name)} has no values", entry.line)
        record.notes, notes, started = notes, (), True
        yield record
    if not started:
        raise source.error("expected a name, and a line of values under it")


def _named_entries(source: Source) -> Iterator[Entry]:
    entry = None
    for number, text in source.lines():
        if is_comment(text) or not text.strip(PADDING):
            continue
        kind, bare = kind_of(text, fewest_values=2), text.strip(PADDING)
        complete = entry is None or Kind.VALUES in entry.parts
        wrapped = entry is not None and Kind.LETTERS in entry.parts and not complete
        if kind is Kind.LETTERS and not wrapped and len(bare) <= LONGEST_NAME_OF_LETTERS:
            kind = Kind.NAME
        if entry is None or kind is Kind.NAME or (complete and kind is not Kind.MARKS):
            if entry:
                yield entry
            entry = Entry(bare.lstrip(">") if kind is Kind.NAME else "", number)
        if kind is not Kind.NAME:
            entry.add(kind, (number, text))
    if entry:
        yield entry
