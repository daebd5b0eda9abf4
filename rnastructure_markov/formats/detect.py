"""Telling a file's format from its content, and reading a file of any format."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from rnastructure_markov.formats import bpseq, ct, dot_bracket, row_per_rna, tracks
from rnastructure_markov.formats.constraints import SECTION_START
from rnastructure_markov.formats.dp import DP_HEADER
from rnastructure_markov.formats.fasta import fasta_records
from rnastructure_markov.formats.json_lines import json_entries
from rnastructure_markov.formats.pair_rows import split_row
from rnastructure_markov.formats.records import Entry, NamedStructure, Record, intact
from rnastructure_markov.formats.seq import seq_records
from rnastructure_markov.formats.shape import headed_shape_records, small_plain_rows
from rnastructure_markov.formats.source import Readable, Source, as_source, is_comment
from rnastructure_markov.formats.table.cells import is_number, is_value, splitter
from rnastructure_markov.formats.table.columns import is_header
from rnastructure_markov.formats.table.reading import table_records

STRUCTURE_READERS = {
    "ct": ct.ct_entries,
    "bpseq": bpseq.bpseq_entries,
    "dot-bracket": dot_bracket.dot_bracket_entries,
    "json": json_entries,
}

_HEAD_LINES = 12
_ZIP_MAGIC = b"PK\x03\x04"
_RDAT = re.compile(r"\s*(RDAT_)?VERSION\s+0\.\d", re.IGNORECASE)
_TRACK = re.compile(r"track\s.*type=(bedgraph|wig)|\w+\s+chrom=", re.IGNORECASE)
_FOREIGN = {
    "FASTQ": re.compile(rb"@.*\r?\n[A-Za-z]+\r?\n\+"),
    "GenBank": re.compile(rb"LOCUS +\S+ +\d+ bp"),
    "Stockholm": re.compile(rb"# STOCKHOLM"),
}
_SEQUENCE = re.compile(r"\s*(\d+\s+(?=[A-Z]{4}))?[ACGUTN][ACGUTNXRYSWKMBDHV&\s-]*", re.IGNORECASE)


def detect_format(path: Readable) -> str:
    """Name the format. The file's extension only settles what its content leaves open."""
    source = as_source(path)
    if source.head.startswith(_ZIP_MAGIC):
        return "workbook"
    for name, start in _FOREIGN.items():
        if start.match(source.head):
            raise source.error(f"this is a {name} file; give the sequence as FASTA")
    lines = (text for _, text in source.lines() if not is_comment(text))
    head = [text.strip() for text in islice(lines, _HEAD_LINES)]
    if not head:
        raise source.error("the file is empty")
    suffix = Path(source.name.lower().removesuffix(".gz")).suffix
    headed = any(text.startswith(">") for text in head)
    if head[0].startswith("<"):
        return "rna-framework"
    if head[0].startswith("{") or any(text.startswith('{"') for text in head):
        return "json"
    if "(" in head[0] and dot_bracket.is_structure_line(head[0]):
        return "dot-bracket"
    commented = source.head.removeprefix(BOM_UTF8).lstrip().startswith(b";")
    if commented and not headed and not any(map(is_number, split_row(head[-1].removesuffix("1")))):
        return "seq"
    for text in () if headed else head[:6]:
        if named := _format_named_by(text):
            return named
    rows = [split_row(text[:200]) for text in head]
    if suffix == ".ct" or any(ct.is_ct_row(cells) and _has_neighbours(cells) for cells in rows):
        return "ct"
    if suffix == ".bpseq" or (suffix not in (".shape", ".csv", ".tsv") and _is_bpseq(source, rows)):
        return "bpseq"
    if headed:
        return _headed_format(source)
    if suffix == ".seq" and not all(map(_SEQUENCE.fullmatch, head)):
        return "seq"
    if any(len(text) > 3 and _SEQUENCE.fullmatch(text) for text in head[:3]) and not any(
        cells and is_number(cells[-1]) for cells in rows
    ):
        return _headed_format(source)
    for last in (splitter([text])(text) for text in head[-2:]):  # one may be damaged
        if tracks.is_bedgraph_row(last) and (
            suffix in (".bedgraph", ".bg")
            or not (is_number(last[0]) or any(len(c) > 3 and is_header(c) for c in rows))
        ):
            return "track"
    return "icshape" if any(map(row_per_rna.is_icshape_line, head[:4])) else "table"


def _format_named_by(text: str) -> str | None:
    if _RDAT.match(text):
        return "rdat"
    if SECTION_START.match(text):
        return "constraints"
    if DP_HEADER.match(text):
        return "dp"
    if tracks.WIG_DECLARATION.match(text) or _TRACK.match(text):
        return "track"
    return "ribonanza" if row_per_rna.RIBONANZA_HEADING in text.lower() else None


def _has_neighbours(cells: list[str]) -> bool:
    return int(cells[2]) + 1 == int(cells[0]) == int(cells[3]) - 1


def _is_bpseq(source: Source, head: list[list[str]]) -> bool:
    """ViennaRNA's three columns look the same until a value isn't a whole number."""
    if not bpseq.is_bpseq_row(head[-1]) or any(len(c) == 3 and is_header(c) for c in head):
        return False
    rows = (split_row(text) for _, text in source.lines())
    return all(bpseq.is_bpseq_row(cells) for cells in rows if cells and cells[0].isdecimal())


def _headed_format(source: Source) -> str:
    """Go by most of the first three records that have anything, since one may be damaged."""
    kinds = list(islice(_block_formats(source), 3))
    if kinds[1:] == ["dot-bracket"]:
        return "dot-bracket"
    return max(kinds, key=kinds.count, default="fasta")


def _block_formats(source: Source) -> Iterator[str]:
    """Look under each ">": at numbers, a structure, or letters alone."""
    kind, headed = None, False
    for _, text in source.lines():
        if text.lstrip().startswith(">"):
            if headed and kind:
                yield kind
            kind, headed = None, True
        elif text.startswith(("#", ";")):
            continue
        elif kind is None:
            cells = split_row(text[:200])[:4]
            kind = "multi-shape" if headed and cells and _starts_values(cells) else "fasta"
            if headed and len(text.strip()) > 1 and dot_bracket.is_structure_line(text):
                kind = "dot-bracket"
        elif kind == "fasta" and dot_bracket.is_structure_line(text):
            kind = "dot-bracket"
    if kind:
        yield kind


def _starts_values(cells: list[str]) -> bool:
    if len(cells) > 1 and is_header(cells):
        return True
    return (len(cells) > 1 or is_number(cells[0])) and (
        is_value(cells[0]) and all(is_value(cell) or len(cell) == 1 for cell in cells)
    )


def read_records(path: Readable, column: str | None = None) -> Iterator[Record]:
    """Yield the records of a sequence, reactivity or structure file of any format, as written."""
    source = as_source(path)
    if column is None and (rows := small_plain_rows(source)):
        return iter([Record(source.stem, source.name, 1, rows=rows, named=False)])
    kind = detect_format(source)
    if kind in STRUCTURE_READERS:
        return (_as_record(source, entry) for entry in STRUCTURE_READERS[kind](source))
    match kind:
        case "fasta":
            return fasta_records(source)
        case "seq":
            return seq_records(source)
        case "table":
            return table_records(source, column)
        case "multi-shape":
            return headed_shape_records(source, column)
        case "workbook":
            from rnastructure_markov.formats.workbook import workbook_records

            return workbook_records(source, column)
        case "constraints" | "dp":
            holds = "constraints" if kind == "constraints" else "pair probabilities"
            raise source.error(f"this file holds {holds}, not a sequence, profile or structure")
    if column is not None:
        raise source.error(f"--column applies to tables, and this file's format is {kind}")
    match kind:
        case "rna-framework":
            from rnastructure_markov.formats.rf_xml import rf_xml_records

            return rf_xml_records(source)
        case "rdat":
            from rnastructure_markov.formats.rdat import rdat_records

            return rdat_records(source)
        case "track":
            return tracks.track_records(source)
        case "icshape":
            return row_per_rna.icshape_records(source)
        case _:
            return row_per_rna.ribonanza_records(source)


def _as_record(source: Source, entry: Entry) -> Record:
    if isinstance(entry, Record):
        return entry
    record = Record(entry.name, source.name, None, entry.sequence, start=entry.start)
    record.structure, record.energy = entry.structure, entry.energy
    record.named = entry.name != source.stem
    return record


def read_structures(path: Readable) -> Iterator[NamedStructure]:
    """Yield the structures in a file of any format that holds them."""
    source = as_source(path)
    if reader := STRUCTURE_READERS.get(detect_format(source)):
        yield from intact(reader(source))
        return
    for record in read_records(source):
        if record.structure is None:
            raise record.fault or source.error(
                "the file holds no structure; CT, dot-bracket and BPSEQ files do"
            )
        yield NamedStructure(record.name, record.checked_sequence(), record.structure)
