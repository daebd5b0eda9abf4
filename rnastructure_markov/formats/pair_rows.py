"""What CT, BPSEQ and dot-bracket files share: partner columns, and energies in titles."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from rnastructure_markov.core.errors import InputError, warn
from rnastructure_markov.core.sequence import check_sequence
from rnastructure_markov.core.structure import UNPAIRED, Structure
from rnastructure_markov.formats.records import Record
from rnastructure_markov.formats.source import Source, excerpt
from rnastructure_markov.formats.table.cells import parse_positions

_ENERGY = re.compile(
    r"\s*(?:ENERGY|dG)\s*=\s*([+-]?\d+(?:[.,]\d+)?)\s*(?:\[[^\]]*\])?", re.IGNORECASE
)
_LAST_ENERGY = re.compile(r"\sENERGY = ([+-]?\d+(?:[.,]\d+)?)\s*$", re.IGNORECASE)


def split_title(title: str) -> tuple[str, float | None]:
    """Return the name and energy in a title: "ENERGY = -34.8  tRNA", or the other way round."""
    energies = []
    while found := _ENERGY.match(title):  # each program in a chain puts its own in front
        energies.append(found[1])
        title = title[found.end() :]
    if found := _LAST_ENERGY.search(title):
        energies.append(found[1])
        title = title[: found.start()]
    return title.strip(), float(energies[0].replace(",", ".")) if energies else None


def titled(source: Source, title: str, **fields: Any) -> Record:
    """Return the record of a structure, or of its fault, with the name and energy of a title."""
    name, energy = split_title(title.strip(",; \t"))
    name = name or source.stem
    fields = {"energy": energy, "named": name != source.stem} | fields
    return Record(name, source.name, title=title, **fields)


def read_partner_rows(
    source: Source, title: str, rows: Sequence[tuple[int, str, str, str]]
) -> Record:
    """Read a structure from rows of (line, position, letter, partner)."""
    lines, position_cells, letters, partner_cells = zip(*rows, strict=True)
    positions = parse_positions(position_cells, source.name, lines)
    start = int(positions[0])
    if (skipped := positions != np.arange(start, start + len(rows))).any():
        row = int(skipped.argmax())
        raise source.error(f"expected position {start + row}, not {positions[row]}", lines[row])
    if start < 1:
        raise source.error("positions must count from 1, since 0 means unpaired", lines[0])
    sequence = "".join(letters)
    if len(sequence) != len(rows):
        row = next(row for row, letter in enumerate(letters) if len(letter) != 1)
        raise source.error(f"{excerpt(letters[row])} is not a nucleotide", lines[row])
    try:
        check_sequence(sequence)
    except InputError as error:
        raise source.error(error, lines[0]) from None

    stated = parse_positions(partner_cells, source.name, lines).tolist()
    partners = [UNPAIRED] * len(rows)
    one_sided = []
    for i, partner in enumerate(stated):
        if partner == 0:
            continue
        j = partner - start
        if i == j or not 0 <= j < len(rows):
            raise source.error(f"position {i + start} can't pair with {partner}", lines[i])
        for this, other in ((i, j), (j, i)):
            if partners[this] not in (UNPAIRED, other):
                raise source.error(
                    f"position {this + start} pairs with both "
                    f"{partners[this] + start} and {other + start}",
                    lines[i],
                )
            partners[this] = other
        if stated[j] == 0:
            one_sided.append(f"{i + start}-{partner}")
    if one_sided:
        listed = ", ".join(one_sided[:8]) + (", …" if len(one_sided) > 8 else "")
        warn(f"{source.name}: listed from one side only, and read as pairs: {listed}")
    structure = Structure(np.array(partners, dtype=np.int32))
    return titled(source, title, sequence=sequence, structure=structure, start=start)
