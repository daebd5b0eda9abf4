"""Tables with a row a nucleotide: .shape, .map, ViennaRNA, ShapeMapper, SEISMIC-RNA, CSV."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby, islice

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.records import Record, Rows
from rnastructure_markov.formats.source import Line, Source, is_comment
from rnastructure_markov.formats.table.cells import (
    CellRow,
    cell_at,
    filled_length,
    is_number,
    parse_values,
    splitter,
    whole_number,
)
from rnastructure_markov.formats.table.columns import (
    Columns,
    find_columns,
    find_name_column,
)
from rnastructure_markov.formats.table.headings import NAMES, heading_key, is_header
from rnastructure_markov.formats.table.rows import Table
from rnastructure_markov.formats.table.runs import records_by_name
from rnastructure_markov.formats.table.shapemapper import REAGENT_BY_ENDING
from rnastructure_markov.formats.table.titles import skip_titles
from rnastructure_markov.formats.table.writing import unguarded

__all__ = ["TABLE_CHOICES", "CellRow", "records_from_cells", "split_lines", "table_records"]

TABLE_CHOICES = ("column", "position_column")
_SAMPLE_ROWS = 60


def table_records(
    source: Source, column: str | None = None, position_column: str | None = None
) -> Iterator[Record]:
    """Yield the profile in a table, or one for each name, in a column or over the columns."""
    return records_from_cells(source, lambda: split_lines(source.lines()), column, position_column)


def split_lines(lines: Iterable[Line]) -> Iterator[CellRow]:
    """Split lines at the separator that most of the first ones use."""
    lines = iter(lines)
    head = list(islice(lines, _SAMPLE_ROWS))
    data = [text for _, text in head if not is_comment(text)]
    split = splitter(data[len(data) // 3 :])  # past any titles
    header_ends = math.inf  # a comment can be the header, until another row has come
    # Under a header that starts with the names, a whole row that starts with # is an RNA's.
    headers = (cells for cells in map(split, data[:6]) if len(cells) > 1 and is_header(cells))
    named_width = next((len(cells) for cells in headers if heading_key(cells[0]) in NAMES), 0)

    def is_row(text: str) -> bool:
        return len(cells := split(text)) == named_width and any(map(is_number, cells))

    for number, text in chain(head, lines):
        if text[0] == "#" and is_comment(text) and (header_ends or not is_row(text)):
            cells = split(text.lstrip("# "))
            if len(cells) > 1 and is_header(cells) and number <= header_ends:
                yield number, cells
        elif any(cells := split(text)):
            header_ends = 0
            yield number, cells


def records_from_cells(
    source: Source,
    read: Callable[[], Iterable[CellRow]],
    column: str | None = None,
    position_column: str | None = None,
) -> Iterator[Record]:
    """Read a table that is already in cells. Each call of `read` starts from its first row."""
    rows = iter(read())
    header, sample = skip_titles(source, list(islice(rows, _SAMPLE_ROWS)))
    first_line = sample[0][0]
    name = find_name_column(header, [cells for _, cells in sample])

    def name_of(row: CellRow) -> str:
        return "" if name is None else unguarded(cell_at(row[1], name))

    if name is None:  # a column may be empty for a long way down, so look at every row
        sample += rows
    else:
        runs = (list(run) for _, run in groupby(sample, name_of))
        sample = next((run for run in runs if len(run) > 1), sample)
    if header is None and len(sample) == 1 and len(cells := sample[0][1]) > 4:
        values = Rows(
            source.name, parse_values(cells, source.name, [first_line]), lines=[first_line]
        )
        values.reagent = REAGENT_BY_ENDING.get(source.ending)
        yield Record(source.stem, source.name, first_line, rows=values, named=False)
        return
    try:
        roles = find_columns(header, [cells for _, cells in sample], name, column, position_column)
    except InputError as error:
        raise source.error(error, first_line) from None
    if roles.rnas:
        yield from (_rna_of_column(source, roles, sample, column) for column in roles.rnas)
    elif name is None:
        yield Table(source, roles, sample).record(None)
    else:
        yield from records_by_name(
            source,
            # In files that were joined, the header comes again.
            lambda: (row for row in read() if row[0] >= first_line and row[1] != header),
            name_of,
            lambda name, rows: Table(source, roles, rows).record(name),
            lambda row: (
                None if roles.position is None else whole_number(cell_at(row[1], roles.position))
            ),
        )


def _rna_of_column(source: Source, roles: Columns, rows: list[CellRow], column: int) -> Record:
    """A column ends with its last cell that isn't empty."""
    own = replace(roles, value=column, label=roles.rnas[column])
    length = filled_length([cell_at(cells, column) for _, cells in rows])
    try:
        record = Table(source, own, rows[:length]).record(own.label)
    except InputError as error:
        return Record(own.label, source.name, fault=error)
    record.named = len(roles.rnas) > 1  # a chosen column goes with a sequence of any name
    return record
