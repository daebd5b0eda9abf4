"""icSHAPE's output: a line an RNA, with its name, length, abundance and values."""

import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile
from typing import TextIO

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.formats.description import Format, Holds
from rnastructure_markov.formats.records import Record, Rows
from rnastructure_markov.formats.source import Line, Source, excerpt, is_comment
from rnastructure_markov.formats.table.cells import format_value, is_value, parse_values, splitter
from rnastructure_markov.formats.table.writing import unguarded, write_tsv


def is_icshape_line(text: str) -> bool:
    """Whether a line is a name, a length, an abundance, and about that many values."""
    cells = splitter([text])(text)
    if len(cells) < 8 or not re.fullmatch("[0-9]{1,9}", cells[1]):
        return False
    length = int(cells[1])
    fits = len(cells) - 3 == length or (len(cells) > 40 and not is_value(cells[0]))
    return fits and all(map(is_value, cells[3:40]))


def _is_title(line: Line) -> bool:
    """A damaged row is no title: most of its cells are still values."""
    cells = splitter([line[1]])(line[1].rstrip(",;\t "))
    values = sum(map(is_value, filter(None, cells)))
    return not is_icshape_line(line[1]) and (
        is_comment(line[1]) or 2 * values <= max(len(cells), 4)
    )


def icshape_records(source: Source) -> Iterator[Record]:
    """Yield each transcript."""
    split = None
    for number, text in dropwhile(_is_title, source.lines()):
        split = split or splitter([text])
        name, *cells = text.split("\t") if "\t" in text and '"' not in text else split(text)
        record = Record(unguarded(name.strip()), source.name, number)
        try:
            if len(cells) < 3 or not re.fullmatch("[0-9]{1,9}", cells[0].strip()):
                raise source.error(f"{excerpt(text)} is not a name, length and values", number)
            length, values = int(cells[0].strip()), cells[2:]
            if len(values) < length or "".join(values[length:]).strip():
                raise source.error(f"there are {len(values)} values for length {length}", number)
            record.rows = Rows(source.name, parse_values(values[:length], source.name, [number]))
            record.rows.lines = [number]
        except InputError as error:
            record.fault = error
        yield record


def write_icshape(handle: TextIO, profiles: Iterable[Profile]) -> None:
    """Write name, length, * for the abundance, and the values with NULL for missing ones."""
    rows = (
        [p.name, len(p), "*", *(format_value(value, "NULL") for value in p.values_or_missing())]
        for p in profiles
    )
    write_tsv(handle, None, rows)


ICSHAPE = Format(
    "icshape",
    Holds.REACTIVITIES,
    (".icshape", ".out"),
    lambda sample: any(map(is_icshape_line, sample.lines[:4])),
    icshape_records,
    write_icshape,
)
