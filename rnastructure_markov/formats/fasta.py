"""FASTA, and sequences with no header."""

import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.formats.blocks import Block, headed_blocks
from rnastructure_markov.formats.description import Format, Holds, Sample
from rnastructure_markov.formats.records import Record, one_line
from rnastructure_markov.formats.sequence_lines import (
    bare,
    checked_letters,
    is_sequence,
    is_wrapped,
    refuse_constraint,
    refuse_list,
    refuse_strands,
)
from rnastructure_markov.formats.source import Source
from rnastructure_markov.formats.table.cells import is_number

_GAPS = str.maketrans("", "", ".-")
SEQUENCE_LINE = re.compile(
    r"\s*(\d+\s+(?=[A-Z]{4}))?[ACGUTN][ACGUTNXRYSWKMBDHV&+\s-]*", re.IGNORECASE
)


def starts_with_sequence(sample: Sample) -> bool:
    """Whether a file has a ">" line, or else bare letters and no numbers."""
    return sample.headed or (
        any(len(text) > 3 and SEQUENCE_LINE.fullmatch(text) for text in sample.lines[:3])
        and not any(cells and is_number(cells[-1]) for cells in sample.rows)
    )


def fasta_records(source: Source) -> Iterator[Record]:
    """Yield each record; a bad one carries its fault."""
    for block in headed_blocks(source):
        record = block.record(source)
        record.sequence = block.text.replace("\n", "")
        if not _is_plain(block, record.sequence):
            lines = block.lines()
            pieces = [bare(text).translate(_GAPS) for _, text in lines]
            record.sequence = "".join(pieces)
            try:
                refuse_constraint(source, lines)
                refuse_strands(source, lines)
                checked_letters(source, lines, pieces, record)
                refuse_list(source, lines, headed=block.line is not None)
            except InputError as error:
                record.fault = error
            # One full line, with no running count, is little evidence of wrapping.
            if block.line is None and len(lines) == 2 and lines[0][1].strip().isalpha():
                record.notes = ("its two lines were read as one RNA; a '>' line would settle it",)
        yield record


def _is_plain(block: Block, letters: str) -> bool:
    """Whether a record is only nucleotides, evenly wrapped under a title, as nearly all are."""
    return (
        block.line is not None
        and is_sequence(letters)
        and "x" not in letters.lower()
        and is_wrapped(list(map(len, block.text.split())))
    )


def write_fasta(handle: TextIO, profiles: Iterable[Profile]) -> None:
    """Write each name and sequence, unwrapped."""
    for profile in profiles:
        handle.write(f">{one_line(profile.name)}\n{profile.sequence}\n")


FASTA = Format(
    "fasta",
    Holds.SEQUENCES,
    (".fasta", ".fa", ".fna"),
    starts_with_sequence,
    fasta_records,
    write_fasta,
    preference=0,
)
