"""Excel workbooks: SNRNASM's layout, or a table on the first sheet that has anything."""

import warnings
from collections.abc import Iterator
from itertools import zip_longest

import numpy as np

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.description import Format, Holds
from rnastructure_markov.formats.records import Record, Rows, reagent_kind
from rnastructure_markov.formats.source import Source
from rnastructure_markov.formats.table.cells import parse_positions, parse_values
from rnastructure_markov.formats.table.reading import CellRow, records_from_cells


def workbook_records(source: Source, column: str | None = None) -> Iterator[Record]:
    """Yield each profile."""
    sheets = _read_sheets(source)
    matrix = next((rows for title, rows in sheets.items() if "matrix" in title), None)
    assays = next((rows for title, rows in sheets.items() if "assay" in title), None)
    if matrix and assays:
        return _snrnasm_records(source, assays, matrix)
    if len(sheets) > 1:
        raise source.error(
            f"the workbook has {len(sheets)} sheets with content; save the one you want as CSV"
        )
    return records_from_cells(source, lambda: next(iter(sheets.values()), []), column)


def _read_sheets(source: Source) -> dict[str, list[CellRow]]:
    import openpyxl

    sheets: dict[str, list[CellRow]] = {}
    with source.open() as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which aren't read
        try:
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True):
                sheet.reset_dimensions()
                for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
                    cells = ["" if value is None else str(value).strip() for value in values]
                    if any(cells):
                        sheets.setdefault(sheet.title.lower(), []).append((number, cells))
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
    choices=("column",),
)
