import json
import sys

import numpy as np
import pytest

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.folding.external import ExternalFold, ExternalFoldError, split_command
from rnastructure_markov.probing.models import resolve_model

# Stands in for Fold: records its arguments, with files replaced by their text, and pairs the ends.
MOCK = """
import json, os, sys
seen = [open(a).read() if os.path.isfile(a) else a for a in sys.argv[1:]]
json.dump(seen, open(sys.argv[0] + ".json", "w"))
rows = [f"{k} {x} {k - 1} {k + 1} {(6 - k) * (k % 4 == 1)} {k}" for k, x in enumerate("GAAAC", 1)]
open(sys.argv[2], "w").write("\\n".join(["5 ENERGY = -1.0 rna", *rows]))
"""
VALUES = np.array([0, 1.5, np.nan, 0.2, 0])


def run(tmp_path, model, script=MOCK, sequence="gaaac", **options):
    (tmp_path / "fold.py").write_text(script)
    program = ExternalFold([sys.executable, "-S", str(tmp_path / "fold.py")], **options)
    structure = program(sequence, VALUES, resolve_model(model))
    return structure.dot_bracket, json.loads((tmp_path / "fold.py.json").read_text())


def test_input_files_and_flags_reach_the_program_untouched(tmp_path):
    structure, seen = run(tmp_path, "deigan", flags=["-t", "a b; $HOME {x}"])
    assert structure == "(...)"
    assert seen[0] == ">rna\nGAAAC\n"
    shape = "1\t0\n2\t1.5\n3\t-999\n4\t0.2\n5\t0\n"
    assert seen[2:] == ["-mfe", "-sh", shape, "-t", "a b; $HOME {x}"]
    assert run(tmp_path, "none")[1][2:] == ["-mfe"]


def test_markov_models_pass_their_tables_and_settings(tmp_path):
    seen = run(tmp_path, "dropend")[1][3:]
    flags = dict(zip(seen[::2], seen[1::2], strict=True))
    assert flags["--mc-matrix-a"].startswith("-1.3889")
    assert flags["--mc-pu-matrix-b"].startswith("-1.7984")
    assert (flags["--mc-scale"], flags["--mc-variant"]) == ("0.05", "dropend")

    seen = run(tmp_path, "markov", markov_flags=["--t={threshold}", "{states}"])[1]
    assert seen[-2:] == ["--t=0.15", "1\t0\n2\t1\n3\t-999\n4\t1\n5\t0\n"]
    with pytest.raises(InputError, match="lambda"):
        run(tmp_path, "markov", markov_flags=["{lambda}"])


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("raise SystemExit('DATAPATH is not set')", "status 1. It said: DATAPATH is not set"),
        ("print('done')", "wrote no CT file. It said: done"),
        ("import sys; open(sys.argv[2], 'w').write('?')", "unreadable CT file"),
        (MOCK, "returned 5 nucleotides for 6"),
    ],
)
def test_failures_are_reported(tmp_path, script, message):
    with pytest.raises(ExternalFoldError, match=message):
        run(tmp_path, "deigan", script, "GAAACA")


def test_a_missing_program_is_refused_at_once(tmp_path):
    with pytest.raises(ExternalFoldError, match="not found"):
        ExternalFold([str(tmp_path / "Fold")])


def test_a_path_with_spaces_needs_no_quotes(tmp_path):
    (program := tmp_path / "my Fold").touch(0o755)
    assert split_command(str(program)) == [str(program)]
    assert split_command("Fold -t '310 '") == ["Fold", "-t", "310 "]
