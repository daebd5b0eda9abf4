"""The rows of one RNA into its record."""

import re
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.formats.records import Positions, Record, Rows
from rnastructure_markov.formats.source import Source, excerpt
from rnastructure_markov.formats.table.cells import CellRow, Words, parse_positions, parse_values
from rnastructure_markov.formats.table.columns import Columns
from rnastructure_markov.formats.table.headings import reagent_named
from rnastructure_markov.formats.table.position_column import ADVICE
from rnastructure_markov.formats.table.shapemapper import N7_G, REAGENT_BY_ENDING, holds_n7_g

_NOT_A_LETTER = re.compile("[^ACGUTNXRYSWKMBDHV]", re.IGNORECASE)
_GROUPED_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_SUMMARIES = ("total", "sum", "mean", "average", "median")
_TOO_MANY_IN_ORDER = 12  # for different values to rise or fall throughout by chance


@dataclass
class Table:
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
        if roles.name != 0 and (label := self.rows[-1][1][0]).lower() in _SUMMARIES:
            raise source.error(f"the row {label!r} is no nucleotide; remove it", self.lines[-1])
        if roles.letter is not None and self.cells(roles.letter)[0] == "*":
            del self.rows[0]  # SHAPE-Seq's row 0 counts the full-length reads
            self.__post_init__()
        if not self.rows:
            raise source.error("the table has no rows of data")
        rows = Rows(source.name, self.numbers(roles.value), lines=self.lines, raw=roles.raw)
        rows.reagent = roles.reagent or REAGENT_BY_ENDING.get(source.ending)
        if roles.probe is not None and not rows.reagent:
            rows.reagent = self._reagent(roles.probe)
        rows.column, rows.normalised = roles.label, roles.normalised
        if roles.depth is not None:
            depth = self.counts(roles.depth)
            rows.values = self.counts(roles.value) / np.where(depth > 0, depth, np.nan)
        if roles.position is not None:
            rows.positions = self._positions(roles.position)
        if roles.order_in_doubt:
            self._check_order(rows)
        if roles.error is not None:
            rows.standard_errors = self.numbers(roles.error)
        if roles.rates is not None:
            rows.rates = self.numbers(roles.rates)
        record = Record(name or source.stem, source.name, self.lines[0], rows=rows)
        record.named, record.notes = name is not None, roles.notes
        if record.named and rows.positions is not None and len(rows.positions) == 1:
            lone = f"{name!r} has only one row, line {self.lines[0]}; check its name"
            record.notes += (lone,) * int(rows.positions[0] != 1)
        if roles.letter is not None:
            rows.letters = self._letters(roles.letter)
            if roles.shapemapper and not rows.letters.islower():
                rows.primers = np.flatnonzero([letter.islower() for letter in rows.letters])
                rows.values[rows.primers] = np.nan
            if roles.shapemapper and holds_n7_g(rows):
                rows.reagent = N7_G
            self._add_sequence(record, rows, rows.letters)
        return record

    def _reagent(self, column: int) -> str | None:
        cells = self.cells(column)
        named = {cell: kind for cell in dict.fromkeys(cells) if (kind := reagent_named(cell))}
        if len(set(named.values())) > 1:
            raise self.source.error(
                f"one RNA's rows are of {' and '.join(named)}; give each a table of its own",
                self.lines[cells.index([*named][-1])],
            )
        return next(iter(named.values()), None)

    def _positions(self, column: int) -> Positions:
        positions = parse_positions(self.cells(column), self.source.name, self.lines)
        if self.roles.start is None:
            return positions
        # From 0 as in BED, or from 1 as in GFF, one nucleotide's interval ends at its position.
        spans = positions - parse_positions(
            self.cells(self.roles.start), self.source.name, self.lines
        )
        if (wrong := (spans != spans[0]) | (spans < 0) | (spans > 1)).any():
            raise self.source.error(
                "this start and end aren't those of one nucleotide; give each nucleotide a row, "
                "or use --position-column",
                self.lines[int(wrong.argmax())],
            )
        if self.roles.strand is not None and "-" in (strands := self.cells(self.roles.strand)):
            raise self.source.error(
                "this row is on the minus strand; number the rows along the RNA itself",
                self.lines[strands.index("-")],
            )
        return positions

    def _check_order(self, rows: Rows) -> None:
        """Refuse rows that were sorted by value, unless their numbers moved with them."""
        if rows.positions is not None and (np.diff(rows.positions) != 1).any():
            return
        steps = np.diff(rows.values[~np.isnan(rows.values)])
        if np.count_nonzero(steps) >= _TOO_MANY_IN_ORDER and not steps.min() < 0 < steps.max():
            raise rows.error(f"the rows are sorted by value, and have no positions; {ADVICE}")

    def _check_widths(self) -> None:
        roles = self.roles
        labels = {roles.position, roles.letter, roles.name}
        for line, cells in self.rows:
            short = len(cells) <= roles.last_number and isinstance(cells, Words)
            if short and not labels.issuperset(range(len(cells))):
                raise self.source.error(
                    f"this row has {len(cells)} of {roles.width} cells, and spaces don't show "
                    "which is empty; write NA in it, or save the table with tabs or commas",
                    line,
                )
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
