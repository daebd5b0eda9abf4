"""RNAstructure's .seq: comments after ";", a title line, then the sequence, closed by 1."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from rnastructure_markov.core.profile import Profile
from rnastructure_markov.formats.records import Record, one_line
from rnastructure_markov.formats.source import Readable, Source, as_source


def read_seq(path: Readable) -> Iterator[Profile]:
    """Yield each sequence (nearly always one), letter case kept."""
    return (record.as_sequence() for record in seq_records(as_source(path)))


def seq_records(source: Source) -> Iterator[Record]:
    """Yield each record; one that isn't closed carries its fault."""
    record, found = None, False
    pieces: list[str] = []
    for number, text in source.lines(keep_blank=True):
        if text.lstrip().startswith(";"):
            if record and pieces:  # the next record has begun
                yield _unclosed(source, record)
                record = None
            continue
        if not text.strip(" \t,"):
            continue
        if record is None:
            record = Record(text.strip(), source.name, number, case_matters=True)
            pieces, found = [], True
            continue
        pieces.append("".join(text.split()))
        if pieces[-1].endswith("1"):
            record.sequence = "".join(pieces)[:-1]
            yield record
            record = None
    if record:
        yield _unclosed(source, record)
    if not found:
        raise source.error("the file holds no sequence")


def _unclosed(source: Source, record: Record) -> Record:
    fault = "a .seq file needs a title line, then the sequence with a 1 at its end"
    record.fault = source.error(fault, record.line)
    return record


def write_seq(handle: TextIO, profiles: Iterable[Profile]) -> None:
    """Write each name and sequence."""
    for profile in profiles:
        title = one_line(profile.name).lstrip("; \t") or "untitled"
        handle.write(f";\n{title}\n{profile.sequence}1\n")
