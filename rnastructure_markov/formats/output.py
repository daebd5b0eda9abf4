"""Writing files without losing the ones that are there, under names that are safe."""

import codecs
import errno
import io
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO, Any, BinaryIO, Literal, TextIO, TypeAlias, overload

from xopen import xopen

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.protection import will_replace
from rnastructure_markov.formats.source import legible, without_compression

Destination: TypeAlias = str | os.PathLike[str] | None

# These stand for open descriptors, even when one leads to an ordinary file.
_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")
_UNSAFE = re.compile(r"[^A-Za-z0-9._+-]+")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_LONGEST_NAME = 120
_BUFFER = 1 << 16
_FILE_NAME_BYTES = "rnamarkov.file_name_bytes"
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@overload
def atomic_write(
    path: Destination, binary: Literal[False] = False
) -> AbstractContextManager[TextIO]: ...
@overload
def atomic_write(path: Destination, binary: Literal[True]) -> AbstractContextManager[BinaryIO]: ...
@contextmanager
def atomic_write(path: Destination, binary: bool = False) -> Iterator[Any]:
    """Yield a handle whose content replaces `path` only if the block ends without an error.

    "-" and None mean standard output. Devices and pipes are written directly, and a symbolic
    link keeps pointing at its file. A file whose name ends in .gz, .bz2, .xz or .zst is compressed.
    """
    if path is None or os.fspath(path) == "-":
        yield sys.stdout.buffer if binary else sys.stdout
        with naming_output("standard output"):
            sys.stdout.flush()
        return
    with naming_output(path):
        existing = Path(path).stat() if Path(path).exists() else None
    will_replace(path)
    if os.fspath(path).startswith(_DESCRIPTORS) or (
        existing and not stat.S_ISREG(existing.st_mode)
    ):
        with open_output(Path(path), "a", binary, path) as handle:
            yield handle
        return

    check_writable(path)
    target = Path(os.path.realpath(path))
    draft = draft_for(target)
    try:
        with open_output(draft, "x", binary, path) as handle:
            if existing:
                draft.chmod(stat.S_IMODE(existing.st_mode))
            plain_name = without_compression(name := os.fspath(path))
            if compression := name[len(plain_name) + 1 :].lower():
                raw = getattr(handle, "buffer", handle)
                packed = xopen(raw, "wb", threads=0, format=compression)
                with packed if binary else _as_text(packed) as plain:
                    yield plain
            else:
                yield handle
        with naming_output(path):
            draft.replace(target)
    finally:
        if draft.exists():
            draft.unlink()


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse a write-protected file, which renaming would replace regardless."""
    if Path(path).exists() and not os.access(path, os.W_OK):
        raise InputError("can't be written: Permission denied", path)


def draft_for(target: Path) -> Path:
    """Return a hidden, unused name beside a file."""
    return target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}.tmp")


def open_output(file: Path, mode: str, binary: bool, shown_as: str | os.PathLike[str]) -> IO[Any]:
    """Open a file whose every failure, a full disk too, is reported under the name `shown_as`."""
    handle = io.BufferedWriter(_NamedFile(file, mode, shown_as), _BUFFER)
    return handle if binary else _as_text(handle)


class _NamedFile(io.FileIO):
    def __init__(self, file: Path, mode: str, shown_as: str | os.PathLike[str]) -> None:
        self._shown_as = shown_as
        with naming_output(shown_as):
            super().__init__(file, mode)

    def write(self, data: Any) -> int:
        with naming_output(self._shown_as):
            return super().write(data)

    def close(self) -> None:
        with naming_output(self._shown_as):  # network file systems report a quota only now
            super().close()


def _as_text(file: IO[bytes]) -> TextIO:
    return io.TextIOWrapper(file, "utf-8", _FILE_NAME_BYTES, newline="")


def _encode_file_name_bytes(error: UnicodeError) -> tuple[bytes, int]:
    """Text may quote a file's name that isn't UTF-8."""
    assert isinstance(error, UnicodeEncodeError)
    return legible(error.object[error.start : error.end]).encode(errors="replace"), error.end


codecs.register_error(_FILE_NAME_BYTES, _encode_file_name_bytes)


@contextmanager
def naming_output(path: str | os.PathLike[str]) -> Iterator[None]:
    """Turn a failure to write into a message that names the file."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"can't be written: {error.strerror}", path) from None


def safe_file_name(name: str) -> str:
    """Turn a record's name into a file stem that stays in its folder, on any system."""
    stem = re.sub(r"\.{2,}", "_", _UNSAFE.sub("_", name))[:_LONGEST_NAME].strip("._+-")
    return f"_{stem}" if _WINDOWS_DEVICE.match(stem) else stem or "record"


class FileNamer:
    """Gives each name, in turn, a safe file stem that differs from all earlier ones.

    Letter case doesn't count as a difference, since it doesn't on macOS or Windows.
    """

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self._copies = dict.fromkeys((stem.lower() for stem in reserved), 1)

    def __call__(self, name: str) -> str:
        stem = candidate = safe_file_name(name)
        while candidate.lower() in self._copies:
            self._copies[stem.lower()] += 1
            candidate = f"{stem}_{self._copies[stem.lower()]}"
        self._copies[candidate.lower()] = 1
        return candidate


def safe_file_names(names: Iterable[str]) -> list[str]:
    """Return a safe and distinct file stem for each name, in order."""
    return list(map(FileNamer(), names))
