"""Run the RNAstructure-compatible programs, inside the test's process or from their folder."""

import contextlib
import io
import os
import shlex
import subprocess
from pathlib import Path

from command_line import Outcome

from rnastructure_markov.compat.programs import run
from rnastructure_markov.formats.ct import read_ct

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


def call(line, installed_model="deigan"):
    name, *words = shlex.split(line)
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = run(name, words, installed_model)
    return Outcome(status, out.getvalue(), err.getvalue())


def succeed(line, installed_model="deigan"):
    outcome = call(line, installed_model)
    assert outcome.status == 0, outcome.err
    return outcome.out


def refusal(line):
    outcome = call(line)
    assert outcome.status == 1
    assert outcome.err.count("\n") == 1
    return outcome.err


def structures(path):
    return list(read_ct(path))


def shell(line, folder, stdin="", **variables):
    """Run a shell line with `folder` first on PATH."""
    environment = os.environ | variables | {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        line, shell=True, env=environment, input=stdin, capture_output=True, text=True
    )
    return Outcome(done.returncode, done.stdout, done.stderr)
