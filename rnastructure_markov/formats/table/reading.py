"""Tables with a row a nucleotide: .shape, .map, ViennaRNA, ShapeMapper, SEISMIC-RNA, CSV."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import TypeAlias

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.formats.records import Record, Rows
from rnastructure_markov.formats.source import Line, Source, excerpt, is_comment
from rnastructure_markov.formats.table.cells import (
    is_number,
    is_value,
    parse_positions,
    parse_values,
    splitter,
)
from rnastructure_markov.formats.table.columns import Columns, find_columns, is_header
from rnastructure_markov.formats.table.runs import records_by_name

CellRow: TypeAlias = tuple[int, list[str]]

_SAMPLE_ROWS = 60
_NOT_A_LETTER = re.compile("[^ACGUTNXRYSWKMBDHV]", re.IGNORECASE)
_FAILED_CELL = re.compile(r"#.+[!?]|[+-]?inf(inity)?$", re.IGNORECASE)
_GROUPED_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def table_records(source: Source, column: str | None = None) -> Iterator[Record]:
    """Yield the profile in a table, or one for each name if it has a column of names."""
    return records_from_cells(source, lambda: split_lines(source.lines()), column)


def split_lines(lines: Iterable[Line]) -> Iterator[CellRow]:
    """Split lines at the separator that most of the first ones use."""
    lines = iter(lines)
    head = list(islice(lines, _SAMPLE_ROWS))
    data = [text for _, text in head if not is_comment(text)]
    split = splitter(data[len(data) // 3 :])  # past any titles
    header_ends = math.inf  # a comment can be the header, until another row has come
    for number, text in chain(head, lines):
        if text[0] == "#" and is_comment(text):
            cells = split(text.lstrip("# "))
            if len(cells) > 1 and is_header(cells) and number <= header_ends:
                yield number, cells
        elif any(cells := split(text)):
            header_ends = 0
            yield number, cells


def records_from_cells(
    source: Source, read: Callable[[], Iterable[CellRow]], column: str | None = None
) -> Iterator[Record]:
    """Read a table that is already in cells. Each call of `read` starts from its first row."""
    rows = iter(read())
    header, sample = _skip_titles(source, list(islice(rows, _SAMPLE_ROWS)))
    body: Iterable[CellRow] = chain(sample, rows)
    if header is None:  # a column may be empty for a long way down, so look at every row
        body = sample = list(body)
        if len(sample) == 1 and len(cells := sample[0][1]) > 4:
            values = Rows(source.name, parse_values(cells, source.name, [sample[0][0]]))
            values.lines = [sample[0][0]]
            yield Record(source.stem, source.name, sample[0][0], rows=values, named=False)
            return
    try:
        roles = find_columns(header, [cells for _, cells in sample], column)
    except InputError as error:
        raise source.error(error, sample[0][0]) from None
    if (name_column := roles.name) is None:
        yield _Table(source, roles, list(body)).record(None)
        return
    first_line = sample[0][0]  # in files that were joined, the header comes again
    yield from records_by_name(
        source,
        lambda: (row for row in read() if row[0] >= first_line and row[1] != header),
        lambda row: "".join(row[1][name_column:][:1]),
        lambda name, rows: _Table(source, roles, rows).record(name),
    )


def _skip_titles(source: Source, head: list[CellRow]) -> tuple[list[str] | None, list[CellRow]]:
    """Return the header, if there is one, and the rows from the first with data."""
    for index, (_, cells) in enumerate(head):
        above = head[index - 1][1] if index else []
        has_number = any(map(is_number, cells))
        if index and is_header(above) and (has_number or len(cells) == len(above)):
            # Words that outnumber the columns are a title. R leaves its row names unheaded.
            width = max(len(cells) for _, cells in head[index:])
            unheaded = len(cells) - len(above)
            fits = unheaded <= 0 or (unheaded == 1 and all(is_header([cell]) for cell in above[:2]))
            if fits and not any(above[width:]) and not is_header(cells):
                return [""] * unheaded * bool(cells[-1]) + above, head[index:]
        plain = any(cells) and all(is_value(cell) or len(cell) == 1 for cell in cells)
        # A first row with a slip in it is a fault to report, and no title.
        numbered = cells[0].isdigit() and any(len(c) == len(cells) for _, c in head[index + 1 :])
        if (
            (plain and (has_number or all(map(is_value, cells))))
            or numbered
            or _lost_its_position(cells, head[index + 1 : index + 2])
        ):
            width = max(len(cells) for _, cells in head[index:])
            titled = len(above) == width and all(above[1:]) and not any(map(is_number, above))
            return above if titled and width > 2 else None, head[index:]
    if not head:
        raise source.error("the file is empty")
    if len(head[-1][1]) > 1 and is_header(head[-1][1]):
        raise source.error("the table has a header but no rows", head[-1][0])
    raise source.error(
        f"{excerpt(' '.join(head[0][1]))} starts no known format, and no rows of numbers follow",
        head[0][0],
    )


def _lost_its_position(cells: list[str], below: list[CellRow]) -> bool:
    """Whether a row has values, and stands where the row before a numbered one should."""
    if not below or len(cells) != len(next_cells := below[0][1]):
        return False
    if len(cells) == 1:
        return is_number(next_cells[0]) and bool(_FAILED_CELL.fullmatch(cells[0]))
    has_values = any(map(is_number, cells[1:])) and all(
        is_value(cell) or len(cell) == 1 for cell in cells[1:]
    )
    # Above row 0 or 1, "replicate 2" is a title. Above row 800 it may be, unlike "inf 0.3".
    return (
        has_values
        and next_cells[0].isdecimal()
        and next_cells[0] not in ("0", "1")
        and (next_cells[0] == "2" or not cells[0].isalpha() or bool(_FAILED_CELL.match(cells[0])))
    )


@dataclass
class _Table:
    """The rows of one RNA."""

    source: Source
    roles: Columns
    rows: list[CellRow]

    def __post_init__(self) -> None:
        self.lines = [number for number, _ in self.rows]
        self.by_column = list(zip_longest(*(cells for _, cells in self.rows), fillvalue=""))

    def cells(self, column: int) -> tuple[str, ...]:
        return self.by_column[column] if column < len(self.by_column) else ("",) * len(self.rows)

    def numbers(self, column: int) -> FloatArray:
        return parse_values(self.cells(column), self.source.name, self.lines)

    def counts(self, column: int) -> FloatArray:
        for line, cell in zip(self.lines, self.cells(column), strict=True):
            if _GROUPED_THOUSANDS.fullmatch(cell) and not cell.endswith(".000"):
                raise self.source.error(f"write the count {cell} with no thousands mark", line)
        return self.numbers(column)

    def record(self, name: str | None) -> Record:
        source, roles = self.source, self.roles
        self._check_widths()
        if roles.letter is not None and self.cells(roles.letter)[0] == "*":
            del self.rows[0]  # SHAPE-Seq's row 0 counts the full-length reads
            self.__post_init__()
        if not self.rows:
            raise source.error("the table has no rows of data")
        rows = Rows(source.name, self.numbers(roles.value), lines=self.lines, raw=roles.raw)
        rows.reagent = roles.reagent
        if roles.depth is not None:
            depth = self.counts(roles.depth)
            rows.values = self.counts(roles.value) / np.where(depth > 0, depth, np.nan)
        if roles.position is not None:
            rows.positions = parse_positions(self.cells(roles.position), source.name, self.lines)
        if roles.error is not None:
            rows.standard_errors = self.numbers(roles.error)
        if roles.rates is not None:
            rows.rates = self.numbers(roles.rates)
        record = Record(name or source.stem, source.name, self.lines[0], rows=rows)
        record.named = name is not None
        if roles.letter is not None:
            rows.letters = self._letters(roles.letter)
            if roles.lower_case_primers and not rows.letters.islower():
                rows.primers = np.flatnonzero([letter.islower() for letter in rows.letters])
                rows.values[rows.primers] = np.nan
            self._add_sequence(record, rows, rows.letters)
        return record

    def _check_widths(self) -> None:
        for line, cells in self.rows if len(self.by_column) > self.roles.width else ():
            if any(cells[self.roles.width :]):
                raise self.source.error(
                    f"this row has {len(cells)} cells, but the header has {self.roles.width}; "
                    "are decimal commas mixed with commas between cells?",
                    line,
                )

    def _letters(self, column: int) -> str:
        cells = self.cells(column)
        letters = "".join(cells)
        if set(map(len, cells)) != {1} or _NOT_A_LETTER.search(letters):
            line, cell = next(
                (line, cell)
                for line, cell in zip(self.lines, cells, strict=True)
                if len(cell) != 1 or _NOT_A_LETTER.match(cell)
            )
            raise self.source.error(f"{excerpt(cell)} is not a nucleotide", line)
        return letters

    def _add_sequence(self, record: Record, rows: Rows, letters: str) -> None:
        """The letters are a whole sequence only if no position is left out."""
        order = list(range(len(letters)))
        if rows.positions is not None:
            positions, first_rows = np.unique(rows.positions, return_index=True)
            if np.ptp(positions) + 1 != len(positions):
                return
            record.start, order = int(positions[0]), first_rows.tolist()
            if record.start == 0:  # with its letters beside it, counting from 0 is unambiguous
                record.start, rows.positions = 1, rows.positions + 1
        record.sequence = "".join(letters[row] for row in order)
        if self.roles.structure is not None:
            marks = self.cells(self.roles.structure)
            if set(map(len, marks)) == {1}:
                try:
                    record.structure = Structure.from_dot_bracket("".join(marks[r] for r in order))
                except InputError as error:
                    raise self.source.error(error) from None
