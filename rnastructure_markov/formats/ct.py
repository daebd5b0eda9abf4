"""Connectivity tables: a header with the length, then six columns a nucleotide."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TextIO

from rnastructure_markov.formats.pair_rows import read_partner_rows, split_row, split_title
from rnastructure_markov.formats.records import NamedStructure, one_line
from rnastructure_markov.formats.source import Line, Readable, Source, as_source, excerpt

_HEADER = re.compile(r"\s*(\d{1,9})(?:[\s,;](.*))?$", re.ASCII)


def is_ct_row(cells: list[str]) -> bool:
    """Whether these are a position, a letter, its two neighbours and a partner."""
    numbers = [cells[0], *cells[2:5]] if len(cells) >= 5 else [""]
    return all(n.isdecimal() and len(n) < 10 for n in numbers) and cells[1].isalpha()


def read_ct(path: Readable) -> Iterator[NamedStructure]:
    """Yield each structure, letter case kept. A pair listed from one side only gets a warning."""
    source = as_source(path)
    lines: Iterator[Line] = (line for line in source.lines() if not line[1].startswith("#"))
    above: list[Line] = []
    for line in lines:
        if is_ct_row(split_row(line[1])):
            break
        if above and _HEADER.match(above[0][1]) and len(split_row(line[1])) >= 5:
            cells = split_row(line[1])
            if sum(map(str.isdecimal, cells)) >= 4:
                raise source.error(f"{excerpt(line[1].strip())} is not a row of a CT file", line[0])
        above = [line]
    else:
        raise source.error("no row of a CT file was found (position, base, 2 neighbours, partner)")
    if not above or not _HEADER.match(above[0][1]):
        yield _structure(source, "", [line, *lines])
        return
    lines = chain(above, [line], lines)
    for number, text in lines:
        header = _HEADER.match(text)
        if not header or is_ct_row(split_row(text)):
            raise source.error(
                f"expected a header with the length, not {excerpt(text.strip())}; "
                "are there more rows than the header above says?",
                number,
            )
        rows = list(islice(lines, int(header[1])))
        if not rows or len(rows) < int(header[1]):
            raise source.error(f"the header says {header[1]} rows, but {len(rows)} follow", number)
        yield _structure(source, text[header.end(1) :], rows)


def _structure(source: Source, title: str, lines: list[Line]) -> NamedStructure:
    rows = []
    for number, text in lines:
        if len(cells := split_row(text)) < 5 or not cells[2].isdecimal():
            raise source.error(f"{excerpt(text.strip())} is not a row of a CT file", number)
        rows.append((number, cells[0], cells[1], cells[4]))
    sequence, structure, start = read_partner_rows(source, rows)
    name, energy = split_title(title.strip(",; \t"))
    return NamedStructure(name or source.stem, sequence, structure, energy, title, start)


def write_ct(handle: TextIO, structures: Iterable[NamedStructure]) -> None:
    """Write RNAstructure's layout, in which an energy of zero is left out."""
    for entry in structures:
        length = len(entry.sequence)
        width = max(5, len(str(length)) + 1)
        stated = entry.energy is not None and round(entry.energy, 1) != 0
        energy = f"ENERGY = {entry.energy:.1f}  " if stated else ""
        handle.write(f"{length:{width}}  {energy}{one_line(entry.name)}\n")
        row = f"%{width}d %s%{width + 3}d%{width}d%{width}d%{width}d\n"
        rows = enumerate(zip(entry.sequence, entry.structure.partners.tolist(), strict=True), 1)
        handle.writelines(
            row % (i, letter, i - 1, (i + 1) % (length + 1), partner + 1, i)
            for i, (letter, partner) in rows
        )
