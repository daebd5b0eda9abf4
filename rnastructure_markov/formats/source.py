"""A file to read: plain or gzipped, on disk or from a pipe."""

import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, TypeAlias, cast

from rnastructure_markov.core.errors import InputError

Line: TypeAlias = tuple[int, str]  # its number, from 1, and its text

_GZIP_MAGIC = b"\x1f\x8b"


class Source:
    """A path, or "-" for standard input, that can be read more than once."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        piped = os.fspath(path) == "-"
        self.name = "standard input" if piped else os.fspath(path)
        self._file = Path(path)
        plain_name = self._file.name.removesuffix(".gz")
        self.stem = "stdin" if piped else Path(plain_name).stem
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
        shutil.copyfileobj(pipe, self._copy)
        self._copy.flush()
        self._file = Path(self._copy.name)

    @contextmanager
    def _naming(self) -> Iterator[None]:
        try:
            yield
        except (OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"can't be read: {cause}", self.name) from None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Yield the bytes, unzipped if they are gzipped."""
        with self._naming(), ExitStack() as stack:
            file = stack.enter_context(self._file.open("rb"))
            if file.peek(2).startswith(_GZIP_MAGIC):
                import gzip

                yield cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=file)))
            else:
                yield file

    def lines(self, keep_blank: bool = False) -> Iterator[Line]:
        """Yield the numbered lines without their line ends."""
        with self.open() as file, io.TextIOWrapper(file, "utf-8-sig", "replace") as text:
            for number, line in enumerate(text, 1):
                if "\0" in line:
                    raise InputError(
                        "this is binary or UTF-16; save it as plain text (UTF-8)", self.name
                    )
                if keep_blank or line.strip(" \t\n,;") or line[0] == ";":
                    yield number, line.rstrip("\n")

    def error(self, message: object, line: int | None = None) -> InputError:
        """Return an error that names this file."""
        return InputError(str(message), self.name, line)


Readable: TypeAlias = str | os.PathLike[str] | Source


def as_source(path: Readable) -> Source:
    """Return `path` as a Source, which it may be already."""
    return path if isinstance(path, Source) else Source(path)


def excerpt(text: str) -> str:
    """Quote the start of some text, for a message."""
    return repr(text if len(text) <= 40 else text[:40] + "…")
