"""A line, cell or field that holds a whole RNA's values, letters or structure."""

import re
from collections.abc import Sequence

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.formats.records import Record, Rows
from rnastructure_markov.formats.source import Source
from rnastructure_markov.formats.table.cells import is_value, parse_values, splitter
from rnastructure_markov.formats.table.headings import (
    STAGES,
    Says,
    heading_key,
    meaning,
    reagent_in,
)

FEWEST_VALUES = 5  # fewer may be a row of a table
GAPS = "-.~"
_LETTERS = re.compile(r"[ACGUTNXRYSWKMBDHV .~-]+", re.IGNORECASE)
_PLAIN_LETTERS = re.compile(r"[ACGUTN-]", re.IGNORECASE)
_MARKS = re.compile(r"[.()\[\]{}<>,:_~-]")
_ENERGY = re.compile(r"\s+\(\s*[+-]?\d+\.\d+\)$")
_PLAIN_HEADINGS = ("profile", "data")  # over a list, though not over a column
_JUDGED = 200  # characters are enough to tell what a line is


def value_cells(text: str) -> list[str]:
    """Split a list of values at any usual separator. Python's [brackets] may enclose it."""
    text = text.strip(" ").removeprefix("[").removesuffix("]").strip(" ")
    cells = splitter([text[:_JUDGED]])(text)
    if len(cells) > 1 and not any(cells[1:]):  # a spreadsheet's one cell, and its padding
        cells = cells[:1]
    if len(cells) == 1 and cells[0] != text:
        return value_cells(cells[0])
    return cells


def is_value_list(text: str, fewest: int = FEWEST_VALUES) -> bool:
    """Whether most of the cells are values; a stray one is reported when they are read."""
    text = text.lstrip(',;\t "')[:_JUDGED]
    cells = list(filter(None, value_cells(text.replace('"', ""))))
    return len(cells) >= fewest and 3 * sum(map(is_value, cells)) > 2 * len(cells)


def is_letters(text: str) -> bool:
    """Whether this is a sequence, perhaps with alignment gaps, as against a word."""
    text = text[:_JUDGED]
    plain = len(_PLAIN_LETTERS.findall(text.replace(".", "-")))
    return bool(_LETTERS.fullmatch(text) and text.strip(".")) and 3 * plain > 2 * len(text)


def is_marks(text: str) -> bool:
    """Whether this is dot-bracket notation, as against a word in brackets or a gapped sequence."""
    text = _ENERGY.sub("", text)[:_JUDGED]
    if not (set(text) == {"."} or any(mark in text for mark in "()")):
        return False
    return 2 * len(_MARKS.findall(text)) > len(text) and not any(map(str.isdigit, text))


def names_values(heading: str) -> bool:
    """Whether a heading says that its values are reactivities."""
    return meaning(heading) in STAGES or heading_key(heading) in _PLAIN_HEADINGS


def passed_over(headings: Sequence[str]) -> tuple[str, ...]:
    """The note that lists of values were left unread."""
    return (f"{', '.join(headings)}: not read as reactivities; --column does that",)


def value_heading(
    source: Source, line: int | None, headings: Sequence[str], column: str | None
) -> str:
    """Of the headings that have lists of values, return the one to read."""
    if column is not None:
        chosen = [heading for heading in headings if heading.lower() == column.lower()]
    else:
        chosen = list(filter(names_values, headings))
    if len(chosen) == 1:
        return chosen[0]
    listed = ", ".join(headings[:12]) or "none"
    if column is not None:
        raise source.error(
            f"--column {column} names no one list of values; there are: {listed}", line
        )
    raise source.error(
        f"say with --column which list of values is the reactivities: {listed}", line
    )


def add_values(
    record: Record, cells: list[str], line: int | None, heading: str | None = None
) -> None:
    """Give a record its values: one a nucleotide, if it has a sequence."""
    length = len(record.sequence or "")
    while len(cells) > length and not cells[-1]:  # a spreadsheet's padding
        cells.pop()
    if record.sequence and len(cells) != length:
        fault = f"{record.name!r} has {len(cells)} values for {length} nucleotides"
        raise InputError(fault, record.path, line)
    lines = [line] if line else []
    record.rows = Rows(record.path, parse_values(cells, record.path, lines), lines=lines)
    record.rows.column = heading
    if heading:
        record.rows.reagent, record.rows.raw = reagent_in(heading), meaning(heading) is Says.RAW


def add_structure(record: Record, text: str, line: int | None) -> None:
    """Give a record its structure, which has a mark for each nucleotide."""
    marks, length = _ENERGY.sub("", text), len(record.sequence or "")
    try:
        if len(marks) != length:
            raise InputError(f"the structure has {len(marks)} marks for {length} nucleotides")
        record.structure = Structure.from_dot_bracket(marks)
    except InputError as error:
        raise InputError(str(error), record.path, line) from None
