"""RNAstructure's .seq: comments after ";", a title line, then the sequence, closed by 1."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import TextIO

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.formats.description import Format, Holds, Sample
from rnastructure_markov.formats.fasta import SEQUENCE_LINE
from rnastructure_markov.formats.records import Record, one_line
from rnastructure_markov.formats.sequence_lines import is_marks, refuse_constraint
from rnastructure_markov.formats.source import Line, Source
from rnastructure_markov.formats.table.cells import is_number, split_row


def _is_seq(sample: Sample) -> bool:
    source, lines = sample.source, sample.lines
    commented = source.head.removeprefix(BOM_UTF8).lstrip().startswith(b";")
    return not sample.headed and (
        (commented and not any(map(is_number, split_row(lines[-1].removesuffix("1")))))
        or (source.ending == ".seq" and not all(map(SEQUENCE_LINE.fullmatch, lines)))
    )


def seq_records(source: Source) -> Iterator[Record]:
    """Yield each record; one that isn't closed carries its fault."""
    lines = (line for line in source.lines(keep_blank=True) if line[1].strip(" \t,"))
    record, found = None, False
    body: list[Line] = []
    for line, below in pairwise(chain(lines, [(0, ";")])):
        number, text = line
        if text.lstrip().startswith(";"):
            if record and body:  # the next record has begun
                yield _unclosed(source, record)
                record = None
        elif record is None:
            if line not in body[-1:]:
                record = Record(text.strip(), source.name, number, case_matters=True)
                body, found = [], True
        elif not text.rstrip().endswith("1"):
            body.append(line)
        else:
            body.append((number, text.rstrip()[:-1]))
            record.sequence = "".join("".join(text.split()) for _, text in body)
            if is_marks(below[1]):  # which would otherwise be the next record's title
                body.append(below)
            try:
                refuse_constraint(source, body)
            except InputError as error:
                record.fault = error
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
    """Lower case forces a nucleotide to be unpaired here, so it stays only if it did so."""
    for profile in profiles:
        title = one_line(profile.name).lstrip("; \t") or "untitled"
        letters = profile.sequence if profile.case_matters else profile.sequence.upper()
        handle.write(f";\n{title}\n{letters}1\n")


SEQ = Format("seq", Holds.SEQUENCES, (".seq",), _is_seq, seq_records, write_seq, preference=1)
