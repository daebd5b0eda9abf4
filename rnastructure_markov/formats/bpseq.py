"""BPSEQ: position, letter and partner, under any lines of description."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from rnastructure_markov.formats.pair_rows import read_partner_rows, split_row, split_title
from rnastructure_markov.formats.records import NamedStructure, one_line
from rnastructure_markov.formats.source import Readable, Source, as_source, excerpt


def is_bpseq_row(cells: list[str]) -> bool:
    """Whether these are a position, a letter and a partner."""
    return len(cells) == 3 and cells[1].isalpha() and (cells[0] + cells[2]).isdecimal()


def read_bpseq(path: Readable) -> Iterator[NamedStructure]:
    """Yield each structure, letter case kept. A new one starts at position 1."""
    source = as_source(path)
    title = next_title = ""
    rows: list[tuple[int, str, str, str]] = []
    for number, text in source.lines():
        cells = split_row(text)
        if is_bpseq_row(cells):
            if rows and cells[0] == "1":
                yield _structure(source, title, rows)
                rows = []
            if not rows:
                title, next_title = next_title, ""
            rows.append((number, cells[0], cells[1], cells[2]))
        elif _is_damaged_row(cells, among_rows=bool(rows)):
            raise source.error(f"{excerpt(text)} is not a position, letter and partner", number)
        elif text.startswith(("#", ">", "Filename:")):
            next_title = next_title or text.removeprefix("Filename:").lstrip("#>")
    if not rows:
        raise source.error("no row of a BPSEQ file was found (position, base, partner)")
    yield _structure(source, title, rows)


def _is_damaged_row(cells: list[str], among_rows: bool) -> bool:
    has_letter = 2 <= len(cells) <= 4 and any(cell in "ACGUT" for cell in cells[:2])
    return any(map(str.isdecimal, cells[:1] if among_rows else ())) or (
        has_letter and cells[-1].isdecimal() and cells[0][0] not in "#>"
    )


def _structure(source: Source, title: str, rows: list[tuple[int, str, str, str]]) -> NamedStructure:
    sequence, structure, start = read_partner_rows(source, rows)
    name, energy = split_title(title)
    return NamedStructure(name or source.stem, sequence, structure, energy, title, start)


def write_bpseq(handle: TextIO, structures: Iterable[NamedStructure]) -> None:
    """Write each structure under a comment with its energy and name."""
    for entry in structures:
        energy = "" if entry.energy is None else f"ENERGY = {entry.energy:.2f}  "
        handle.write(f"# {energy}{one_line(entry.name)}\n")
        rows = enumerate(zip(entry.sequence, entry.structure.partners.tolist(), strict=True), 1)
        handle.writelines(f"{i} {letter} {partner + 1}\n" for i, (letter, partner) in rows)
