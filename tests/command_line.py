"""Run `rnamarkov` inside the test's process."""

import contextlib
import io
from typing import NamedTuple

from rnastructure_markov.cli.main import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def rnamarkov(*arguments):
    out, err = io.StringIO(), io.StringIO()
    status = 0
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
    return Outcome(status, out.getvalue(), err.getvalue())
