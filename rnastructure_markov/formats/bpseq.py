"""BPSEQ: position, letter and partner, under any lines of description."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.description import Format, Holds, Sample
from rnastructure_markov.formats.pair_rows import read_partner_rows, titled
from rnastructure_markov.formats.records import NamedStructure, Record, one_line
from rnastructure_markov.formats.source import Source, excerpt
from rnastructure_markov.formats.table.cells import split_row
from rnastructure_markov.formats.table.columns import is_header

_UNKNOWN = "-1"  # as a partner, in CONTRAfold's and EternaFold's files


def is_bpseq_row(cells: list[str]) -> bool:
    """Whether these are a position, a letter and a partner."""
    return (
        len(cells) == 3
        and cells[0].isdecimal()
        and cells[1].isalpha()
        and (cells[2].isdecimal() or cells[2] == _UNKNOWN)
    )


def _is_bpseq(sample: Sample) -> bool:
    """ViennaRNA's three columns look the same until a value isn't a whole number."""
    source, head = sample.source, sample.rows
    if source.ending in (".bpseq", ".shape", ".csv", ".tsv"):
        return source.ending == ".bpseq"
    if not is_bpseq_row(head[-1]) or any(len(c) == 3 and is_header(c) for c in head):
        return False
    unknown, pairs = False, set()
    for _, text in source.lines():
        if (cells := split_row(text)) and cells[0].isdecimal():
            if not is_bpseq_row(cells):
                return False
            unknown |= cells[2] == _UNKNOWN
            if cells[2] not in ("0", _UNKNOWN):
                pairs.add((cells[0], cells[2]))
    # -1 also marks a missing value, so then the partners have to agree with each other.
    return not unknown or (bool(pairs) and all(i != j and (j, i) in pairs for i, j in pairs))


def bpseq_records(source: Source) -> Iterator[Record]:
    """Yield each structure, letter case kept. A new one starts at position 1."""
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
) -> Record:
    if faults:
        return titled(source, title, fault=faults[0])
    known = [(*row[:3], "0") if row[3] == _UNKNOWN else row for row in rows]
    try:
        record = read_partner_rows(source, title, known)
    except InputError as error:
        return titled(source, title, fault=error)
    if unknown := sum(row[3] == _UNKNOWN for row in rows):
        record.notes += (f"pairing is unknown (-1) at {unknown} positions, read as unpaired",)
    return record


def write_bpseq(handle: TextIO, structures: Iterable[NamedStructure]) -> None:
    """Write each structure under a comment with its energy and name."""
    for entry in structures:
        energy = "" if entry.energy is None else f"ENERGY = {entry.energy:.2f}  "
        handle.write(f"# {energy}{one_line(entry.name)}\n")
        rows = enumerate(zip(entry.sequence, entry.structure.partners.tolist(), strict=True), 1)
        handle.writelines(f"{i} {letter} {partner + 1}\n" for i, (letter, partner) in rows)


BPSEQ = Format("bpseq", Holds.STRUCTURES, (".bpseq",), _is_bpseq, bpseq_records, write_bpseq)
