import contextlib
import os
import pty
import re
import signal
import subprocess
import sys
from pathlib import Path

import example
import pytest
from command_line import rnamarkov
from transcriptome import write_transcriptome

from rnastructure_markov import __version__
from rnastructure_markov.cli.main import COMMANDS

PROGRAM = [sys.executable, "-m", "rnastructure_markov"]


def test_version():
    assert rnamarkov("--version") == (0, f"rnamarkov {__version__}\n", "")


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_is_listed_and_has_help(command):
    assert f"  {command} " in rnamarkov("--help").out
    status, out, _ = rnamarkov(command, "-h")
    assert status == 0 and out.startswith(f"Usage: rnamarkov {command}")


def test_a_mistyped_command_gets_a_suggestion():
    status, _, err = rnamarkov("fould")
    assert status == 2 and "'fold'" in err


def test_fold_imports_no_heavy_library_and_no_other_command():
    command = [sys.executable, "-v", *PROGRAM[1:], "fold", *example.ARGUMENTS]
    trace = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "import 'numpy'" in trace
    heavy = ("scipy", "pandas", "matplotlib", "sklearn", "rich", "pydantic", "dask", "jinja2")
    for module in (*heavy, "rnastructure_markov.cli.batch"):
        assert f"import '{module}'" not in trace


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    command = [*PROGRAM, "fold", *example.ARGUMENTS]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux")
def test_a_full_disk_is_one_message():
    with Path("/dev/full").open("w") as full:
        command = [*PROGRAM, "fold", *example.ARGUMENTS]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert re.fullmatch(r"error: standard output.*: No space left on device\n", done.stderr)


@pytest.mark.parametrize("lengths", [[9000], [2400, 9000, 9000]], ids=["one", "many"])
def test_long_work_shows_a_bar_and_ctrl_c_leaves_the_output_as_it_was(tmp_path, lengths):
    fasta, _ = write_transcriptome(tmp_path, lengths)
    output = tmp_path / "out.dbn"
    output.write_text("earlier")
    screen, terminal = pty.openpty()
    code = "from rnastructure_markov.cli import main, progress as p; p.QUIET_SECONDS=0; main.main()"
    command = [sys.executable, "-c", code, "fold", fasta, "-o", output, "--threads", "1"]
    environment = os.environ | {"TERM": "xterm", "PYTHONIOENCODING": "utf-8"}
    with subprocess.Popen(command, stderr=terminal, env=environment) as process:
        os.close(terminal)
        shown = b""
        while "━".encode() not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        with contextlib.suppress(OSError):  # how Linux says that the terminal closed
            while more := os.read(screen, 4096):
                shown += more
        assert process.wait(60) == 130
    assert b"Traceback" not in shown
    assert shown.rindex(b"\x1b[?25h") > shown.rindex(b"\x1b[?25l"), "the cursor stays hidden"
    os.close(screen)
    assert output.read_text() == "earlier"
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("command", ["fold", "analyze", "batch"])
def test_help_shows_examples_of_real_options(command):
    text, _, options = rnamarkov(command, "--help").out.partition("Options:")
    examples = [line.split() for line in text.partition("Examples:")[2].splitlines()]
    examples = [words for words in examples if words[:2] == ["rnamarkov", command]]
    assert len(examples) >= 3
    assert all(word in options for words in examples for word in words if word.startswith("-"))
