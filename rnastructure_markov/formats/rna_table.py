"""Tables with a row for each RNA: its sequence, and its structure or a cell of all its values."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.description import Format, Holds, Sample
from rnastructure_markov.formats.records import Record, reagent_kind
from rnastructure_markov.formats.source import Line, Source, is_comment
from rnastructure_markov.formats.table.cells import is_value, splitter
from rnastructure_markov.formats.table.headings import (
    REAGENTS,
    TREATMENT,
    heading_key,
    reagent_named,
)
from rnastructure_markov.formats.table.reading import CellRow
from rnastructure_markov.formats.whole_rna import (
    FEWEST_VALUES,
    add_structure,
    add_values,
    is_letters,
    is_marks,
    is_value_list,
    names_values,
    passed_over,
    value_cells,
    value_heading,
)

# Headings as `heading_key` gives them; the earliest in each list wins.
_SEQUENCES = ("sequence", "seq", "rnasequence", "rnaseq", "sequences")
_NAMES = (
    *("name", "id", "sequenceid", "seqid", "rnaid", "rnaname", "transcript", "transcriptid"),
    *("reference", "title", "rna", "gene"),
)
_STRUCTURES = ("structure", "secondarystructure", "dotbracket", "dbn", "struct", "ss")
_MENTIONS_SEQUENCE = re.compile("seq", re.IGNORECASE)
_LONGEST_CELL = 2**31 - 1
_TITLE_LINES, _SAMPLE_ROWS = 12, 60


def _table(lines: Iterable[Line]) -> Iterator[CellRow]:
    """Yield the header, then each row. Only the header shows the separator: lists have theirs."""
    lines = iter(lines)
    head = list(islice(lines, _TITLE_LINES))
    # A title may have the word too, so the header is the last line that does.
    headers = [i for i, (_, text) in enumerate(head) if _header(text)]
    if not headers:
        return
    top = next(i for i in headers if _header(head[i][1]) == _header(head[headers[-1]][1]))
    number, text = head[top]
    header, split = _header(text), splitter([text])
    csv.field_size_limit(_LONGEST_CELL)  # the usual limit is less than a viral genome's values
    yield number, header
    last = len(header) - 1
    for number, text in chain(head[top + 1 :], lines):
        if not is_comment(text) and (cells := split(text))[: last + 1] != header:
            if any(cells[last + 1 :]):  # a list in the last column needs no quotes
                cells[last:] = ["\t".join(cells[last:]).replace(",\t", "\t")]
            yield number, cells


def _header(text: str) -> list[str]:
    """The headings, if one of them is the sequence's."""
    if not _MENTIONS_SEQUENCE.search(text := text[:2000]):
        return []
    cells = splitter([text])(text.lstrip("# ").rstrip(",;\t "))
    if len(cells) < 2 or _find(cells, _SEQUENCES) is None:
        return []
    for i, heading in enumerate(cells):  # a column for each position is one list
        prefix = heading.removesuffix("1")
        if cells[i : i + FEWEST_VALUES] == [f"{prefix}{k + 1}" for k in range(FEWEST_VALUES)]:
            is_plain = heading_key(prefix) in ("", "pos", "position", "nt")
            return [*cells[:i], "values" if is_plain else prefix.strip("_ .")]
    return cells


def _find(header: list[str], keys: Iterable[str]) -> int | None:
    found = [heading_key(heading) for heading in header]
    return next((found.index(key) for key in keys if key in found), None)


def _is_rna_table(sample: Sample) -> bool:
    if sample.headed:
        return False
    table = _table(enumerate(sample.lines))
    sequence = _find(next(table, (0, []))[1], _SEQUENCES)
    return sequence is not None and any(
        len(letters := "".join(cells[sequence:][:1])) >= FEWEST_VALUES
        and is_letters(letters)
        and any(is_value_list(cell) or (len(cell) > 1 and is_marks(cell)) for cell in cells)
        for _, cells in table
    )


def rna_table_records(source: Source, column: str | None = None) -> Iterator[Record]:
    """Yield each row; a bad one carries its fault. `column` picks among columns of values."""
    table = _table(source.lines())
    line, header = next(table, (None, []))
    if not (sample := list(islice(table, _SAMPLE_ROWS))):
        raise source.error("expected a column named sequence, and a row for each RNA", line)
    columns = _Columns.of(source, line, header, [cells for _, cells in sample], column)
    for number, cells in chain(sample, table):
        yield columns.record(source, number, cells)


@dataclass
class _Columns:
    header: list[str]
    sequence: int | None
    name: int | None
    reagent: int | None
    structure: int | None
    values: int | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        source: Source,
        line: int | None,
        header: list[str],
        rows: list[list[str]],
        column: str | None,
    ) -> "_Columns":
        cells = [[row[i] for row in rows if i < len(row)] for i in range(len(header))]
        sequence, name, reagent, structure = (
            _find(header, keys) for keys in (_SEQUENCES, _NAMES, REAGENTS, _STRUCTURES)
        )
        found = cls(header, sequence, name, reagent, structure)
        drawn = [i for i, some in enumerate(cells) if any(len(c) > 1 and is_marks(c) for c in some)]
        if found.structure is None and len(drawn) > 1:
            listed = ", ".join(header[i] for i in drawn)
            raise source.error(f"{listed} all hold structures; name one of them 'structure'", line)
        if found.structure is None and drawn:
            found.structure = drawn[0]
        lists = [
            heading
            for heading, some in zip(header, cells, strict=True)
            if any(map(is_value_list, some)) or (names_values(heading) and not any(some))
        ]
        if column and column in map(str, range(1, len(header) + 1)):
            column = header[int(column) - 1]
        if found.structure is not None and lists and not (column or any(map(names_values, lists))):
            found.notes = passed_over(lists)
        elif lists or column:
            found.values = header.index(value_heading(source, line, lists, column))
        return found

    def record(self, source: Source, line: int, cells: list[str]) -> Record:
        def cell(index: int | None) -> str:
            text = "" if index is None or index >= len(cells) else cells[index]
            return "" if index != self.name and len(text) < 5 and is_value(text) else text

        record = Record(cell(self.name) or f"line {line}", source.name, line, notes=self.notes)
        record.sequence, record.named = cell(self.sequence), bool(cell(self.name))
        try:
            record.checked_sequence()
            if len(cells) < len(self.header):
                fault = f"there are {len(cells)} cells for {len(self.header)} columns"
                raise source.error(fault, line)
            if cell(self.structure):
                add_structure(record, cell(self.structure), line)
            if self.values is not None and cell(self.values):
                add_values(record, value_cells(cells[self.values]), line, self.header[self.values])
            elif self.values is not None:
                record.notes = (f"its {self.header[self.values]} cell is empty",)
            if record.rows is not None and self.reagent is not None:
                vague = heading_key(self.header[self.reagent]) == TREATMENT
                stated = (reagent_named if vague else reagent_kind)(cell(self.reagent))
                record.rows.reagent = record.rows.reagent or stated
        except InputError as error:
            record.fault = error
        return record


RNA_TABLE = Format(
    "rna-table", Holds.REACTIVITIES, test=_is_rna_table, read=rna_table_records, choices=("column",)
)
