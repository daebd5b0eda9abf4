"""The one way in for commands: files to matched, normalised, checked profiles."""

import os
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypedDict, Unpack

import numpy as np

from rnastructure_markov.core.errors import InputError, InputWarning, TooLargeError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.formats.detect import read_records
from rnastructure_markov.formats.records import Record, Rows
from rnastructure_markov.formats.source import Readable, Source, as_source
from rnastructure_markov.formats.tracks import MOST_POSITIONS
from rnastructure_markov.pipelines import catalogue
from rnastructure_markov.pipelines.catalogue import FileCatalogue, FolderCatalogue, peek, select
from rnastructure_markov.pipelines.preparation import (
    NoDataError,
    NotFoldableError,
    Placed,
    cut_region,
    parse_region,
    place,
    settle_reagent,
    settle_scale,
)
from rnastructure_markov.probing.normalisation import METHODS, average_replicates

Catalogue = FileCatalogue | FolderCatalogue

_WARNINGS_OF_A_KIND = 3


class ReadOptions(TypedDict, total=False):
    """The keyword options of `load_profiles`."""

    replicates: Sequence[Readable]  # more reactivity files, normalised and then averaged in
    record: str | None  # one record, by name or by number from 1
    column: str | None  # the column of a table, by heading or by number from 1
    offset: int  # added to the positions in reactivity files
    region: str | None  # "START-END", counting from 1, both ends included
    normalise: str  # "auto", "none", "box-plot", "2-8" or "winsorise"
    reagent: str | None  # "shape" or "dms"; None tells them apart by the data
    keep_unit_scale: bool  # leave winsorised values from 0 to 1, for writing them out
    sequence_only: bool  # leave out the reactivities that `input` holds
    need_sequence: bool  # if False, a file of values alone gets a sequence of N


@dataclass(frozen=True)
class Unloaded:
    """A record that gave no profile."""

    name: str
    error: InputError

    @property
    def skipped(self) -> bool:
        """Whether it merely has no usable data, as against being faulty."""
        return isinstance(self.error, NoDataError)


def load_profiles(
    input: Readable, shape: Readable | None = None, **options: Unpack[ReadOptions]
) -> Iterator[Profile]:
    """Yield a profile for each RNA of `input`, ready for folding; raise at the first bad one.

    `input` is a sequence or structure file, a file with both sequences and reactivities, a folder
    of these, or "-". `shape` is a reactivity file, or a folder of them named after the RNAs.
    Whatever is done to the data is told in an InputWarning, and kept in `Profile.notes`.
    """
    passed_over, loaded = None, False
    for result in try_profiles(input, shape, **options):
        if isinstance(result, Profile):
            loaded = True
            yield result
        elif isinstance(result.error, NotFoldableError):
            if passed_over:
                _warn(f"left out: {passed_over}")
            passed_over = result.error
        else:
            raise result.error
    if passed_over and not loaded:
        raise passed_over
    if passed_over:
        _warn(f"left out: {passed_over}")


def load_profile(
    input: Readable, shape: Readable | None = None, **options: Unpack[ReadOptions]
) -> Profile:
    """Return the one profile of `input`; if it has more, `record` must choose."""
    profiles = load_profiles(input, shape, **options)
    first, second = next(profiles), next(profiles, None)
    if second is not None:
        raise InputError(
            f"there is more than one record ({first.name!r}, {second.name!r}, …); "
            "choose one with --record NAME or --record NUMBER",
            _shown(input),
        )
    return first


def try_profiles(
    input: Readable, shape: Readable | None = None, **options: Unpack[ReadOptions]
) -> Iterator[Profile | Unloaded]:
    """As `load_profiles`, but yield an Unloaded for a bad record and go on.

    A fault of a whole file, or of an option, still raises.
    """
    _check_options(input, shape, options)
    column, wanted = options.get("column"), options.get("record")
    data_files = [*([] if shape is None else [shape]), *options.get("replicates", ())]
    uses_own_data = shape is None and not options.get("sequence_only")
    with ExitStack() as stack:
        catalogues = [open_catalogue(path, column) for path in data_files]
        for opened in catalogues:
            stack.callback(opened.close)
        only, records = peek(_input_records(input, column if shape is None else None))
        if wanted is not None:
            if only and catalogues and catalogues[0].only is None and shape is not None:
                catalogues[0] = _narrowed(catalogues[0], shape, wanted)
            else:
                only = select(records, wanted)
                records = iter([only])
        reporter = _Reporter()
        for record in records:
            try:
                if not options.get("need_sequence", True):
                    fill_in_sequence(record)
                found = [
                    _match(record, opened, path, alone=only is not None)
                    for opened, path in zip(catalogues, data_files, strict=True)
                ]
                own = [record] if uses_own_data and record.rows is not None else []
                profile = _prepare(record, own + found, options)
            except InputError as error:
                yield Unloaded(record.name, error)
            else:
                reporter.tell(profile)
                yield profile
        reporter.finish()
        for opened, path in zip(catalogues, data_files, strict=True):
            if only is None and (unused := opened.unused()):
                _warn(
                    f"{_shown(path)}: {len(unused)} of its profiles match no sequence, "
                    f"such as {unused[0]!r}"
                )


def _check_options(input: Readable, shape: Readable | None, options: ReadOptions) -> None:
    if unknown := options.keys() - ReadOptions.__optional_keys__:
        raise TypeError(f"unknown option: {', '.join(sorted(unknown))}")
    if options.get("normalise", "auto") not in ("auto", "none", *METHODS):
        raise InputError(f"--normalise must be auto, none, {', '.join(METHODS)}")
    if options.get("reagent") not in (None, "shape", "dms"):
        raise InputError("--reagent must be shape or dms")
    if [input, shape, *options.get("replicates", ())].count("-") > 1:
        raise InputError("only one file can come from standard input")
    if region := options.get("region"):
        parse_region(region)


def _shown(path: Readable) -> str:
    if isinstance(path, Source):
        return path.name
    return "standard input" if path == "-" else os.fspath(path)


def open_catalogue(path: Readable, column: str | None) -> Catalogue:
    """Open a reactivity file or folder for finding records by name."""
    if catalogue.is_folder(path):
        return FolderCatalogue(path, column)
    return FileCatalogue(read_records(path, column))


def _narrowed(opened: Catalogue, path: Readable, wanted: str) -> Catalogue:
    """With one sequence and many profiles, --record chooses among the profiles."""
    if isinstance(opened, FolderCatalogue):
        chosen = opened.find(wanted)
        if chosen is None:
            raise InputError(f"--record {wanted} names no file here", _shown(path))
    else:
        chosen = select(opened.remaining(), wanted)
    return FileCatalogue(iter([replace(chosen, named=False)]))


def _input_records(input: Readable, column: str | None) -> Iterator[Record]:
    """Yield each RNA once, though a structure file may hold many structures of it."""
    if catalogue.is_folder(input):
        yield from _folder_records(Path(str(input)), column)
        return
    previous = None
    for record in read_records(as_source(input), column):
        same = (record.name, record.sequence) if record.structure and not record.rows else None
        if same is None or same != previous:
            yield record
        previous = same


def _folder_records(folder: Path, column: str | None) -> Iterator[Record]:
    """Yield the RNAs of a folder in order of name; NAME.fa takes its data from NAME.shape."""
    sequences = catalogue.files_by_stem(folder, catalogue.SEQUENCE_ENDINGS)
    profiles = catalogue.files_by_stem(folder, catalogue.PROFILE_ENDINGS)
    if not sequences and not profiles:
        raise InputError("this folder has no sequence or reactivity files", folder)
    for stem in sorted(sequences.keys() | profiles.keys()):
        try:
            if stem in sequences and stem in profiles:
                yield from _paired(folder / sequences[stem], folder / profiles[stem], column)
            elif stem in sequences:
                yield from _input_records(folder / sequences[stem], None)
            else:
                for record in read_records(folder / profiles[stem], column):
                    yield record if record.named else replace(record, name=stem)
        except InputError as error:
            yield Record(stem, str(folder), fault=error)


def _paired(sequences: Path, profiles: Path, column: str | None) -> Iterator[Record]:
    only, records = peek(_input_records(sequences, None))
    with closing(FileCatalogue(read_records(profiles, column))) as opened:
        for record in records:
            try:
                record.rows = _rows_for(record, _match(record, opened, profiles, only is not None))
            except InputError as error:
                record.fault = error
            yield record


def _match(record: Record, opened: Catalogue, path: Readable, alone: bool) -> Record:
    """Find a sequence's reactivities. One sequence and one profile go together by any names."""
    if record.fault and not alone:
        opened.find(record.name)  # so that its profile doesn't count as left over
    record.checked_sequence()
    found = opened.only if alone and opened.only else opened.find(record.name)
    if found is None:
        advice = "choose one with --record" if alone else "records are matched by name"
        raise NoDataError(f"there is no profile for {record.name!r}; {advice}", _shown(path))
    if (
        alone
        and not opened.only
        and isinstance(opened, FileCatalogue)
        and found.name in opened.unused()
    ):
        raise InputError(
            f"more than one record is named {found.name!r}; choose one with --record NUMBER",
            found.path,
        )
    if found.fault:
        raise found.fault
    if found.rows is None:
        raise InputError("this file holds no reactivities", found.path)
    return found


def _prepare(record: Record, data: list[Record], options: ReadOptions) -> Profile:
    sequence = record.checked_sequence()
    parts = [_settled(record, source, options) for source in data]
    notes = [note for part in parts for note in part.notes]
    values, errors = (parts[0].values, parts[0].errors) if parts else (None, None)
    if len(parts) > 1:
        if len({part.reagent for part in parts}) > 1:
            raise InputError(f"the replicates of {record.name!r} mix SHAPE and DMS", record.path)
        values, errors = average_replicates([p.values for p in parts], [p.errors for p in parts])
        notes.append(f"{len(parts)} replicates were averaged")
    elif not parts and not record.rows and (options.get("offset") or options.get("column")):
        raise InputError("--offset and --column need reactivities; give them with --shape")
    profile = Profile(
        record.name,
        sequence,
        values,
        errors,
        reagent=parts[0].reagent if parts else options.get("reagent") or "shape",
        notes=tuple(dict.fromkeys(notes)),
        start=record.start,
        structure=record.structure,
        case_matters=record.case_matters,
    )
    region = options.get("region")
    return cut_region(profile, region) if region else profile


def _settled(record: Record, data: Record, options: ReadOptions) -> Placed:
    placed = place_on(record, data, options.get("offset", 0))
    try:
        settle_reagent(placed, options.get("reagent"))
        settle_scale(
            placed, options.get("normalise", "auto"), options.get("keep_unit_scale", False)
        )
    except InputError as error:
        raise type(error)(f"{data.name!r}: {error}", data.path) from None
    return placed


def fill_in_sequence(record: Record) -> None:
    """Give a record of values alone a sequence of N that reaches its last position."""
    if record.sequence is None and (rows := record.rows) is not None:
        length = len(rows.values) if rows.positions is None else int(rows.positions.max(initial=1))
        if length > MOST_POSITIONS:
            raise TooLargeError(f"positions go past {MOST_POSITIONS:,}", record.path)
        record.sequence = "N" * length


def _rows_for(record: Record, data: Record) -> Rows:
    """Return the rows, with letters to check if their file has a sequence of its own."""
    rows = data.rows
    assert rows is not None
    if data is record or not data.sequence or rows.letters:
        return rows
    own = place(rows, data.checked_sequence(), data.start)
    return replace(
        rows,
        values=own.values,
        standard_errors=own.errors,
        positions=np.arange(len(own.values)) + data.start,
        letters=data.sequence,
        lines=rows.lines[:1],
    )


def place_on(record: Record, data: Record, offset: int = 0) -> Placed:
    """Lay one record's reactivities on another's sequence, checking all that can be checked."""
    rows = _rows_for(record, data)
    placed = place(rows, record.checked_sequence(), record.start, offset)
    differ = record.named and data.named and not catalogue.same_name(record.name, data.name)
    if differ and not rows.letters:
        placed.notes.append(f"the profile has another name, {data.name!r}")
    return placed


def _warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=3)


class _Reporter:
    """Warns of the first few notes of each kind, and counts the rest."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, str] = {}

    def tell(self, profile: Profile) -> None:
        for note in profile.notes:
            kind = " ".join(note.split(None, 3)[:3])
            self._counts[kind] += 1
            self._examples[kind] = re.sub(r" \(.*|;.*", "", note)
            if self._counts[kind] <= _WARNINGS_OF_A_KIND:
                _warn(f"{profile.name}: {note}")

    def finish(self) -> None:
        for kind, count in self._counts.items():
            if count > _WARNINGS_OF_A_KIND:
                _warn(f"likewise {count - _WARNINGS_OF_A_KIND} more: {self._examples[kind]}")
