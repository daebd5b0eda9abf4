"""`rnamarkov convert`: one file format into another."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated, TextIO, TypeVar

import typer

from rnastructure_markov.cli.input_options import Inputs, Reading
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.formats.description import Holds
from rnastructure_markov.formats.dp import read_dp, write_dp
from rnastructure_markov.formats.output import FileNamer, atomic_write
from rnastructure_markov.formats.output_folder import OutputFolder
from rnastructure_markov.formats.records import NamedStructure, structures_in
from rnastructure_markov.formats.registry import (
    STRUCTURE_WRITERS,
    read_records,
    usual_ending,
    writers,
)
from rnastructure_markov.formats.source import Source
from rnastructure_markov.formats.tracks import write_bp
from rnastructure_markov.inputs.catalogue import select
from rnastructure_markov.inputs.loading import load_profiles

Entry = TypeVar("Entry", Profile, NamedStructure)

SEQUENCE_WRITERS, PROFILE_WRITERS = writers(Holds.SEQUENCES), writers(Holds.REACTIVITIES)
FORMATS = (*SEQUENCE_WRITERS, *PROFILE_WRITERS, *STRUCTURE_WRITERS, "dp", "bp")
_WITH_LETTERS = ("map", "tsv", "csv")


def command(
    inputs: Inputs,
    output: Annotated[
        str | None,
        typer.Option(
            "-o", "--output", metavar="FILE", help="Write here; FOLDER/ gets a file a record."
        ),
    ] = None,
    to: Annotated[
        str | None,
        typer.Option(
            "--format",
            "--to",
            metavar="FORMAT",
            help=f"One of {', '.join(FORMATS)}. [default: by the output's extension]",
        ),
    ] = None,
) -> None:
    """Turn a file of sequences, reactivities, structures or probabilities into another format."""
    kind = usual_ending(to or output or "")
    if kind not in FORMATS:
        raise InputError(f"name the output's format with --format: {', '.join(FORMATS)}")
    reading, options = inputs.reading, inputs.reading.options()
    if kind in SEQUENCE_WRITERS:
        _refuse_options(kind, reading, "record", "region", "column", "position_column", "sheet")
        options["sequence_only"] = True
        _write(output, kind, SEQUENCE_WRITERS[kind], load_profiles(inputs.input, **options))
    elif kind in PROFILE_WRITERS:
        options.update({"keep_unit_scale": True, "need_sequence": kind in _WITH_LETTERS})
        profiles = map(_with_data, load_profiles(inputs.input, reading.shape, **options))
        _write(output, kind, PROFILE_WRITERS[kind], profiles)
    elif kind in STRUCTURE_WRITERS:
        _refuse_options(kind, reading, "record")
        _write(output, kind, STRUCTURE_WRITERS[kind], _structures(inputs.input, reading))
    else:
        _refuse_options(kind, reading, "record")
        source = Source(inputs.input)
        plot = read_dp(source)
        with atomic_write(output) as handle:
            if kind == "dp":
                write_dp(handle, plot.length, plot.i, plot.j, plot.probabilities)
            else:  # a dot plot names no sequence
                write_bp(handle, reading.record or source.stem, plot.i, plot.j, plot.probabilities)


def _refuse_options(kind: str, reading: Reading, *allowed: str) -> None:
    for option, default in vars(Reading()).items():
        if option not in (*allowed, "input_format") and getattr(reading, option) != default:
            raise InputError(f"--{option.replace('_', '-')} doesn't apply when writing {kind}")


def _with_data(profile: Profile) -> Profile:
    if profile.reactivities is None:
        raise InputError(f"{profile.name!r} has no reactivities to write; give them with --shape")
    return profile


def _structures(path: str, reading: Reading) -> Iterator[NamedStructure]:
    records = read_records(path, format=reading.input_format)
    return structures_in(records if reading.record is None else [select(records, reading.record)])


def _write(
    output: str | None,
    kind: str,
    writer: Callable[[TextIO, Iterable[Entry]], None],
    entries: Iterable[Entry],
) -> None:
    if output is None or output == "-" or not (output.endswith("/") or Path(output).is_dir()):
        with atomic_write(output) as handle:
            writer(handle, entries)
        return
    stem_for = FileNamer()
    with OutputFolder(output, "convert").claim() as folder:
        for entry in entries:
            with folder.write(f"{stem_for(entry.name)}.{kind}") as handle:
                writer(handle, [entry])
