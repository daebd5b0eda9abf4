"""The sequences in GenBank and EMBL entries, and in Stockholm and Clustal alignments."""

import io
import re
import warnings
from collections.abc import Iterator
from functools import partial

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.blocks import refuse_data_above
from rnastructure_markov.formats.description import NOT_IN_FOLDERS, Format, Holds, Sample
from rnastructure_markov.formats.records import Record
from rnastructure_markov.formats.source import Line, Source

_FIRST_LINES = {
    "GenBank": r"LOCUS +\S+ +\d+ (bp|aa)\b",
    "EMBL": r"ID   .*\d+ BP\.",
    "Stockholm": r"# STOCKHOLM",
    "Clustal": r"CLUSTAL|(MUSCLE|PROBCONS|MSAPROBS|Kalign) .*multiple sequence alignment",
}
_ANY_FIRST_LINE = re.compile(
    r"(?:\A|[\r\n])(?:" + "|".join(f"(?P<{k}>{v})" for k, v in _FIRST_LINES.items()) + ")"
)
_STATED_LENGTH = re.compile(r" (\d+) (?:bp|BP)\b")
_STRUCTURE_MARKUP = re.compile(r"#=G(C\s+SS_cons|R\s+\S+\s+SS)\s")
_GAPS = str.maketrans("", "", "-._~")


def _is_kind(kind: str, sample: Sample) -> bool:
    found = _ANY_FIRST_LINE.search(sample.source.head[:512].decode("utf-8-sig", "replace"))
    return bool(found and found[kind]) and not sample.headed


def database_records(kind: str, source: Source) -> Iterator[Record]:
    """Yield each sequence, without gaps. A damaged entry carries its fault."""
    for lines in _entries(kind, source):
        try:
            yield from _read_entry(kind, source, lines)
        except InputError as error:
            yield Record(source.stem, source.name, lines[0][0], named=False, fault=error)


def _entries(kind: str, source: Source) -> Iterator[list[Line]]:
    """Each is parsed by itself, since Biopython stops at a fault and skips what it doesn't know."""
    starts = re.compile(_FIRST_LINES[kind]).match
    entry: list[Line] = []
    found = False
    for number, text in source.lines(keep_blank=kind == "Clustal"):
        if starts(text):
            if entry:
                yield entry
            entry, found = [], True
        elif not entry:
            refuse_data_above(source, [(number, text)] * bool(text.strip()), f"{kind} header")
            continue
        entry.append((number, text.rstrip()))
        if text.strip() == "//":
            yield entry
            entry = []
    if entry:
        yield entry
    if not found:
        raise source.error(f"no {kind} header was found")


def _read_entry(kind: str, source: Source, lines: list[Line]) -> list[Record]:
    from Bio import SeqIO

    number, first_line = lines[0]
    if kind != "Clustal" and lines[-1][1].strip() != "//":
        raise source.error(f"this {kind} entry has no '//' at its end; is it cut short?", number)
    handle = io.StringIO("".join(f"{text}\n" for _, text in lines))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about annotations, which aren't read
        try:
            entries = SeqIO.parse(handle, kind.lower())  # type: ignore[no-untyped-call]
            sequences = [(entry.id, str(entry.seq).translate(_GAPS)) for entry in entries]
        except Exception as error:  # Biopython lets assertions and index errors through
            cause = " ".join(str(error).split())[:200] or "its layout is damaged"
            raise source.error(f"this {kind} entry can't be read: {cause}", number) from None
    if not sequences:
        raise source.error(f"this {kind} entry holds no sequence", number)
    stated = _STATED_LENGTH.search(first_line)
    if stated and int(stated[1]) != (length := len(sequences[0][1])):
        raise source.error(f"the header says {stated[1]} nucleotides, but {length} follow", number)
    marked_up = any(_STRUCTURE_MARKUP.match(text) for _, text in lines)
    notes = ("the alignment's structure lines were passed over",) * marked_up
    return [Record(name, source.name, number, letters, notes=notes) for name, letters in sequences]


def _format(kind: str, *endings: str) -> Format:
    test, read = partial(_is_kind, kind), partial(database_records, kind)
    # In a folder, such a file is more often a plasmid or a family than an RNA that was probed.
    return Format(kind.lower(), Holds.SEQUENCES, endings, test, read, preference=NOT_IN_FOLDERS)


GENBANK = _format("GenBank", ".gb", ".gbk")
EMBL = _format("EMBL", ".embl")
STOCKHOLM = _format("Stockholm", ".sto", ".stk")
CLUSTAL = _format("Clustal", ".aln")
