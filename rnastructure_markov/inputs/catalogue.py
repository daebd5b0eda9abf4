"""Finding records by name in a file or a folder, without holding them all in memory."""

import os
import pickle
from collections.abc import Callable, Iterator
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import IO, Any, TypeVar

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.description import Holds
from rnastructure_markov.formats.output import safe_file_name
from rnastructure_markov.formats.records import Record
from rnastructure_markov.formats.registry import Choices, endings, format_of, read_records
from rnastructure_markov.formats.source import Readable, Source, as_source, without_compression
from rnastructure_markov.formats.table.cells import is_number, is_value
from rnastructure_markov.formats.table.columns import is_header
from rnastructure_markov.formats.table.reading import split_lines

Item = TypeVar("Item")

# File endings in a folder. Of several files for one RNA, the one whose ending comes first is read.
SEQUENCE_ENDINGS = endings(Holds.SEQUENCES, Holds.STRUCTURES)
PROFILE_ENDINGS = endings(Holds.REACTIVITIES)
_OWN_ENDINGS: dict[str | None, tuple[str, ...]] = {"dms": (".dms",), "dms4": (".dms4", ".dms")}
_ANY_TEXT = (".csv", ".tsv", ".out", ".dat", ".txt")
_COLOUR_FILES = ("_varna_colors.txt", "_ribosketch_colors.txt")  # ShapeMapper's, for drawing
_SHAPEMAPPER_ENDINGS = (".map", "_profile.txt")
_NAMES_SHOWN = 5
_ROWS_TO_JUDGE = 60


def is_folder(path: Readable) -> bool:
    """Whether the path is that of a folder."""
    return isinstance(path, str | os.PathLike) and os.fspath(path) != "-" and Path(path).is_dir()


def opened(path: Readable) -> Source | Path:
    """A Source can be read twice even if it is a pipe; a Path here is a folder."""
    return Path(str(path)) if is_folder(path) else as_source(path)


def files_by_stem(folder: Readable, endings: tuple[str, ...]) -> dict[str, list[str]]:
    """Return the names of each stem's files in a folder, in the order of `endings`."""
    assert isinstance(folder, str | os.PathLike)
    found: dict[str, list[tuple[int, str]]] = {}
    with os.scandir(folder) as entries:
        for entry in entries:
            plain = without_compression(entry.name)
            if plain.lower().endswith(endings) and plain[0] != "." and not entry.is_dir():
                rank = next(r for r, ending in enumerate(endings) if plain.lower().endswith(ending))
                stem = plain[: len(plain) - len(endings[rank])]
                found.setdefault(stem, []).append((rank, entry.name))
    return {stem: [name for _, name in sorted(files)] for stem, files in found.items()}


def profile_files(folder: Readable, reagent: str | None) -> dict[str, list[str]]:
    """Return the reactivity files of each stem, first the one that is read."""
    return files_by_stem(folder, _OWN_ENDINGS.get(reagent, ()) + PROFILE_ENDINGS)


def unknown_files(folder: Path) -> list[str]:
    """Return the names in a folder whose endings are those of no format."""
    names = (name for names in files_by_stem(folder, ("",)).values() for name in names)
    known = SEQUENCE_ENDINGS + PROFILE_ENDINGS
    return sorted(name for name in names if not without_compression(name).lower().endswith(known))


def drop_strays(folder: Path, files: dict[str, list[str]]) -> list[str]:
    """Remove notes, logs and sample sheets from `files_by_stem`, and return their names."""
    strays = [stem for stem, names in files.items() if _is_stray(folder / names[0])]
    return sorted(name for stem in strays for name in files.pop(stem))


def not_read(names: list[str]) -> tuple[str, ...]:
    """The note, if one is due, that only the first of an RNA's files was read."""
    if len(names) < 2:
        return ()
    return (f"of its files, {names[0]} was read, and not {listed(names[1:])}",)


def _is_stray(path: Path) -> bool:
    """A damaged profile is no stray: it has to fail where that is seen."""
    name = without_compression(path.name.lower())
    if name.endswith(_COLOUR_FILES):
        return True
    if not name.endswith(_ANY_TEXT) or name.endswith(PROFILE_ENDINGS[0]):
        return False
    try:
        source = Source(path)
        if format_of(source).name != "table":
            return False
        rows = [cells for _, cells in islice(split_lines(source.lines()), _ROWS_TO_JUDGE)]
    except InputError:
        return False
    return not any(_has_values(cells, above) for above, cells in pairwise([[], *rows]))


def _has_values(cells: list[str], above: list[str]) -> bool:
    plain = sum(len(cell) == 1 or is_value(cell) for cell in cells)
    headed = len(above) == len(cells) and is_header(above)
    return any(map(is_number, cells)) and (headed or 2 * plain > len(cells))


def listed(names: list[str]) -> str:
    """The first few names, for a message."""
    return ", ".join(names[:_NAMES_SHOWN]) + ", …" * (len(names) > _NAMES_SHOWN)


def identifier(name: str) -> str:
    """The first word of a name, by which most tools know a sequence."""
    return (name.split(None, 1) or [""])[0]


def same_name(one: str, other: str) -> bool:
    """Whether two names are equal, or one is the other's first word, in any letter case."""
    if one == other:
        return True
    one, other = one.casefold(), other.casefold()
    return one in (other, identifier(other)) or other == identifier(one)


def peek(records: Iterator[Item]) -> tuple[Item | None, Iterator[Item]]:
    """Return the only record (None if there are more), and all the records again."""
    head = list(islice(records, 2))
    return head[0] if len(head) == 1 else None, chain(head, records)


def select(
    items: Iterator[Item], wanted: str, record_of: Callable[[Any], Record] = lambda item: item
) -> Item:
    """Return the item whose record has this name, or else this number, counting from 1."""
    names: list[str] = []
    similar: list[Item] = []
    numbered = record = None
    for number, item in enumerate(items, 1):
        if (record := record_of(item)).name == wanted:
            return item
        if len(similar) < 2 and same_name(record.name, wanted):
            similar.append(item)
        numbered = item if str(number) == wanted else numbered
        names += [repr(record.name)] if number <= _NAMES_SHOWN else []
    if len(similar) == 1:
        return similar[0]
    if record and numbered is None and wanted.isdecimal():
        raise InputError(f"--record {wanted}: the records run from 1 to {number}", record.path)
    if numbered is None:
        raise InputError(
            f"--record {wanted} names no one record; give a number, or a name such as "
            f"{', '.join(names)}",
            record.path if record else None,
        )
    return numbered


class FileCatalogue:
    """The records of one file, handed out by name.

    It reads on until it meets the name, so files in the same order cost no memory. Records
    that it passes wait in a temporary file.
    """

    def __init__(self, records: Iterator[Record]) -> None:
        self.only, self._records = peek(records)
        self._waiting: dict[str, dict[str, int]] = {}  # first word -> name -> place in the file
        self._shelf: IO[bytes] | None = None
        self._used: set[int] = set()
        self._repeated: set[str] = set()
        self._latest: Record | None = None
        self._fault: InputError | None = None  # why the rest of the file can't be read

    def find(self, name: str) -> Record | None:
        """Return the record with this name, if there is one."""
        key = identifier(name).casefold()
        if name not in self._waiting.get(key, ()):
            for record in self._read_on():
                if record.name == name or (
                    key not in self._waiting
                    and (identifier(name) == record.name or identifier(record.name) == name)
                ):
                    self._latest = record
                    return record
                self._shelve(record)
        shelved = self._waiting.get(key, {})
        matches = [name] if name in shelved else [n for n in shelved if same_name(n, name)]
        if not matches and len(shelved) == 1 and _differ_in_description(name, *shelved):
            matches = list(shelved)
        if len(matches) > 1 or not self._repeated.isdisjoint(matches):
            raise InputError(f"more than one record matches {name!r}", self._load(key).path)
        if matches:
            self._used.add(shelved[matches[0]])
            return self._load(key, matches[0])
        return self._latest if self._latest and self._latest.name == name else None

    def _read_on(self) -> Iterator[Record]:
        """Past a fault of the whole file, no record may pass for one that is merely absent."""
        if self._fault:
            raise self._fault.with_traceback(None)
        try:
            for record in self._records:  # noqa: UP028  `yield from` would close the reader
                yield record
        except InputError as error:
            self._fault = error
            raise

    def remaining(self) -> Iterator[Record]:
        """Return the records that haven't been read yet."""
        return self._records

    def unused(self) -> list[str]:
        """Read to the end, and return the names that nobody asked for."""
        places = chain.from_iterable(names.items() for names in self._waiting.values())
        passed = [name for name, place in places if place not in self._used]
        return passed + [record.name for record in self._records]

    def close(self) -> None:
        """Remove the temporary file."""
        if self._shelf:
            self._shelf.close()

    def _shelve(self, record: Record) -> None:
        if self._shelf is None:
            import tempfile

            self._shelf = tempfile.TemporaryFile()  # noqa: SIM115
        names = self._waiting.setdefault(identifier(record.name).casefold(), {})
        if record.name in names:
            # Several structures of one RNA are no conflict; several profiles are.
            self._repeated.update([record.name] if record.rows else [])
            return
        names[record.name] = self._shelf.seek(0, os.SEEK_END)
        pickle.dump(record, self._shelf)

    def _load(self, key: str, name: str | None = None) -> Record:
        assert self._shelf is not None
        self._shelf.seek(self._waiting[key][name or next(iter(self._waiting[key]))])
        record: Record = pickle.load(self._shelf)  # written just above, by this process
        return record


def _differ_in_description(one: str, other: str) -> bool:
    """Whether both are an ID, a tab and a description. After a space may come more of the name."""
    return one.partition("\t")[0] == other.partition("\t")[0]


class FolderCatalogue:
    """A folder with a reactivity file for each RNA, named after it."""

    only = None

    def __init__(self, folder: Readable, choices: Choices, files: dict[str, list[str]]) -> None:
        """`files` are some or all of its `profile_files`."""
        self._folder, self._choices, self._files = Path(str(folder)), choices, files
        self._unused = dict.fromkeys(files)
        self._takers: dict[str, str] = {}
        # ShapeMapper writes SAMPLE_NAME.map. Such files have letters, so a false match shows.
        self._by_last_words: dict[str, list[str]] = {}
        for stem, names in files.items():
            if without_compression(names[0]).lower().endswith(_SHAPEMAPPER_ENDINGS):
                for cut in (k + 1 for k, letter in enumerate(stem) if letter == "_"):
                    self._by_last_words.setdefault(stem[cut:], []).append(stem)

    def stems_for(self, name: str) -> list[str]:
        """Return the stems of the files that are named after this RNA."""
        for stem in _stems(name):
            if stem in self._files:
                return [stem]
        return next(filter(None, map(self._by_last_words.get, _stems(name))), [])

    def find(self, name: str) -> Record | None:
        """Return the record in the file named after this RNA, if there is one."""
        if not (stems := self.stems_for(name)):
            return None
        if len(stems) > 1:
            files = listed(sorted(self._files[stem][0] for stem in stems))
            raise InputError(f"{files} all match {name!r}; keep one sample a folder", self._folder)
        self._unused.pop(stem := stems[0], None)
        path = self._folder / self._files[stem][0]
        only, records = peek(read_records(path, **self._choices))
        # "tRNA Phe" and "tRNA Asp" both lead to tRNA.shape, which can be of one of them only.
        if only and (first := self._takers.setdefault(stem, name)) != name and name != stem:
            raise InputError(
                f"both {first!r} and {name!r} match this file; give them distinct first words", path
            )
        found = only or select(records, name)
        found.notes += not_read(self._files[stem])
        return found

    def unused(self) -> list[str]:
        """Return the files that nobody asked for."""
        files = {stem: self._files[stem] for stem in sorted(self._unused)}
        drop_strays(self._folder, files)
        return [names[0] for names in files.values()]

    def close(self) -> None:
        """There is nothing to release."""


def _stems(name: str) -> Iterator[str]:
    yield name
    yield safe_file_name(name)
    yield identifier(name)
    yield safe_file_name(identifier(name))
