"""The one way in for commands: files to matched, normalised, checked profiles."""

import os
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from rnastructure_markov.core.errors import InputError, InputWarning, TooLargeError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.formats.detect import read_records
from rnastructure_markov.formats.records import Record
from rnastructure_markov.formats.source import Readable, Source, as_source
from rnastructure_markov.formats.tracks import MOST_POSITIONS
from rnastructure_markov.inputs import catalogue
from rnastructure_markov.inputs.catalogue import FileCatalogue, FolderCatalogue, peek, select
from rnastructure_markov.inputs.drafts import STEPS, Draft, rows_for
from rnastructure_markov.inputs.drafts import ReadOptions as ReadOptions
from rnastructure_markov.inputs.in_step import blocks, in_step
from rnastructure_markov.inputs.preparation import (
    NoDataError,
    NotFoldableError,
    parse_region,
)
from rnastructure_markov.quality.scale import METHODS

Catalogue = FileCatalogue | FolderCatalogue

_WARNINGS_OF_A_KIND = 3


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
    column, wanted = (
        None if choice is None else str(choice)
        for choice in (options.get("column"), options.get("record"))
    )
    data_files = [*([] if shape is None else [shape]), *options.get("replicates", ())]
    uses_own_data = shape is None and not options.get("sequence_only")
    with ExitStack() as stack:
        catalogues = [open_catalogue(path, column) for path in data_files]
        for opened in catalogues:
            stack.callback(opened.close)
        only, records = peek(
            _input_records(input, column if shape is None else None, uses_own_data)
        )
        if wanted is not None:
            if only and catalogues and catalogues[0].only is None and shape is not None:
                catalogues[0] = _narrowed(catalogues[0], shape, wanted)
            else:
                only = select(records, wanted)
                records = iter([only])
        reporter = _Reporter()

        def match(draft: Draft) -> None:
            record = draft.record
            if not options.get("need_sequence", True):
                fill_in_sequence(record)
            draft.data = [record] if uses_own_data and record.rows is not None else []
            for opened, path in zip(catalogues, data_files, strict=True):
                draft.data.append(_match(record, opened, path, alone=only is not None))

        for block in blocks(records, _size):
            drafts = [Draft(record, options) for record in block]
            for draft, error in zip(drafts, in_step(drafts, (match, *STEPS)), strict=True):
                if error is None:
                    reporter.tell(draft.profile)
                    yield draft.profile
                else:
                    yield Unloaded(draft.record.name, error)
        reporter.finish()
        for opened, path in zip(catalogues, data_files, strict=True):
            if only is None and (unused := opened.unused()):
                _warn(
                    f"{_shown(path)}: {len(unused)} of its profiles match no sequence, "
                    f"such as {unused[0]!r}, or repeat a name that was already matched"
                )


def _size(record: Record) -> int:
    return len(record.rows.values if record.rows else record.sequence or "")


def _check_options(input: Readable, shape: Readable | None, options: ReadOptions) -> None:
    if unknown := options.keys() - ReadOptions.__optional_keys__:
        raise TypeError(f"unknown option: {', '.join(sorted(unknown))}")
    if options.get("normalise", "auto") not in ("auto", "none", *METHODS):
        raise InputError(f"--normalise must be auto, none, {', '.join(METHODS)}")
    if options.get("reagent") not in (None, "shape", "dms"):
        raise InputError("--reagent must be shape or dms")
    if isinstance(options.get("replicates"), str | os.PathLike):
        raise InputError("replicates must be a list of files, even if there is one")
    if [input, shape, *options.get("replicates", ())].count("-") > 1:
        raise InputError("only one file can come from standard input")
    if region := options.get("region"):
        parse_region(str(region))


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


def _input_records(
    input: Readable, column: str | None, with_data: bool = False
) -> Iterator[Record]:
    """Yield each RNA once, though a structure file may hold many structures of it."""
    if catalogue.is_folder(input):
        yield from _folder_records(Path(str(input)), column, with_data)
        return
    previous = None
    for record in read_records(as_source(input), column):
        same = (record.name, record.sequence) if record.structure and not record.rows else None
        if same is None or same != previous:
            yield record
        previous = same


def _folder_records(folder: Path, column: str | None, with_data: bool) -> Iterator[Record]:
    """Yield the RNAs of a folder in order of name.

    NAME.fa takes its data from NAME.shape, or else each record from the file named after it.
    """
    sequences = catalogue.files_by_stem(folder, catalogue.SEQUENCE_ENDINGS)
    profiles = catalogue.files_by_stem(folder, catalogue.PROFILE_ENDINGS)
    if strays := catalogue.drop_strays(folder, profiles):
        _warn(f"{folder}: passed over, as holding no RNA: {catalogue.listed(strays)}")
    if not sequences and not profiles:
        raise InputError("this folder has no sequence or reactivity files", folder)
    unpaired = {stem: profiles[stem] for stem in profiles.keys() - sequences}
    loose = FolderCatalogue(folder, column, unpaired)
    claimed: set[str | None] = set()
    for stem in sequences.keys() - profiles.keys() if unpaired else ():
        with suppress(InputError):  # told below, in its turn
            claimed.update(loose.stem_for(r.name) for r in read_records(folder / sequences[stem]))
    for stem in sorted(sequences.keys() | (profiles.keys() - claimed)):
        try:
            if stem not in sequences:
                for record in read_records(folder / profiles[stem], column):
                    yield record if record.named else replace(record, name=stem)
            elif not (with_data and profiles):
                yield from _input_records(folder / sequences[stem], None)
            elif stem in profiles:
                path = folder / profiles[stem]
                with closing(FileCatalogue(read_records(path, column))) as opened:
                    yield from _paired(folder / sequences[stem], opened, path)
            else:
                yield from _paired(folder / sequences[stem], loose, folder)
        except InputError as error:
            yield Record(stem, str(folder), fault=error)


def _paired(sequences: Path, opened: Catalogue, path: Path) -> Iterator[Record]:
    only, records = peek(_input_records(sequences, None))
    alone = only is not None and isinstance(opened, FileCatalogue)
    for record in records:
        try:
            record.rows = rows_for(record, _match(record, opened, path, alone))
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
        advice = "choose one with --record" if alone else "records are matched by name, one to one"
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


def fill_in_sequence(record: Record) -> None:
    """Give a record of values alone a sequence of N that reaches its last position."""
    if record.sequence is None and (rows := record.rows) is not None:
        length = len(rows.values) if rows.positions is None else int(rows.positions.max(initial=1))
        if length > MOST_POSITIONS:
            raise TooLargeError(f"positions go past {MOST_POSITIONS:,}", record.path)
        record.sequence = "N" * length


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
