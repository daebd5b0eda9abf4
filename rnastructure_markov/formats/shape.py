"""RNAstructure's .shape (position and value), its multi-record forms, and ShapeMapper's .map."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, islice
from typing import TextIO

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.formats.blocks import headed_blocks
from rnastructure_markov.formats.description import Format, Holds, Sample
from rnastructure_markov.formats.placement import locate, spread
from rnastructure_markov.formats.records import Record, Rows, one_line
from rnastructure_markov.formats.source import Line, Readable, Source, as_source
from rnastructure_markov.formats.table.cells import (
    format_value,
    is_number,
    is_value,
    parse_values,
    split_row,
    splitter,
)
from rnastructure_markov.formats.table.headings import is_header
from rnastructure_markov.formats.table.reading import (
    TABLE_CHOICES,
    records_from_cells,
    split_lines,
    table_records,
)
from rnastructure_markov.formats.table.shapemapper import REAGENT_BY_ENDING

_TWO_COLUMNS = re.compile(rb"1\t[-.\d]+\r?\n2\t[-.\d]+\r?\n3\t[-.\d]+\r?\n")
_WIDEST_ROW = 4  # a .map row; a wider line is a list of values


def read_shape(path: Readable, length: int) -> FloatArray:
    """Return one reactivity a nucleotide, NaN where missing, with no check of scale."""
    rows = read_shape_rows(path)
    return spread(rows.values, locate(rows, "N" * length), length)


def read_shape_rows(path: Readable) -> Rows:
    """Return the rows in file order, repeats included. Their `positions` count from 1."""
    source = as_source(path)
    record, *others = _one_table(source)
    if others:
        raise source.error("the file holds more than one profile")
    if record.rows is None:
        raise record.fault or source.error("the file holds no reactivities")
    if record.rows.positions is None:
        record.rows.positions = np.arange(1, len(record.rows.values) + 1)
    return record.rows


def starts_with_values(text: str) -> bool:
    """Whether the line under a ">" is a row of values, or their header."""
    cells = split_row(text[:200])[:4]
    if len(cells) < 2:
        return any(map(is_number, cells))
    return is_header(cells) or (
        is_value(cells[0]) and all(is_value(cell) or len(cell) == 1 for cell in cells)
    )


def _is_multi_shape(sample: Sample) -> bool:
    blocks = sample.blocks if sample.headed else []
    found = [starts_with_values(lines[0]) for lines in blocks]
    return 2 * sum(found) > len(found) or found == [True, False]


def shape_records(source: Source, **choices: str) -> Iterator[Record]:
    """Yield the one profile, or each of those under a ">name"."""
    headed = b">" in source.head and Sample(source).headed
    return (_headed_records if headed else _one_table)(source, **choices)


def _one_table(source: Source, **choices: str) -> Iterator[Record]:
    if (
        not choices
        and source.is_small
        and (rows := plain_rows(source, "".join(source.chunks()), 1))
    ):
        return iter([Record(source.stem, source.name, 1, rows=rows, named=False)])
    return table_records(source, **choices)


def _headed_records(source: Source, **choices: str) -> Iterator[Record]:
    """Yield each block of a file in which ">name" is followed by values, or by .shape rows."""
    for block in headed_blocks(source):
        record = block.record(source)
        try:
            record.rows = None if choices else plain_rows(source, block.text, block.first_line)
            if record.rows is None:
                _read_block(source, record, block.lines(), choices)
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
    reagent = REAGENT_BY_ENDING.get(source.ending)
    return Rows(source.name, values, np.arange(1, count + 1), lines, reagent=reagent, column="2")


@cache
def _numerals(bits: int) -> list[str]:
    return [str(number) for number in range(1, 1 << bits)]


def _read_block(source: Source, record: Record, body: list[Line], choices: dict[str, str]) -> None:
    if not body:
        raise source.error(f"{record.name!r} has no values", record.line)
    first = body[0][1]
    spaced = "," not in first and ";" not in first and "\t" not in first
    split = str.split if spaced else splitter([first])
    cells = split(first)
    if len(cells) <= _WIDEST_ROW and (len(body) > 1 or cells[:1] == ["1"]):
        table = next(records_from_cells(source, lambda: split_lines(body), **choices))
        record.rows, record.sequence, record.start = table.rows, table.sequence, table.start
        record.fault, record.notes = table.fault, table.notes
        return
    lines = [body[0][0]]
    if len(body) > 1:
        wrapped = [(number, cell) for number, text in body for cell in split(text.rstrip(",; "))]
        lines, cells = [number for number, _ in wrapped], [cell for _, cell in wrapped]
    record.rows = Rows(source.name, parse_values(cells, source.name, lines), lines=lines)
    record.rows.reagent = REAGENT_BY_ENDING.get(source.ending)


def write_shape(handle: TextIO, reactivities: FloatArray) -> None:
    """Write a row for every position, with -999 for missing values."""
    handle.writelines(
        f"{position}\t{format_value(value)}\n"
        for position, value in enumerate(reactivities.tolist(), 1)
    )


def _write_profiles(handle: TextIO, profiles: Iterable[Profile]) -> None:
    """One profile is written as RNAstructure reads it; more need their names."""
    profiles = iter(profiles)
    head = list(islice(profiles, 2))
    for profile in chain(head, profiles):
        handle.write(f">{one_line(profile.name)}\n" * (len(head) > 1))
        write_shape(handle, profile.values_or_missing())


def _write_map(handle: TextIO, profiles: Iterable[Profile]) -> None:
    """Write position, reactivity, standard error and letter. An unknown error is -999."""
    profile, *others = islice(profiles, 2)
    if others:
        raise InputError("a .map file holds one RNA; choose it with --record, or write to FOLDER/")
    errors = profile.standard_errors
    errors = np.full(len(profile), np.nan) if errors is None else errors
    # ShapeMapper writes upper case here, and lower case would read back as a primer.
    rows = zip(profile.values_or_missing(), errors, profile.sequence.upper(), strict=True)
    handle.writelines(
        f"{position}\t{format_value(value)}\t{format_value(error)}\t{letter}\n"
        for position, (value, error, letter) in enumerate(rows, profile.start)
    )


MULTI_SHAPE = Format(
    "multi-shape",
    Holds.REACTIVITIES,
    test=_is_multi_shape,
    read=shape_records,
    choices=TABLE_CHOICES,
)
SHAPE = MULTI_SHAPE._replace(
    name="shape",
    endings=(".shape", ".dms", ".dms4"),
    test=lambda sample: _TWO_COLUMNS.match(sample.source.head),
    write=_write_profiles,
    preference=2,
)
MAP = SHAPE._replace(name="map", endings=(".map",), test=None, write=_write_map, preference=1)
SHAPEMAPPER_PROFILE = MAP._replace(
    name="shapemapper", endings=("_profile.txt",), write=None, preference=0
)
