"""Sequence, constraint and structure files, under RNAstructure's conventions."""

import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TextIO

from rnastructure_markov.core.errors import InputWarning
from rnastructure_markov.formats.ct import write_ct
from rnastructure_markov.formats.fasta import fasta_records, headed_blocks
from rnastructure_markov.formats.output import atomic_write
from rnastructure_markov.formats.records import NamedStructure, one_line
from rnastructure_markov.formats.seq import seq_records
from rnastructure_markov.formats.source import Source

BRACKET_LAYOUTS = ("simple", "side", "multi", "full")
_SEQ_END = re.compile(r"[A-Za-z\s]*1")


class _Edited(Source):
    """Other text under a file's name."""

    def __init__(self, original: Source, text: str) -> None:
        self.name, self.stem, self._text = original.name, original.stem, text

    def chunks(self) -> Iterator[str]:
        yield self._text


def read_sequence(path: str) -> tuple[str, str]:
    """Return the title and the sequence of a .seq, FASTA or plain file, letter case kept."""
    source = Source(path)
    lines = [text.strip() for _, text in source.lines() if not text.lstrip().startswith(";")]
    headed = any(text.startswith(">") for text in lines)
    is_seq = any(_SEQ_END.fullmatch(text) for text in lines[1:])
    first, *others = seq_records(source) if is_seq else fasta_records(source)
    if others:
        warnings.warn(
            f"{source.name} holds {len(others) + 1} sequences. Like RNAstructure, this program "
            "reads the first; `rnamarkov fold` and `rnamarkov batch` read them all",
            InputWarning,
            stacklevel=2,
        )
    # Clients that write an empty title expect nothing after the energy.
    return "" if headed and not first.named else first.name, first.checked_sequence()


def read_structure_file(path: str) -> list[NamedStructure]:
    """Read a CT or dot-bracket file. A structure with no title has an empty name."""
    from rnastructure_markov.formats.detect import read_structures

    source = Source(path)
    headed = any(text.lstrip().startswith(">") for _, text in source.lines())
    return [
        entry if (entry.title or "").strip() else replace(entry, name="", title="")
        for entry in (_read_brackets(source) if headed else read_structures(source))
    ]


def _read_brackets(source: Source) -> Iterator[NamedStructure]:
    from rnastructure_markov.formats.dot_bracket import is_structure_line, read_dot_bracket

    sequence = ""
    for block in headed_blocks(source):
        # In ct2dot's layout, only the first title has the sequence under it.
        body = block.lines()
        implied = [sequence] if sequence and body and is_structure_line(body[0][1]) else []
        above = [""] * ((block.line or 1) - 1 - len(implied))  # keeps the line numbers
        text = "\n".join([*above, f">{block.title}", *implied, block.text])
        for entry in read_dot_bracket(_Edited(source, text)):
            sequence = entry.sequence
            yield entry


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
