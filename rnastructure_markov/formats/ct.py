"""Connectivity tables: a header with the length, then six columns a nucleotide."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, pairwise
from typing import TextIO

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.description import Format, Holds, Sample
from rnastructure_markov.formats.pair_rows import read_partner_rows, titled
from rnastructure_markov.formats.records import NamedStructure, Record, one_line, structures_in
from rnastructure_markov.formats.source import Line, Readable, Source, as_source, excerpt
from rnastructure_markov.formats.table.cells import split_row

_HEADER = re.compile(r"\s*(\d{1,9})(?:[\s,;](.*))?$", re.ASCII)
_PLAIN_ROW = re.compile(r"\s*\d+\s+[A-Za-z](?:\s+\d+){3}", re.ASCII)  # quicker than is_ct_row


def is_ct_row(cells: list[str]) -> bool:
    """Whether these are a position, a letter, its two neighbours and a partner."""
    numbers = [cells[0], *cells[2:5]] if len(cells) >= 5 else [""]
    return all(n.isdecimal() and len(n) < 10 for n in numbers) and cells[1].isalpha()


def _is_ct(sample: Sample) -> bool:
    return sample.source.ending == ".ct" or any(
        is_ct_row(cells) and int(cells[2]) + 1 == int(cells[0]) == int(cells[3]) - 1
        for cells in sample.rows
    )


def read_ct(path: Readable) -> Iterator[NamedStructure]:
    """Yield each structure, letter case kept. A pair listed from one side only gets a warning."""
    return structures_in(ct_records(as_source(path)))


def ct_records(source: Source) -> Iterator[Record]:
    """As `read_ct`, but go on past a damaged structure."""
    lines: Iterator[Line] = (line for line in source.lines() if not line[1].startswith("#"))
    above: list[Line] = []
    for line in lines:
        cells = split_row(line[1])
        headed = bool(above and _HEADER.match(above[0][1]))
        if is_ct_row(cells) or (headed and len(cells) >= 5 and sum(map(str.isdecimal, cells)) >= 4):
            break
        above = [line]
    else:
        raise source.error("no row of a CT file was found (position, base, 2 neighbours, partner)")
    if not headed:
        yield _structure(source, "", [line, *lines])
        return
    for (number, text), *rows in _blocks(chain(above, [line], lines)):
        header = _HEADER.match(text)
        title = text[header.end(1) :] if header else text
        try:
            if not header:
                fault = f"expected a header with the length, not {excerpt(text.strip())}"
                raise source.error(fault, number)
            if not rows or len(rows) < int(header[1]):
                fault = f"the header says {header[1]} rows, but {len(rows)} follow"
                raise source.error(fault, number)
            for extra, left_over in rows[int(header[1]) :][:1]:
                raise source.error(
                    f"expected a header with the length, not {excerpt(left_over.strip())}; "
                    "are there more rows than the header above says?",
                    extra,
                )
            yield _structure(source, title, rows)
        except InputError as error:
            yield titled(source, title, fault=error)


def _blocks(lines: Iterator[Line]) -> Iterator[list[Line]]:
    """Yield each header with the lines under it, not trusting the length that it states."""
    block = [next(lines)]
    for line, (_, below) in pairwise(chain(lines, [(0, "")])):
        if not _PLAIN_ROW.match(line[1]) and _is_header(line[1], below):
            yield block
            block = []
        block.append(line)
    yield block


def _is_header(text: str, below: str) -> bool:
    """A damaged row starts with a number too, but the row below it carries on from that."""
    cells, next_cells = split_row(text), split_row(below)
    if is_ct_row(cells) or not next_cells or not next_cells[0].isdecimal():
        return False
    if next_cells[0] == "1" and len(next_cells) > 2:
        return True
    header = _HEADER.match(text)
    return bool(header and is_ct_row(next_cells) and int(header[1]) + 1 != int(next_cells[0]))


def _structure(source: Source, title: str, lines: list[Line]) -> Record:
    rows, table = [], []
    for number, text in lines:
        if len(cells := split_row(text)) < 5 or not cells[2].isdecimal():
            raise source.error(f"{excerpt(text.strip())} is not a row of a CT file", number)
        rows.append((number, cells[0], cells[1], cells[4]))
        table.append(cells)
    record = read_partner_rows(source, title, rows)
    record.strands = _strands(table)
    if not record.strands:
        _take_numbering(record, [cells[5] for cells in table if len(cells) > 5])
    return record


def _strands(table: list[list[str]]) -> tuple[int, ...]:
    """A new strand has no neighbour before it, or is numbered from 1 again in column 6."""
    starts = [
        row
        for row, (above, cells) in enumerate(pairwise(table), 1)
        if above[3] == cells[2] == "0"
        or (cells[5:6] == ["1"] and above[5:6] == [str(row)] != ["1"])
    ]
    return tuple(b - a for a, b in pairwise([0, *starts, len(table)])) if starts else ()


def _take_numbering(record: Record, column: list[str]) -> None:
    """Column 6 numbers a region as in the whole RNA. Only an unbroken run fits in `start`."""
    if set(column) <= {"0"}:
        return
    first = int(column[0]) if column[0].isdecimal() and len(column[0]) < 10 else 0
    run = range(first, first + len(record.sequence or ""))
    if first < 1 or column != list(map(str, run)):
        record.notes += (
            f"column 6 isn't an unbroken run of positions, so they count from {record.start}",
        )
    elif first > 1:
        record.start = first


def write_ct(handle: TextIO, structures: Iterable[NamedStructure]) -> None:
    """Write RNAstructure's layout, in which an energy of zero is left out.

    Column 6 counts from the entry's `start`, and the others from 1.
    """
    for entry in structures:
        length = len(entry.sequence)
        width = max(5, len(str(length)) + 1)
        stated = entry.energy is not None and round(entry.energy, 1) != 0
        energy = f"ENERGY = {entry.energy:.1f}  " if stated else ""
        handle.write(f"{length:{width}}  {energy}{one_line(entry.name)}\n")
        handle.write(_format_rows(entry, width))


def _format_rows(entry: NamedStructure, width: int) -> str:
    """Every column has a fixed width, so the rows are one array of characters."""
    length = len(entry.sequence)
    numerals = _numerals(length.bit_length(), width)
    own = numerals[1 : length + 1]
    if entry.start != 1:
        last = entry.start + length - 1
        own = _aligned(range(entry.start, last + 1), max(width, len(str(last)) + 1))
    sizes = (width, 1, 1, 3, width, width, width, own.itemsize, 1)
    rows = np.empty(length, [("", f"S{size}") for size in sizes])
    columns = (
        numerals[1 : length + 1],
        b" ",
        np.frombuffer(entry.sequence.encode("ascii"), "S1"),
        b"   ",
        numerals[:length],
        np.concatenate((numerals[2 : length + 1], numerals[:1])),
        numerals[entry.structure.partners + 1],
        own,
        b"\n",
    )
    for index, column in enumerate(columns):
        rows[f"f{index}"] = column
    return rows.tobytes().decode()


@lru_cache(maxsize=16)
def _numerals(bits: int, width: int) -> npt.NDArray[np.bytes_]:
    return _aligned(range(1 << bits), width)


def _aligned(numbers: range, width: int) -> npt.NDArray[np.bytes_]:
    return np.array([b"%*d" % (width, number) for number in numbers], f"S{width}")


CT = Format("ct", Holds.STRUCTURES, (".ct",), _is_ct, ct_records, write_ct, preference=2)
