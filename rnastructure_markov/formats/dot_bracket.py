"""Dot-bracket files: an optional ">title", the sequence, then one structure or more.

As in ct2dot's layouts, a further structure may have its own title, above it or after a tab.
"""

import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.formats.blocks import headed_blocks
from rnastructure_markov.formats.description import Format, Holds, Sample
from rnastructure_markov.formats.fasta import starts_with_sequence
from rnastructure_markov.formats.pair_rows import titled
from rnastructure_markov.formats.records import NamedStructure, Record, one_line
from rnastructure_markov.formats.sequence_lines import (
    checked_letters,
    constraint_refusal,
    is_marks,
    refuse_constraint,
    strand_lengths,
)
from rnastructure_markov.formats.shape import starts_with_values
from rnastructure_markov.formats.source import Line, Source

_TRAILING_ENERGY = re.compile(r"\s[(\[{]?\s*([+-]?\d+(?:\.\d+)?)\s*[)\]}]?\s*$")
_SEQUENCE_LINE = re.compile(r"[A-Za-z&+\s]+")
_STRUCTURE_LINE = re.compile(r"\s*[.,:_~&+()\[\]{}<>-]+[.,:_~&+()\[\]{}<>A-Za-z-]*\s*")
_CHAIN_BREAKS = re.compile(r"[&+\s]")
_STRAND_BREAKS = re.compile(r"[&+]")
# What RNAfold -p and --MEA print under the structure of least energy, which has round brackets.
_LEAST_ENERGY = re.compile(r"\s\(\s*[+-]?[\d.]+\)\s*$")
_ENSEMBLE_LINE = re.compile(
    r"\S+\s+(\[\s*[+-]?[\d.]+\]|\{\s*[+-]?[\d.]+\s+(d|MEA)=[\d.]+\})\s*$"
    r"|\s*(frequency of mfe structure|free energy of ensemble|ensemble diversity)",
    re.IGNORECASE,
)


def without_energy(text: str) -> str:
    """Return a structure's line without the energy, or the title, that may follow the marks."""
    return _TRAILING_ENERGY.sub("", _split_side_title(text)[0])


def is_structure_line(text: str) -> bool:
    """Whether a line is dot-bracket notation, as against a sequence with alignment gaps."""
    text = without_energy(text)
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
    if not (starts_with_sequence(sample) or any(map(_ENSEMBLE_LINE.match, sample.lines))):
        return False
    found = [
        any(map(is_structure_line, lines[len(lines[0].strip()) == 1 :]))
        and not starts_with_values(lines[0])
        for lines in sample.blocks
    ]
    return 2 * sum(found) >= len(found) > 0


def dot_bracket_records(source: Source) -> Iterator[Record]:
    """Yield each structure, letter case kept. Strands are joined, and listed in `strands`."""
    last_letters: list[Line] = []
    for block in headed_blocks(source):
        for letters, lines in _by_sequence(block.lines()):
            if letters or not (lines and is_structure_line(lines[0][1])):
                last_letters = letters
            try:
                if not letters and not lines:
                    raise source.error("this title has no sequence under it", block.line)
                yield from structure_records(source, block.title, last_letters, lines)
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


def read_sequence_lines(source: Source, letters: list[Line]) -> str:
    """Join the lines of a sequence, and its strands."""
    pieces = [_CHAIN_BREAKS.sub("", text) for _, text in letters]
    return checked_letters(source, letters, pieces)


def structure_records(
    source: Source, title: str, letters: list[Line], lines: list[Line]
) -> Iterator[Record]:
    """Yield each structure in the lines under a sequence."""
    if not letters:
        raise source.error("expected the sequence, on the line above its structure", lines[0][0])
    sequence = read_sequence_lines(source, letters)
    if len(letters) > 1 and "x" in sequence.lower():
        refuse_constraint(source, letters + [line for line in lines if not line[1].strip(". ")])
    if not lines:
        raise source.error("this sequence has no structure under it", letters[-1][0])
    notes: tuple[str, ...] = ()
    if _LEAST_ENERGY.search(lines[0][1]):
        kept = [line for line in lines if not _ENSEMBLE_LINE.match(line[1])]
        if len(kept) < len(lines):
            lines = kept
            notes = ("RNAfold's ensemble, centroid and MEA lines were passed over",)
    strands = _strands("".join(text for _, text in letters)) or strand_lengths(letters[0][1])
    written = marks = ""
    for number, line in lines:
        text, own_title = _split_side_title(line)
        energy = _TRAILING_ENERGY.search(text)
        written += (piece := text[: energy.start()] if energy else text)
        marks += _CHAIN_BREAKS.sub("", piece)
        if len(marks) < len(sequence):  # wrapped
            continue
        if len(marks) > len(sequence):
            break
        try:
            structure = Structure.from_dot_bracket(marks)
        except InputError as error:
            raise source.error(_fault_of(marks, error), number) from None
        stated = {"energy": float(energy[1])} if energy else {}
        record = titled(source, own_title or title, sequence=sequence, notes=notes, **stated)
        record.structure, record.strands = structure, strands or _strands(written)
        yield record
        written = marks = ""
    if marks:
        fault = f"the structure has {len(marks)} marks for {len(sequence)} nucleotides"
        raise source.error(_fault_of(marks, fault), number)


def _strands(text: str) -> tuple[int, ...]:
    pieces = filter(None, _STRAND_BREAKS.split("".join(text.split())))
    lengths = tuple(map(len, pieces))
    return lengths if len(lengths) > 1 else ()


def _fault_of(marks: str, fault: object) -> object:
    """Marks that make no structure may be a constraint."""
    one_sided = marks.count("<") != marks.count(">")
    is_constraint = is_marks(marks) and (one_sided or set(marks) & set("xX|"))
    return constraint_refusal(marks) if is_constraint else fault


def write_dot_bracket(handle: TextIO, structures: Iterable[NamedStructure]) -> None:
    """Write three lines a structure, with any energy after the name.

    VARNA and RNAvigate take the whole of the third line for the structure.
    """
    for entry in structures:
        energy = "" if entry.energy is None else f" ENERGY = {_rounded(entry.energy)}"
        marks = entry.structure.dot_bracket
        handle.write(f">{one_line(entry.name)}{energy}\n{entry.sequence}\n{marks}\n")


def write_rnafold_layout(handle: TextIO, structures: Iterable[NamedStructure]) -> None:
    """Write three lines a structure, with any energy in brackets after the last."""
    for entry in structures:
        energy = "" if entry.energy is None else f" ({_rounded(entry.energy)})"
        marks = entry.structure.dot_bracket
        handle.write(f">{one_line(entry.name)}\n{entry.sequence}\n{marks}{energy}\n")


def _rounded(energy: float) -> str:
    return f"{round(energy, 2) + 0.0:.2f}"


DOT_BRACKET = Format(
    "dot-bracket",
    Holds.STRUCTURES,
    (".dbn", ".db", ".dot", ".bracket"),
    _is_dot_bracket,
    dot_bracket_records,
    write_dot_bracket,
    preference=3,
)
