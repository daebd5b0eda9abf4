"""The table of formats, and reading a file of any of them."""

import os
from collections.abc import Iterator
from pkgutil import resolve_name
from typing import TypedDict, Unpack

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.description import NOT_IN_FOLDERS, Format, Holds, Sample, Writer
from rnastructure_markov.formats.records import NamedStructure, Record, structures_in
from rnastructure_markov.formats.source import Readable, as_source, without_compression

# A file has the first format whose test it passes, so the more particular tests come first.
FORMATS: list[Format] = [
    resolve_name(f"{__package__}.{entry}")
    for entry in (
        "shape:SHAPE",
        "foreign:FOREIGN",
        "workbook:WORKBOOK",
        "databases:GENBANK",
        "databases:EMBL",
        "databases:STOCKHOLM",
        "databases:CLUSTAL",
        "rf_xml:RNA_FRAMEWORK",
        "dreem:DREEM",
        "json_lines:JSON_LINES",
        "rdat:RDAT",
        "constraints:CONSTRAINTS",
        "dp:DOT_PLOT",
        "tracks:WIG",
        "ribonanza:RIBONANZA",
        "bprna:BPRNA",
        "seismic:SEISMIC",
        "dancemapper:DANCEMAPPER",
        "bpp2seq:BPP2SEQ",
        "rna_table:RNA_TABLE",
        "probed_fasta:PROBED_FASTA",
        "shapewarp:SHAPEWARP",
        "structurefold:STRUCTUREFOLD",
        "ct:CT",
        "bpseq:BPSEQ",
        "seq:SEQ",
        "dot_bracket:DOT_BRACKET",
        "shape:MULTI_SHAPE",
        "fasta:FASTA",
        "tracks:BEDGRAPH",
        "bed:BED",
        "icshape:ICSHAPE",
        "shape:MAP",
        "shape:SHAPEMAPPER_PROFILE",
        "plain_table:CSV",
        "plain_table:TSV",
        "plain_table:TABLE",
    )
]


class Choices(TypedDict, total=False):
    """What a user may say of how a file is read. None leaves it to the file."""

    format: str | None
    column: str | None
    position_column: str | None
    sheet: str | None


def endings(*holding: Holds) -> tuple[str, ...]:
    """The endings by which a folder's files are known to hold these, the preferred first."""
    formats = [f for f in FORMATS if f.holds in holding and f.preference != NOT_IN_FOLDERS]
    return tuple(e for f in sorted(formats, key=lambda f: f.preference) for e in f.endings)


def writers(*holding: Holds) -> dict[str, Writer]:
    """The writers of the formats that hold these, by their usual ending without its dot."""
    return {f.endings[0][1:]: f.write for f in FORMATS if f.write and f.holds in holding}


STRUCTURE_WRITERS = writers(Holds.STRUCTURES)


def usual_ending(name: str | os.PathLike[str]) -> str:
    """The usual ending, without its dot, of the format that a name or a file's ending asks for."""
    last = without_compression(os.fspath(name)).lower().rpartition(".")[2]
    named = (f for f in FORMATS if f.write and (last == f.name or f".{last}" in f.endings))
    return next((format.endings[0][1:] for format in named), last)


def format_named(name: str) -> Format:
    """The format that `--input-format` names, by its name or by one of its endings."""
    key = name.lower().lstrip(".")
    for format in FORMATS:
        if key == format.name or f".{key}" in format.endings:
            return format
    known = ", ".join(sorted(format.name for format in FORMATS if format.read))
    raise InputError(f"unknown input format {name!r}; choose {known}")


def format_of(path: Readable, named: str | None = None) -> Format:
    """The format that is named, or else the one that the file's content shows."""
    if named:
        return format_named(named)
    sample = Sample(as_source(path))
    return next(format for format in FORMATS if format.test and format.test(sample))


def read_records(path: Readable, **choices: Unpack[Choices]) -> Iterator[Record]:
    """Yield the records of a sequence, reactivity or structure file of any format, as written."""
    source = as_source(path)
    format = format_of(source, choices.pop("format", None))
    if format.read is None:
        raise source.error(format.refusal)
    given = {option: choice for option, choice in choices.items() if choice is not None}
    for option in given.keys() - set(format.choices):
        raise source.error(
            f"--{option.replace('_', '-')} doesn't apply to this file ({format.name})"
        )
    return format.read(source, **given)


def read_structures(path: Readable, format: str | None = None) -> Iterator[NamedStructure]:
    """Yield the structures in a file of any format that holds them."""
    return structures_in(read_records(path, format=format))
