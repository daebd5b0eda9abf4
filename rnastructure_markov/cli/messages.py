"""What a command says on standard error, and the status with which it exits."""

import io
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from rnastructure_markov.core.errors import InputWarning, RnaMarkovError

BAD_INPUT = 2
INTERRUPTED = 130
CLOSED_PIPE = 1


def note(message: str) -> None:
    """Tell the user something that is no part of the result."""
    print(message, file=sys.stderr)


def _refuse(message: str) -> NoReturn:
    note(f"error: {message}")
    sys.exit(BAD_INPUT)


def _show_warning(message: Warning | str, *_details: object, **_more: object) -> None:
    note(f"warning: {message}")


def _discard_output() -> None:
    """Keep the interpreter's last flush from failing again on what is still buffered."""
    if sys.__stdout__ and sys.stdout is sys.__stdout__:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.__stdout__.fileno())


def _flush_output() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        _discard_output()
        raise


@contextmanager
def plain_messages() -> Iterator[None]:
    """Print warnings as single lines, and end on an expected failure without a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # results are UTF-8 in any locale, as in files
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    with warnings.catch_warnings():
        warnings.simplefilter("default", InputWarning)
        warnings.showwarning = _show_warning
        try:
            try:
                yield
            finally:
                _flush_output()
        except RnaMarkovError as error:
            _refuse(str(error))
        except BrokenPipeError:
            sys.exit(CLOSED_PIPE)
        except OSError as error:
            reason = error.strerror or str(error)
            _refuse(f"{error.filename}: {reason}" if error.filename else reason)
        except MemoryError:
            _refuse("out of memory; for a long RNA, --max-distance needs far less")
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)
