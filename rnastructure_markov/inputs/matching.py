"""Finding, for each RNA of the input, the records that hold its reactivities."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rnastructure_markov.core.errors import InputError, NoDataError, TooLargeError, warn
from rnastructure_markov.formats.records import Record
from rnastructure_markov.formats.registry import Choices, read_records
from rnastructure_markov.formats.source import Readable, legible, shown, without_compression
from rnastructure_markov.formats.tracks import MOST_POSITIONS
from rnastructure_markov.inputs import catalogue
from rnastructure_markov.inputs.catalogue import FileCatalogue, FolderCatalogue, peek, select
from rnastructure_markov.inputs.options import Reading

Catalogue = FileCatalogue | FolderCatalogue


class Match(NamedTuple):
    """An RNA, and a record of reactivities for each replicate. A failed match is its `fault`."""

    record: Record
    data: list[Record]


def matches(input: Readable, shape: Readable | None, reading: Reading) -> Iterator[Match]:
    """Yield each RNA of the input. A fault of a whole file raises."""
    data_files = [*([] if shape is None else [shape]), *reading.replicates]
    if [input, *data_files].count("-") > 1:
        raise InputError("only one file can come from standard input")
    for_input, for_data = reading.choices(apart=shape is not None)
    uses_own_data = shape is None and not reading.sequence_only
    input = catalogue.opened(input)
    only, rnas = peek(_input_rnas(input, for_input, uses_own_data, reading.reagent))
    if only and not reading.region:
        check_length(only.record.name, len(only.record.sequence or ""), reading.longest)
    with ExitStack() as stack:
        catalogues = [
            stack.enter_context(closing(_open(path, for_data, reading.reagent)))
            for path in data_files
        ]
        if reading.record is not None:
            if only and shape is not None and catalogues[0].only is None:
                catalogues[0] = _narrowed(catalogues[0], shape, str(reading.record))
            else:
                if not catalogue.is_folder(input):  # each structure of one RNA has its own number
                    rnas = _file_records(input, for_input, uses_own_data)
                only = select(rnas, str(reading.record), lambda rna: rna.record)
                rnas = iter([only])
        for record, data in rnas:
            try:
                if not reading.need_sequence:
                    fill_in_sequence(record)
                for opened, path in zip(catalogues, data_files, strict=True):
                    data.append(_find(record, opened, path, alone=only is not None))
            except InputError as error:
                record.fault = error
            yield Match(record, data)
        for opened, path in zip(catalogues, data_files, strict=True):
            if only is None and (unused := opened.unused()):
                warn(
                    f"{shown(path)}: {len(unused)} of its profiles match no sequence, "
                    f"such as {unused[0]!r}, or repeat a name that was already matched"
                )


def check_length(name: str, length: int, longest: int | None) -> None:
    if longest is not None and length > longest:
        raise TooLargeError(
            f"this takes up to {longest:,} nt, and {name!r} has {length:,}; "
            "choose a --region, or use rnamarkov genome"
        )


def _open(path: Readable, choices: Choices, reagent: str | None) -> Catalogue:
    if catalogue.is_folder(path):
        if not (files := catalogue.profile_files(path, reagent)):
            raise InputError("this folder has no reactivity files", shown(path))
        return FolderCatalogue(path, choices, files)
    return FileCatalogue(read_records(path, **choices))


def _narrowed(opened: Catalogue, path: Readable, wanted: str) -> Catalogue:
    """With one sequence and many profiles, --record chooses among the profiles."""
    if isinstance(opened, FolderCatalogue):
        chosen = opened.find(wanted)
        if chosen is None:
            raise InputError(f"--record {wanted} names no file here", shown(path))
    else:
        chosen = select(opened.remaining(), wanted)
    return FileCatalogue(iter([replace(chosen, named=False)]))


def _file_records(file: Readable, choices: Choices, with_data: bool) -> Iterator[Match]:
    for record in read_records(file, **choices):
        yield Match(record, [record] if with_data and record.rows else [])


def _input_rnas(
    input: Readable, choices: Choices, with_data: bool = False, reagent: str | None = None
) -> Iterator[Match]:
    """Yield each RNA once, though a structure file may hold many structures of it."""
    if catalogue.is_folder(input):
        yield from _folder_rnas(Path(str(input)), choices, with_data, reagent)
        return
    previous = None
    for record, data in _file_records(input, choices, with_data):
        same = (record.name, record.sequence) if record.structure and not record.rows else None
        if same is None or same != previous:
            yield Match(record, data)
        previous = same


def _folder_rnas(
    folder: Path, choices: Choices, with_data: bool, reagent: str | None
) -> Iterator[Match]:
    """Yield the RNAs of a folder in order of name.

    NAME.fa takes its data from NAME.shape, or else each record from the file named after it.
    """
    sequences = {
        stem: folder / names[0]
        for stem, names in catalogue.files_by_stem(folder, catalogue.SEQUENCE_ENDINGS).items()
    }
    profiles = catalogue.profile_files(folder, reagent)
    if strays := catalogue.drop_strays(folder, profiles):
        warn(f"{folder}: passed over, as holding no RNA: {catalogue.listed(strays)}")
    if not sequences and not profiles:
        raise InputError("this folder has no sequence or reactivity files", folder)
    unknown: dict[str, list[str]] = {}
    for name in catalogue.unknown_files(folder):
        unknown.setdefault(Path(without_compression(name)).stem, []).append(name)
    if names := [name for names in unknown.values() for name in names]:
        warn(f"{folder}: not read, since their endings are unknown: {catalogue.listed(names)}")
    unpaired = {stem: profiles[stem] for stem in profiles.keys() - sequences}
    loose = FolderCatalogue(folder, choices, unpaired)
    claimed: set[str] = set()
    for stem in sequences.keys() - profiles.keys() if unpaired else ():
        with suppress(InputError):  # told below, in its turn
            claimed.update(*(loose.stems_for(r.name) for r in read_records(sequences[stem])))

    def rnas_of(stem: str) -> Iterator[Match]:
        if stem not in sequences:
            for rna in _input_rnas(folder / profiles[stem][0], choices, with_data):
                rna.record.name = rna.record.name if rna.record.named else legible(stem)
                yield rna
        elif not (with_data and profiles):
            yield from _input_rnas(sequences[stem], {}, with_data)
        elif stem in profiles:
            with closing(_open(path := folder / profiles[stem][0], choices, None)) as opened:
                yield from _paired(sequences[stem], opened, path)
        else:
            yield from _paired(sequences[stem], loose, folder)

    for stem in sorted(sequences.keys() | (profiles.keys() - claimed)):
        try:
            for rna in rnas_of(stem):
                if rna.data:
                    rna.record.notes += catalogue.not_read(profiles.get(stem, []))
                elif with_data and stem in unknown:
                    advice = "if it holds the reactivities, end its name in .shape"
                    rna.record.notes += (f"its file {unknown[stem][0]} was not read; {advice}",)
                yield rna
        except InputError as error:
            yield Match(Record(stem, str(folder), fault=error), [])


def _paired(sequences: Path, opened: Catalogue, path: Path) -> Iterator[Match]:
    only, rnas = peek(_input_rnas(sequences, {}))
    alone = bool(only) and isinstance(opened, FileCatalogue)
    for record, data in rnas:
        try:
            data.append(_find(record, opened, path, alone))
        except InputError as error:
            record.fault = error
        yield Match(record, data)


def _find(record: Record, opened: Catalogue, path: Readable, alone: bool) -> Record:
    """Find a sequence's reactivities. One sequence and one profile go together by any names."""
    if record.fault and not alone:
        opened.find(record.name)  # so that its profile doesn't count as left over
    record.checked_sequence()
    found = opened.only if alone and opened.only else opened.find(record.name)
    if found is None:
        advice = "choose one with --record" if alone else "records are matched by name, one to one"
        raise NoDataError(f"there is no profile for {record.name!r}; {advice}", shown(path))
    if alone and not opened.only and isinstance(opened, FileCatalogue):
        # As in RDAT, "x #1" and "x #2" both match x, unless a record has just that name.
        rivals = [name for name in opened.unused() if catalogue.same_name(name, record.name)]
        if found.name in rivals or (rivals and found.name != record.name):
            raise InputError(
                f"more than one record matches {record.name!r}; choose one with --record NUMBER",
                found.path,
            )
    if found.fault:
        raise found.fault
    if found.rows is None:
        raise InputError("this file holds no reactivities", found.path)
    return found


def fill_in_sequence(record: Record) -> None:
    """Give a record of values alone a sequence of N that reaches its last position."""
    if record.sequence is None and (rows := record.rows) is not None:
        length = len(rows.values) if rows.positions is None else int(rows.positions.max(initial=1))
        if length > MOST_POSITIONS:
            raise TooLargeError(f"positions go past {MOST_POSITIONS:,}", record.path)
        record.sequence = "N" * length
