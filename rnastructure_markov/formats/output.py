"""Writing files without losing the ones that are there, under names that are safe."""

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
from rnastructure_markov.formats.source import without_compression

Destination: TypeAlias = str | os.PathLike[str] | None

# These stand for open descriptors, even when one leads to an ordinary file.
_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")
_UNSAFE = re.compile(r"[^A-Za-z0-9._+-]+")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_LONGEST_NAME = 120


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
        sys.stdout.flush()
        return
    with _naming(path):
        existing = Path(path).stat() if Path(path).exists() else None
    if os.fspath(path).startswith(_DESCRIPTORS) or (
        existing and not stat.S_ISREG(existing.st_mode)
    ):
        with _open(Path(path), "a", binary, path) as handle:
            yield handle
        return

    target = Path(os.path.realpath(path))
    if existing and not os.access(target, os.W_OK):
        raise InputError("can't be written: Permission denied", path)
    draft = target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}.tmp")
    try:
        with _open(draft, "x", binary, path) as handle:
            if existing:
                draft.chmod(stat.S_IMODE(existing.st_mode))
            plain_name = without_compression(name := os.fspath(path))
            if compression := name[len(plain_name) + 1 :].lower():
                raw, mode = getattr(handle, "buffer", handle), "wb" if binary else "wt"
                with xopen(raw, mode, threads=0, format=compression, newline="") as packed:  # type: ignore[call-overload]
                    yield packed
            else:
                yield handle
            with _naming(path):
                handle.close()
                draft.replace(target)
    finally:
        if draft.exists():
            draft.unlink()


def refuse_same_file(output: str | os.PathLike[str], inputs: Iterable[Destination]) -> None:
    """Raise if an output is one of the input files."""
    # os.path, because an input may be a long dot-bracket string, at which pathlib raises.
    if os.path.isfile(output) and any(  # noqa: PTH113
        path and os.path.isfile(path) and Path(output).samefile(path)  # noqa: PTH113
        for path in inputs
    ):
        raise InputError("the output would replace this input; choose another name", output)


def _open(file: Path, mode: str, binary: bool, shown_as: str | os.PathLike[str]) -> IO[Any]:
    with _naming(shown_as):
        return file.open(mode + "b") if binary else file.open(mode, encoding="utf-8", newline="")


@contextmanager
def _naming(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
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
