"""RNAstructure's .shape (position and value), its multi-record forms, and ShapeMapper's .map."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import TextIO

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.formats.fasta import headed_blocks
from rnastructure_markov.formats.placement import locate, spread
from rnastructure_markov.formats.records import Record, Rows, one_line
from rnastructure_markov.formats.source import Line, Readable, Source, as_source
from rnastructure_markov.formats.table.cells import format_value, parse_values, splitter
from rnastructure_markov.formats.table.reading import records_from_cells, split_lines, table_records

_WIDEST_ROW = 4  # a .map row; a wider line is a list of values


def read_shape(path: Readable, length: int) -> FloatArray:
    """Return one reactivity a nucleotide, NaN where missing, with no check of scale."""
    rows = read_shape_rows(path)
    return spread(rows.values, locate(rows, "N" * length), length)


def read_shape_rows(path: Readable) -> Rows:
    """Return the rows in file order, repeats included. Their `positions` count from 1."""
    source = as_source(path)
    if rows := small_plain_rows(source):
        return rows
    record, *others = table_records(source)
    if others:
        raise source.error("the file holds more than one profile")
    if record.rows is None:
        raise record.fault or source.error("the file holds no reactivities")
    if record.rows.positions is None:
        record.rows.positions = np.arange(1, len(record.rows.values) + 1)
    return record.rows


def headed_shape_records(source: Source, column: str | None = None) -> Iterator[Record]:
    """Yield each block of a file in which ">name" is followed by values, or by .shape rows."""
    for block in headed_blocks(source):
        record = block.record(source)
        try:
            record.rows = None if column else plain_rows(source, block.text, block.first_line)
            if record.rows is None:
                _read_block(source, record, block.lines(), column)
        except InputError as error:
            record.fault = error
        yield record


def plain_rows(source: Source, text: str, first_line: int) -> Rows | None:
    """Read the commonest layout quickly: positions 1, 2, 3, ..., a tab, a value. Else None."""
    count = text.count("\t")
    if not text.startswith("1\t") or count != text.rstrip("\n").count("\n") + 1:
        return None
    cells = text.split()
    if len(cells) != 2 * count or cells[::2] != _numerals(count.bit_length())[:count]:
        return None
    lines = range(first_line, first_line + count)
    values = parse_values(cells[1::2], source.name, lines)
    return Rows(source.name, values, np.arange(1, count + 1), lines)


def small_plain_rows(source: Source) -> Rows | None:
    """Return `plain_rows` for a whole file, if it is small."""
    if source.head.startswith(b"1\t") and source.is_small:
        return plain_rows(source, "".join(source.chunks()), 1)
    return None


@cache
def _numerals(bits: int) -> list[str]:
    return [str(number) for number in range(1, 1 << bits)]


def _read_block(source: Source, record: Record, body: list[Line], column: str | None) -> None:
    if not body:
        raise source.error(f"{record.name!r} has no values", record.line)
    first = body[0][1]
    spaced = "," not in first and ";" not in first and "\t" not in first
    split = str.split if spaced else splitter([first])
    cells = split(first)
    if len(cells) <= _WIDEST_ROW and (len(body) > 1 or cells[:1] == ["1"]):
        table = next(records_from_cells(source, lambda: split_lines(body), column))
        record.rows, record.sequence, record.start = table.rows, table.sequence, table.start
        record.fault = table.fault
        return
    lines = [body[0][0]]
    if len(body) > 1:
        wrapped = [(number, cell) for number, text in body for cell in split(text.rstrip(",; "))]
        lines, cells = [number for number, _ in wrapped], [cell for _, cell in wrapped]
    record.rows = Rows(source.name, parse_values(cells, source.name, lines), lines=lines)


def write_shape(handle: TextIO, reactivities: FloatArray) -> None:
    """Write a row for every position, with -999 for missing values."""
    handle.writelines(
        f"{position}\t{format_value(value)}\n"
        for position, value in enumerate(reactivities.tolist(), 1)
    )


def write_headed_shape(handle: TextIO, profiles: Iterable[Profile]) -> None:
    """Write ">name" and then the .shape rows, for each profile."""
    for profile in profiles:
        handle.write(f">{one_line(profile.name)}\n")
        write_shape(handle, profile.values_or_missing())


def write_map(handle: TextIO, profile: Profile) -> None:
    """Write position, reactivity, standard error and letter. An unknown error is -999."""
    errors = profile.standard_errors
    errors = np.full(len(profile), np.nan) if errors is None else errors
    # In this format lower case would mark a primer, which has no data.
    rows = zip(profile.values_or_missing(), errors, profile.sequence.upper(), strict=True)
    handle.writelines(
        f"{position}\t{format_value(value)}\t{format_value(error)}\t{letter}\n"
        for position, (value, error, letter) in enumerate(rows, profile.start)
    )
