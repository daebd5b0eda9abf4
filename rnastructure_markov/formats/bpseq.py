"""BPSEQ: position, letter and partner, under any lines of description."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.pair_rows import damaged, read_partner_rows, split_row, split_title
from rnastructure_markov.formats.records import Entry, NamedStructure, intact, one_line
from rnastructure_markov.formats.source import Readable, Source, as_source, excerpt


def is_bpseq_row(cells: list[str]) -> bool:
    """Whether these are a position, a letter and a partner."""
    return len(cells) == 3 and cells[1].isalpha() and (cells[0] + cells[2]).isdecimal()


def read_bpseq(path: Readable) -> Iterator[NamedStructure]:
    """Yield each structure, letter case kept. A new one starts at position 1."""
    return intact(bpseq_entries(as_source(path)))


def bpseq_entries(source: Source) -> Iterator[Entry]:
    """As `read_bpseq`, but go on past a damaged structure."""
    title = next_title = ""
    rows: list[tuple[int, str, str, str]] = []
    faults: list[InputError] = []
    for number, text in source.lines():
        cells = split_row(text)
        if (good := is_bpseq_row(cells)) or _is_damaged_row(cells, among_rows=bool(rows)):
            if rows and (cells[0] == "1" or (next_title and not good)):
                yield _entry(source, title, rows, faults)
                rows, faults = [], []
            if not rows and not faults:
                title, next_title = next_title, ""
            if good:
                rows.append((number, cells[0], cells[1], cells[2]))
            else:
                fault = f"{excerpt(text)} is not a position, letter and partner"
                faults.append(source.error(fault, number))
        elif text.startswith(("#", ">", "Filename:")):
            next_title = next_title or text.removeprefix("Filename:").lstrip("#>")
    if not rows and not faults:
        raise source.error("no row of a BPSEQ file was found (position, base, partner)")
    yield _entry(source, title, rows, faults)


def _is_damaged_row(cells: list[str], among_rows: bool) -> bool:
    has_letter = 2 <= len(cells) <= 4 and any(cell in "ACGUT" for cell in cells[:2])
    return any(map(str.isdecimal, cells[:1] if among_rows else ())) or (
        has_letter and cells[-1].isdecimal() and cells[0][0] not in "#>"
    )


def _entry(
    source: Source, title: str, rows: list[tuple[int, str, str, str]], faults: list[InputError]
) -> Entry:
    if faults:
        return damaged(source, title, faults[0])
    try:
        sequence, structure, start = read_partner_rows(source, rows)
    except InputError as error:
        return damaged(source, title, error)
    name, energy = split_title(title)
    return NamedStructure(name or source.stem, sequence, structure, energy, title, start)


def write_bpseq(handle: TextIO, structures: Iterable[NamedStructure]) -> None:
    """Write each structure under a comment with its energy and name."""
    for entry in structures:
        energy = "" if entry.energy is None else f"ENERGY = {entry.energy:.2f}  "
        handle.write(f"# {energy}{one_line(entry.name)}\n")
        rows = enumerate(zip(entry.sequence, entry.structure.partners.tolist(), strict=True), 1)
        handle.writelines(f"{i} {letter} {partner + 1}\n" for i, (letter, partner) in rows)
