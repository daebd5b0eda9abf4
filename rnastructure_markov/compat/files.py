"""Sequence, constraint and structure files, under RNAstructure's conventions."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import TextIO

from rnastructure_markov.core.errors import warn
from rnastructure_markov.formats.ct import write_ct
from rnastructure_markov.formats.fasta import fasta_records
from rnastructure_markov.formats.output import atomic_write
from rnastructure_markov.formats.records import NamedStructure, one_line
from rnastructure_markov.formats.seq import seq_records
from rnastructure_markov.formats.source import Source

BRACKET_LAYOUTS = ("simple", "side", "multi", "full")
_SEQ_END = re.compile(r"[A-Za-z\s]*1")


def read_sequence(path: str) -> tuple[str, str]:
    """Return the title and the sequence of a .seq, FASTA or plain file, letter case kept."""
    source = Source(path)
    lines = [text.strip() for _, text in source.lines() if not text.lstrip().startswith(";")]
    headed = any(text.startswith(">") for text in lines)
    is_seq = any(_SEQ_END.fullmatch(text) for text in lines[1:])
    first, *others = seq_records(source) if is_seq else fasta_records(source)
    if others:
        warn(
            f"{source.name} holds {len(others) + 1} sequences. Like RNAstructure, this program "
            "reads the first; `rnamarkov fold` and `rnamarkov batch` read them all"
        )
    # Clients that write an empty title expect nothing after the energy.
    return "" if headed and not first.named else first.name, first.checked_sequence()


def read_structure_file(path: str) -> list[NamedStructure]:
    """Read a CT or dot-bracket file. A structure with no title has an empty name."""
    from rnastructure_markov.formats.registry import read_structures

    return [
        entry if (entry.title or "").strip() else replace(entry, name="", title="")
        for entry in read_structures(path)
    ]


def write_structure_file(
    path: str, structures: Iterable[NamedStructure], layout: str | None = None
) -> None:
    """Write a CT file, or dot-bracket notation in one of `BRACKET_LAYOUTS`."""
    with atomic_write(path) as handle:
        if layout is None:
            write_ct(handle, structures)
        else:
            _write_brackets(handle, structures, layout)


def _write_brackets(handle: TextIO, structures: Iterable[NamedStructure], layout: str) -> None:
    previous = None
    for entry in structures:
        stated = entry.energy is not None and round(entry.energy, 1) != 0
        title = (f"ENERGY = {entry.energy:.1f}  " if stated else "") + one_line(entry.name)
        if layout == "full" or entry.sequence != previous:
            handle.write(f">{title}\n{entry.sequence}\n")
        elif layout == "multi":
            handle.write(f">{title}\n")
        handle.write(entry.structure.dot_bracket + f"\t{title}" * (layout == "side") + "\n")
        previous = entry.sequence
