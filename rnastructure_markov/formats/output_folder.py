"""Filling a folder without losing anything that is in it.

A command replaces or deletes only what an earlier run of it wrote, and nobody has changed since.
It knows those files from its record in the folder, .rnamarkov-COMMAND.json:

    {"format": 1, "files": {"NAME": ["SHA-256"]}}
"""

import fcntl
import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, BinaryIO, Literal, Self, TextIO, TypeAlias, overload

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.output import (
    atomic_write,
    check_writable,
    draft_for,
    naming_output,
    open_output,
)
from rnastructure_markov.formats.protection import was_read, will_replace

RECORD_FORMAT = 1

Writers: TypeAlias = Mapping[str, Callable[[TextIO], object]]  # by the name of the file
# A file has two checksums while it is being replaced, so that a kill then disowns nothing.
_Record: TypeAlias = dict[str, list[str]]


class OutputFolder:
    """`claim` the names before the work, and `write` inside a `with` block after it.

    The files appear together at the end of the block, in order; a failure leaves none of them.

    Args:
        path: The folder, which need not exist.
        command: Whose files they are.
        unrecorded: For a folder from a release that kept no record: names the command's files.
        sweep: Delete the files of earlier runs that this one doesn't write again.
        drafts: Where unfinished files wait, if not beside their places.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        command: str,
        *,
        unrecorded: Callable[[], Iterable[str]] = tuple,
        sweep: bool = False,
        drafts: Path | None = None,
    ) -> None:
        self.path = Path(path)
        self._command, self._unrecorded, self._sweep = command, unrecorded, sweep
        self._record_file = self.path / f".rnamarkov-{command.replace(' ', '-')}.json"
        self._drafts_folder = drafts
        self._drafts: dict[str, Path] = {}
        self._new_folders: list[Path] = []

    def claim(self, names: Iterable[str] = ()) -> Self:
        """Refuse now what couldn't or mustn't be written. This changes nothing."""
        self._check(list(names), self._record())
        return self

    @overload
    def write(self, name: str, binary: Literal[False] = False) -> TextIO: ...
    @overload
    def write(self, name: str, binary: Literal[True]) -> BinaryIO: ...
    def write(self, name: str, binary: bool = False) -> IO[Any]:
        """Open a file, whose name may start with a subfolder."""
        target = self.path / name
        missing = [folder for folder in target.parents if not os.path.lexists(folder)]
        self._new_folders += reversed(missing)
        with naming_output(target.parent):
            target.parent.mkdir(parents=True, exist_ok=True)
        draft = self._drafts[name] = draft_for((self._drafts_folder or target.parent) / target.name)
        return open_output(draft, "x", binary, target)

    def write_each(self, writers: Writers) -> None:
        """Write a text file with each writer."""
        for name, writer in writers.items():
            with self.write(name) as handle:
                writer(handle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if failure is None and self._drafts:
                with self._locked():
                    self._publish()
        finally:
            for draft in self._drafts.values():
                draft.unlink(missing_ok=True)
            for folder in reversed(self._new_folders):
                with suppress(OSError):  # it has files
                    folder.rmdir()
            self._drafts, self._new_folders = {}, []

    def _publish(self) -> None:
        record = self._record()
        self._check(list(self._drafts), record)  # again, since the work may have taken hours
        written = {name: [_checksum(draft)] for name, draft in self._drafts.items()}
        self._save(record | {name: record.get(name, []) + new for name, new in written.items()})
        for name, draft in self._drafts.items():
            with naming_output(target := self.path / name):
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                draft.replace(target)
        if self._sweep:
            for name in record.keys() - written.keys():
                if self._is_own(name, record) and not was_read(self.path / name):
                    (self.path / name).unlink()
                    del record[name]
        self._save(record | written)

    def _check(self, names: list[str], record: _Record) -> None:
        for folder in {self.path, *((self.path / name).parent for name in names)}:
            _check_can_hold_files(folder)
        present = [name for name in names if os.path.lexists(self.path / name)]
        for name in present:
            will_replace(self.path / name)
        if foreign := [name for name in present if not self._is_own(name, record)]:
            reason = (
                f"this file has changed since {self._command} wrote it"
                if foreign[0] in record
                else f"no known {self._command} run wrote this file"
            )
            more = f" ({len(foreign) - 1} more in the way)" * (len(foreign) > 1)
            raise InputError(
                f"{reason}{more}. Nothing was replaced; move it, or choose another folder",
                self.path / foreign[0],
            )
        for name in present:
            check_writable(self.path / name)

    def _is_own(self, name: str, record: _Record) -> bool:
        path = self.path / name
        return name in record and _is_plain_file(path) and _checksum(path) in record[name]

    def _record(self) -> _Record:
        if not os.path.lexists(self._record_file):
            paths = {name: self.path / name for name in self._unrecorded()}
            return {name: [_checksum(path)] for name, path in paths.items() if _is_plain_file(path)}
        try:
            fields = json.loads(self._record_file.read_bytes())
            if fields["format"] == RECORD_FORMAT and _is_plain_file(self._record_file):
                return {
                    name: list(checksums)
                    for name, checksums in fields["files"].items()
                    if not (Path(name).is_absolute() or ".." in Path(name).parts)
                }
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            pass
        raise InputError(
            "this record of the folder's files is damaged, or from a later version; "
            "choose another folder",
            self._record_file,
        )

    def _save(self, record: _Record) -> None:
        with atomic_write(self._record_file) as handle:
            json.dump({"format": RECORD_FORMAT, "files": record}, handle, indent=1, sort_keys=True)
            handle.flush()
            os.fsync(handle.fileno())

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Jobs that share a folder take turns, so that the record keeps the files of each."""
        descriptor = os.open(self.path, os.O_RDONLY)
        try:
            with suppress(OSError):  # some cluster file systems have no locks
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)


def _check_can_hold_files(folder: Path) -> None:
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not existing.is_dir():
        raise InputError("can't be written as a folder: this is a file", existing)
    if not os.access(existing, os.W_OK | os.X_OK):
        raise InputError("can't be written as a folder: Permission denied", folder)


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
