"""FASTA, and sequences with no header."""

import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from rnastructure_markov.core.profile import Profile
from rnastructure_markov.core.sequence import check_sequence
from rnastructure_markov.formats.records import Record, one_line
from rnastructure_markov.formats.source import Line, Readable, Source, as_source, excerpt

# Spaces, alignment gaps, and the running count that starts a line copied from GenBank.
_FILLER = re.compile(r"^\s*\d+\s|[\s.-]+")
_NUCLEOTIDES = re.compile(r"[ACGUTN\s.-]+", re.IGNORECASE)


def read_fasta(path: Readable) -> Iterator[Profile]:
    """Yield each sequence, letter case kept. Its name is the whole header line."""
    return (record.as_sequence() for record in fasta_records(as_source(path)))


def fasta_records(source: Source) -> Iterator[Record]:
    """Yield each record; a bad one carries its fault."""
    for header, body in headed_blocks(source):
        pieces = [text if text.isalpha() else _FILLER.sub("", text) for _, text in body]
        record = headed_record(source, header, body)
        record.sequence = "".join(pieces)
        try:
            check_sequence(record.sequence)
        except ValueError as error:
            line = next(
                (n for (n, _), piece in zip(body, pieces, strict=True) if _is_foreign(piece)),
                record.line,
            )
            record.fault = source.error(f"{record.name!r}: {error}", line)
        yield record


def _is_foreign(piece: str) -> bool:
    try:
        check_sequence(piece or "N")
    except ValueError:
        return True
    return False


def headed_blocks(source: Source) -> Iterator[tuple[Line | None, list[Line]]]:
    """Yield each ">" line (without the mark) with the lines under it, comments left out.

    A file with no such line is one block with no header.
    """
    header: Line | None = None
    body: list[Line] = []
    for number, text in source.lines():
        mark = text.lstrip()[:1]
        if mark == ">":
            if header:
                yield header, body
            elif lost := next((line for line in body if _NUCLEOTIDES.fullmatch(line[1])), None):
                raise source.error(f"{excerpt(lost[1])} has no '>' line above it", lost[0])
            header, body = (number, text.lstrip()[1:]), []
        elif mark not in "#;":
            body.append((number, text))
    if not header and not body:
        raise source.error("the file is empty")
    yield header, body


def headed_record(source: Source, header: Line | None, body: list[Line]) -> Record:
    """Start the record of a block; one with no name takes the file's."""
    name = header[1].strip() if header else ""
    return Record(name or source.stem, source.name, (header or body[0])[0], named=bool(name))


def write_fasta(handle: TextIO, profiles: Iterable[Profile]) -> None:
    """Write each name and sequence, unwrapped."""
    for profile in profiles:
        handle.write(f">{one_line(profile.name)}\n{profile.sequence}\n")
