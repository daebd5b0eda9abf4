"""FASTA, and sequences with no header."""

import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.core.sequence import check_sequence
from rnastructure_markov.formats.blocks import headed_blocks
from rnastructure_markov.formats.description import Format, Holds, Sample
from rnastructure_markov.formats.records import Record, one_line
from rnastructure_markov.formats.source import (
    Source,
)
from rnastructure_markov.formats.table.cells import is_number

# Spaces, alignment gaps, and the running count that starts a line copied from GenBank.
_FILLER = re.compile(r"^\s*\d+\s|[\s.-]+|[,;]+$")
SEQUENCE_LINE = re.compile(
    r"\s*(\d+\s+(?=[A-Z]{4}))?[ACGUTN][ACGUTNXRYSWKMBDHV&\s-]*", re.IGNORECASE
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
        if not _is_sequence(record.sequence):
            pieces = [(number, _FILLER.sub("", text)) for number, text in block.lines()]
            record.sequence = "".join(piece for _, piece in pieces)
            try:
                check_sequence(record.sequence)
            except InputError as error:
                faulty = (n for n, piece in pieces if piece and not _is_sequence(piece))
                record.fault = source.error(f"{record.name!r}: {error}", next(faulty, block.line))
        yield record


def _is_sequence(text: str) -> bool:
    try:
        check_sequence(text)
    except InputError:
        return False
    return True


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
