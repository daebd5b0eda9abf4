"""Dot-bracket files: an optional ">title", the sequence, then one structure or more."""

import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.sequence import check_sequence
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.formats.fasta import headed_blocks
from rnastructure_markov.formats.pair_rows import damaged, split_title
from rnastructure_markov.formats.records import Entry, NamedStructure, intact, one_line
from rnastructure_markov.formats.source import Line, Readable, Source, as_source

_TRAILING_ENERGY = re.compile(r"\s[(\[{]?\s*([+-]?\d+(?:\.\d+)?)\s*[)\]}]?\s*$")
_SEQUENCE_LINE = re.compile(r"[A-Za-z&\s]+")
_STRUCTURE_LINE = re.compile(r"\s*[.,:_~&()\[\]{}<>-]+[.,:_~&()\[\]{}<>A-Za-z-]*\s*")
_CHAIN_BREAKS = re.compile(r"[&\s]")


def is_structure_line(text: str) -> bool:
    """Whether a line is dot-bracket notation, as against a sequence with alignment gaps."""
    text = _TRAILING_ENERGY.sub("", text)
    if not _STRUCTURE_LINE.fullmatch(text):
        return False
    return any(mark in text for mark in "()[]{}<>") or set(text.strip()) == {"."}


def read_dot_bracket(path: Readable) -> Iterator[NamedStructure]:
    """Yield each structure, letter case kept. Chain breaks (&) are dropped."""
    return intact(dot_bracket_entries(as_source(path)))


def dot_bracket_entries(source: Source) -> Iterator[Entry]:
    """As `read_dot_bracket`, but go on from a damaged record to the next title."""
    for block in headed_blocks(source):
        try:
            if not (body := block.lines()):
                raise source.error("this title has no sequence under it", block.line)
            yield from _read_block(source, block.title, body)
        except InputError as error:
            if block.line is None:  # without titles, nothing says where the next one starts
                raise
            yield damaged(source, block.title, error)


def _read_block(source: Source, title: str, body: list[Line]) -> Iterator[NamedStructure]:
    name, title_energy = split_title(title)
    sequence = marks = ""
    sequence_closed = False
    for number, text in body:
        try:
            if not marks and _SEQUENCE_LINE.fullmatch(text):
                sequence = ("" if sequence_closed else sequence) + _CHAIN_BREAKS.sub("", text)
                sequence_closed = False
                check_sequence(sequence)
                continue
            if not sequence:
                raise InputError("expected the sequence, on the line above its structure")
            energy = _TRAILING_ENERGY.search(text)
            marks += _CHAIN_BREAKS.sub("", text[: energy.start()] if energy else text)
            if len(marks) < len(sequence):  # wrapped
                continue
            if len(marks) > len(sequence):
                break
            structure = Structure.from_dot_bracket(marks)
        except InputError as error:
            raise source.error(error, number) from None
        yield NamedStructure(
            name or source.stem,
            sequence,
            structure,
            float(energy[1]) if energy else title_energy,
            title,
        )
        marks, sequence_closed = "", True
    if marks or not sequence_closed:
        raise source.error(
            f"the structure has {len(marks)} marks for {len(sequence)} nucleotides", number
        )


def write_dot_bracket(handle: TextIO, structures: Iterable[NamedStructure]) -> None:
    """Write three lines a structure, with any energy in brackets after the last."""
    for entry in structures:
        energy = "" if entry.energy is None else f" ({round(entry.energy, 2) + 0.0:.2f})"
        marks = entry.structure.dot_bracket
        handle.write(f">{one_line(entry.name)}\n{entry.sequence}\n{marks}{energy}\n")
