"""What a command says on standard error, and the status with which it exits."""

import io
import os
import signal
import sys
import threading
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
    except OSError as error:
        _discard_output()
        error.filename = "standard output"
        raise


def _unnamed_output(error: OSError) -> str | None:
    """Files that a user names report their own failures, which leaves two places."""
    from tempfile import gettempdir

    from rnastructure_markov.formats.output import NO_ROOM

    return f"standard output or {gettempdir()}" if error.errno in NO_ROOM else None


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """Let a job that is told to stop remove its unfinished files, as it does on Ctrl-C."""
    # Under nohup, SIGHUP is ignored and must stay so.
    caught = [
        number
        for number in (signal.SIGTERM, signal.SIGHUP)
        if signal.getsignal(number) is signal.SIG_DFL
        and threading.current_thread() is threading.main_thread()
    ]

    def stop(number: int, _frame: object) -> NoReturn:
        for each in caught:  # a second signal would cut the cleaning short
            signal.signal(each, signal.SIG_IGN)
        sys.exit(128 + number)

    try:
        for number in caught:
            signal.signal(number, stop)
        yield
    finally:
        for number in caught:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def plain_messages() -> Iterator[None]:
    """Print warnings as single lines, and end on an expected failure without a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # results are UTF-8 in any locale, as in files
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    with warnings.catch_warnings(), _unwinding_on_signals():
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
            place = error.filename or _unnamed_output(error)
            _refuse(f"{place}: {reason}" if place else reason)
        except MemoryError:
            _refuse("out of memory; for a long RNA, --max-distance needs far less")
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)
