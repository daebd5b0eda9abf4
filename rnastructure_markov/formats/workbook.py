"""Excel workbooks: SNRNASM's layout, or a table on one sheet."""

import warnings
from collections.abc import Iterable, Iterator
from itertools import zip_longest

import numpy as np

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.description import Format, Holds
from rnastructure_markov.formats.records import Record, Rows, reagent_kind
from rnastructure_markov.formats.source import Source
from rnastructure_markov.formats.table.cells import (
    CellRow,
    is_number,
    is_value,
    parse_positions,
    parse_values,
)
from rnastructure_markov.formats.table.headings import is_header
from rnastructure_markov.formats.table.reading import TABLE_CHOICES, records_from_cells

_FEWEST_NUMBERS = 3  # in a sheet of data


def workbook_records(source: Source, sheet: str | None = None, **choices: str) -> Iterator[Record]:
    """Yield each profile of the chosen sheet, or else of the only one with data."""
    sheets = _read_sheets(source)
    filled = {title: rows for title, rows in sheets.items() if rows}
    matrix = next((rows for title, rows in filled.items() if "matrix" in title.lower()), None)
    assays = next((rows for title, rows in filled.items() if "assay" in title.lower()), None)
    if matrix and assays and sheet is None:
        if choices:
            raise source.error("in SNRNASM's layout each column is a record; use --record")
        yield from _snrnasm_records(source, assays, matrix)
        return
    title = _data_sheet(source, filled) if sheet is None else _chosen(source, list(sheets), sheet)
    if not sheets[title]:
        raise source.error(f"sheet {title!r} is empty")
    others = _listed(other for other in filled if other != title)
    note = f"sheet {title!r} was read, and {others} passed over; --sheet chooses another"
    for record in records_from_cells(source, lambda: sheets[title], **choices):
        record.notes += (note,) if others and sheet is None else ()
        yield record


def _data_sheet(source: Source, filled: dict[str, list[CellRow]]) -> str:
    if not filled:
        raise source.error("the file is empty")
    titles = [title for title, rows in filled.items() if _holds_data(rows)] or list(filled)
    if len(titles) > 1:
        raise source.error(f"any of the sheets {_listed(titles)} could be the data; use --sheet")
    return titles[0]


def _holds_data(rows: list[CellRow]) -> bool:
    """Notes have numbers too, but among words. A damaged table still counts as data."""
    numbers, headed = 0, False
    for _, row in rows:
        cells = list(filter(None, row))
        if headed or 2 * sum(is_value(cell) or len(cell) == 1 for cell in cells) > len(cells):
            numbers += sum(map(is_number, cells))
        if numbers >= _FEWEST_NUMBERS:
            return True
        headed = headed or sum(is_header([cell]) for cell in cells) > 1
    return False


def _chosen(source: Source, titles: list[str], sheet: str) -> str:
    for title in titles:  # Excel allows no two that differ only in case
        if title.strip().casefold() == sheet.strip().casefold():
            return title
    if sheet in map(str, range(1, len(titles) + 1)):
        return titles[int(sheet) - 1]
    raise source.error(f"--sheet {sheet} names none of the sheets {_listed(titles)}")


def _listed(titles: Iterable[str]) -> str:
    return ", ".join(map(repr, titles))


def _read_sheets(source: Source) -> dict[str, list[CellRow]]:
    import openpyxl

    sheets: dict[str, list[CellRow]] = {}
    with source.open() as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which aren't read
        try:
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True):
                sheet.reset_dimensions()
                rows = sheets[sheet.title] = []
                for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
                    cells = ["" if value is None else str(value).strip() for value in values]
                    if any(cells):
                        rows.append((number, cells))
        except Exception as error:  # openpyxl lets the errors of zip and XML parsers through
            raise source.error(f"this is no readable .xlsx workbook: {error}") from None
    return sheets


def _snrnasm_records(
    source: Source, assays: list[CellRow], matrix: list[CellRow]
) -> Iterator[Record]:
    """Each assay row has a sequence; the matrix column of the same name has its values."""
    (_, headings), *assay_rows = assays
    (header_line, names), *data = matrix
    by_line = dict(data)
    lines = range(header_line + 1, max(by_line, default=0) + 1)
    columns = list(zip_longest(names, *(by_line.get(line, []) for line in lines), fillvalue=""))
    if not assay_rows:
        raise source.error("the sheet of assays lists none")
    for index, (line, cells) in enumerate(assay_rows):
        assay = dict(zip((heading.lower() for heading in headings), cells, strict=False))
        labels = [assay[key] for key in ("assay name", "name", "source name") if assay.get(key)]
        record = Record(labels[0] if labels else f"assay {index + 1}", source.name, line)
        record.sequence = "".join(_field(assay, "sequence", exact=True).split()) or None
        matches = [i for i, name in enumerate(names) if name in labels]
        try:
            if index not in matches and len(matches) != 1:
                raise source.error(f"no one column of data is named {record.name!r}", line)
            column = list(columns[index if index in matches else matches[0]][1:])
            while column and not column[-1]:
                column.pop()
            first = parse_positions([_field(assay, "data starts at") or "1"], source.name, [line])
            values = parse_values(column, source.name, lines)
            record.rows = Rows(source.name, values, first + np.arange(len(values)), lines)
            record.rows.column = record.name
            record.rows.reagent = reagent_kind(_field(assay, "probing agent"))
        except InputError as error:
            record.fault = error
        yield record


def _field(assay: dict[str, str], words: str, exact: bool = False) -> str:
    """ISA-Tab wraps a heading, as in "Factor Value[probing agent]"."""
    if exact:
        return assay.get(words) or assay.get(f"characteristics[nucleotide {words}]", "")
    return next((value for heading, value in assay.items() if words in heading), "")


WORKBOOK = Format(
    "workbook",
    Holds.REACTIVITIES,
    (".xlsx",),
    lambda sample: sample.source.head.startswith(b"PK\x03\x04"),
    workbook_records,
    choices=(*TABLE_CHOICES, "sheet"),
)
