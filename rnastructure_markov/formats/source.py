"""A file to read: plain or compressed, on disk or from a pipe."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, TypeAlias

from xopen import xopen

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.protection import will_read

Line: TypeAlias = tuple[int, str]  # its number, from 1, and its text

_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")
_UNDECODED = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}
_STANDARD_INPUT = 0
_CHUNK = 1 << 16
_EMPTY = " \t\f\v\xa0,;"
_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zst)$", re.IGNORECASE)


class Source:
    """A path, or "-" for standard input, that can be read more than once."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        piped = os.fspath(path) == "-"
        self.name = shown(os.fspath(path))
        self._file = path if isinstance(path, Path) else Path(path)
        plain_name = legible(without_compression(self._file.name))
        self.ending = os.path.splitext(plain_name)[1].lower()  # noqa: PTH122
        self.stem = "stdin" if piped else plain_name.rpartition(".")[0] or plain_name
        will_read(_STANDARD_INPUT if piped else path)
        with self._naming():
            if piped:
                self._spool(sys.stdin.buffer)
            elif not self._file.is_file():
                with self._file.open("rb") as pipe:
                    self._spool(pipe)

    def _spool(self, pipe: IO[bytes]) -> None:
        """Copy a pipe to a temporary file, which lasts as long as this object."""
        import shutil
        import tempfile

        self._copy = tempfile.NamedTemporaryFile(prefix="rnamarkov-")  # noqa: SIM115
        try:
            shutil.copyfileobj(pipe, self._copy)
            self._copy.flush()
        except OSError as error:
            with suppress(OSError):
                self._copy.close()
            raise self.error(
                f"can't be copied to {tempfile.gettempdir()}: {error.strerror}"
            ) from None
        self._file = Path(self._copy.name)

    @contextmanager
    def _naming(self) -> Iterator[None]:
        try:
            yield
        except (InputError, MemoryError):
            raise
        except Exception as error:  # each decompressor has an error type of its own
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"can't be read: {cause}", self.name) from None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Yield the bytes, decompressed if need be."""
        # A descriptor has no name, so xopen goes by the content: browsers unzip and keep the .gz.
        with (
            self._naming(),
            os.fdopen(os.open(self._file, os.O_RDONLY), "rb") as file,
            xopen(file, "rb", threads=0) as plain,
        ):
            yield plain

    @cached_property
    def head(self) -> bytes:
        """The first bytes, which for most files are all of them."""
        with self.open() as file:
            return file.read(_CHUNK)

    @property
    def is_small(self) -> bool:
        """Whether the text comes in one chunk."""
        return len(self.head) < _CHUNK

    def chunks(self) -> Iterator[str]:
        """Yield the text in pieces of whole lines, with \\n for every kind of line end."""
        with (
            io.BytesIO(self.head) if self.is_small else self.open() as file,
            io.TextIOWrapper(file, "utf-8-sig", "replace") as text,
        ):
            while chunk := text.read(_CHUNK) + text.readline():
                if "\0" in chunk:
                    raise self.error("this is binary or UTF-16; save it as plain text (UTF-8)")
                yield chunk

    def lines(self, keep_blank: bool = False) -> Iterator[Line]:
        """Yield the numbered lines without their line ends."""
        number = 1
        for chunk in self.chunks():
            yield from numbered_lines(chunk, number, keep_blank)
            number += chunk.count("\n")

    def error(self, message: object, line: int | None = None) -> InputError:
        """Return an error that names this file."""
        return InputError(str(message), self.name, line)


Readable: TypeAlias = str | os.PathLike[str] | Source


def without_compression(name: str) -> str:
    """Return a file's name without an ending such as .gz."""
    return _COMPRESSED.sub("", name)


def legible(name: str) -> str:
    """Return a file's name as text. Any bytes of it that aren't UTF-8 are taken as Latin-1."""
    return name if name.isascii() else name.translate(_UNDECODED)


def as_source(path: Readable) -> Source:
    """Return `path` as a Source, which it may be already."""
    return path if isinstance(path, Source) else Source(path)


def shown(path: Readable) -> str:
    """Return a file's name for a message."""
    if isinstance(path, Source):
        return path.name
    return "standard input" if path == "-" else os.fspath(path)


def numbered_lines(text: str, first: int, keep_blank: bool = False) -> list[Line]:
    """Split text into lines, leaving out those with nothing but spaces and empty cells."""
    lines = enumerate(text.removesuffix("\n").split("\n"), first)
    return [line for line in lines if keep_blank or line[1].strip(_EMPTY)]


def is_comment(text: str) -> bool:
    """Whether a line starts with #, other than in a spreadsheet's #N/A, #REF! and the like."""
    return text.startswith("#") and not _SPREADSHEET_ERROR.match(text)


def excerpt(text: str) -> str:
    """Quote the start of some text, for a message."""
    return repr(text if len(text) <= 40 else text[:40] + "…")
