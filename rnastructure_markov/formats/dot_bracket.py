"""Dot-bracket files: an optional ">title", the sequence, then one structure or more.

As in ct2dot's layouts, a further structure may have its own title, above it or after a tab.
"""

import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.sequence import check_sequence
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.formats.blocks import headed_blocks
from rnastructure_markov.formats.description import Format, Holds, Sample
from rnastructure_markov.formats.fasta import starts_with_sequence
from rnastructure_markov.formats.pair_rows import titled
from rnastructure_markov.formats.records import NamedStructure, Record, one_line
from rnastructure_markov.formats.shape import starts_with_values
from rnastructure_markov.formats.source import Line, Source

_TRAILING_ENERGY = re.compile(r"\s[(\[{]?\s*([+-]?\d+(?:\.\d+)?)\s*[)\]}]?\s*$")
_SEQUENCE_LINE = re.compile(r"[A-Za-z&\s]+")
_STRUCTURE_LINE = re.compile(r"\s*[.,:_~&()\[\]{}<>-]+[.,:_~&()\[\]{}<>A-Za-z-]*\s*")
_CHAIN_BREAKS = re.compile(r"[&\s]")


def is_structure_line(text: str) -> bool:
    """Whether a line is dot-bracket notation, as against a sequence with alignment gaps."""
    text = _TRAILING_ENERGY.sub("", _split_side_title(text)[0])
    if not _STRUCTURE_LINE.fullmatch(text):
        return False
    return any(mark in text for mark in "()[]{}<>") or set(text.strip()) == {"."}


def _split_side_title(text: str) -> tuple[str, str]:
    marks, _, title = text.strip().partition("\t")
    is_title = title.lstrip()[:1].isalnum() and not _TRAILING_ENERGY.match(f" {title}")
    return (marks, title) if is_title else (text, "")


def _is_dot_bracket(sample: Sample) -> bool:
    if "(" in sample.lines[0] and is_structure_line(sample.lines[0]):
        return True
    if not starts_with_sequence(sample):
        return False
    found = [
        any(map(is_structure_line, lines[len(lines[0].strip()) == 1 :]))
        and not starts_with_values(lines[0])
        for lines in sample.blocks
    ]
    return 2 * sum(found) >= len(found) > 0


def dot_bracket_records(source: Source) -> Iterator[Record]:
    """Yield each structure, letter case kept. Chain breaks (&) are dropped."""
    sequence = ""
    for block in headed_blocks(source):
        for letters, lines in _by_sequence(block.lines()):
            try:
                if letters or not (sequence and lines and is_structure_line(lines[0][1])):
                    sequence = ""  # if this one is faulty, no later title may take the one before
                    if not letters and not lines:
                        raise source.error("this title has no sequence under it", block.line)
                    sequence = _read_sequence(source, letters, lines)
                yield from _read_structures(source, block.title, sequence, lines)
            except InputError as error:
                yield titled(source, block.title, fault=error)


def _by_sequence(body: list[Line]) -> Iterator[tuple[list[Line], list[Line]]]:
    """Yield the lines of each sequence, and those under them."""
    letters: list[Line] = []
    others: list[Line] = []
    for line in body:
        # Letters on the last line are the end of a wrapped pseudoknot.
        if not _SEQUENCE_LINE.fullmatch(line[1]) or (others and line is body[-1]):
            others.append(line)
            continue
        if others:
            yield letters, others
            letters, others = [], []
        letters.append(line)
    yield letters, others


def _read_sequence(source: Source, letters: list[Line], below: list[Line]) -> str:
    if not letters:
        raise source.error("expected the sequence, on the line above its structure", below[0][0])
    sequence = ""
    for number, text in letters:
        sequence += _CHAIN_BREAKS.sub("", text)
        try:
            check_sequence(sequence)
        except InputError as error:
            raise source.error(error, number) from None
    if not below:
        raise source.error("this sequence has no structure under it", number)
    return sequence


def _read_structures(
    source: Source, title: str, sequence: str, lines: list[Line]
) -> Iterator[Record]:
    marks = ""
    for number, line in lines:
        text, own_title = _split_side_title(line)
        energy = _TRAILING_ENERGY.search(text)
        marks += _CHAIN_BREAKS.sub("", text[: energy.start()] if energy else text)
        if len(marks) < len(sequence):  # wrapped
            continue
        if len(marks) > len(sequence):
            break
        try:
            structure = Structure.from_dot_bracket(marks)
        except InputError as error:
            raise source.error(error, number) from None
        stated = {"energy": float(energy[1])} if energy else {}
        yield titled(source, own_title or title, sequence=sequence, structure=structure, **stated)
        marks = ""
    if marks:
        raise source.error(
            f"the structure has {len(marks)} marks for {len(sequence)} nucleotides", number
        )


def write_dot_bracket(handle: TextIO, structures: Iterable[NamedStructure]) -> None:
    """Write three lines a structure, with any energy in brackets after the last."""
    for entry in structures:
        energy = "" if entry.energy is None else f" ({round(entry.energy, 2) + 0.0:.2f})"
        marks = entry.structure.dot_bracket
        handle.write(f">{one_line(entry.name)}\n{entry.sequence}\n{marks}{energy}\n")


DOT_BRACKET = Format(
    "dot-bracket",
    Holds.STRUCTURES,
    (".dbn", ".db", ".dot", ".bracket"),
    _is_dot_bracket,
    dot_bracket_records,
    write_dot_bracket,
    preference=3,
)
