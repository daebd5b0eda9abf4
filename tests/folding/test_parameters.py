"""The shipped parameters against their script, and against RNAstructure's own tables."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from rnastructure_markov.folding import parameters

TYPES = ["CG", "GC", "GU", "UG", "AU", "UA"]


def test_the_script_writes_the_shipped_file(tmp_path):
    script = Path(__file__).parents[2] / "scripts/generate_parameters.py"
    subprocess.run([sys.executable, script, tmp_path / "out"], check=True)
    shipped = Path(parameters.__file__).with_name("turner2004.txt")
    assert (tmp_path / "out").read_text() == shipped.read_text()


@pytest.mark.parametrize(("suffix", "axis"), [("dg", 0), ("dh", 1)])
@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("tstackh", "hairpin_mismatch"),
        ("tstacki", "internal_mismatch"),
        ("tstacki1n", "internal_1xn_mismatch"),
        ("tstacki23", "internal_2x3_mismatch"),
        ("tstack", "terminal_mismatch"),
        ("tstackm", "terminal_mismatch"),
    ],
)
def test_mismatch_tables(shared, theirs, ours, suffix, axis):
    text = (shared / f"rnastructure/data_tables/rna.{theirs}.{suffix}").read_text()
    text = re.sub(r"(?m)^#.*", "", text)
    blocks = re.findall(
        r"([ACGU])X\s+([ACGU])Y\s+A\s+C\s+G\s+U((?:\s+[ACGU](?:\s+\S+){4}){4})", text
    )
    tables = {a + b: np.reshape(rows.split(), (4, 5))[:, 1:] for a, b, rows in blocks}
    expected = np.array([tables[pair] for pair in TYPES], dtype=float)
    np.testing.assert_allclose(parameters._tenths()[ours][axis] / 10, expected, atol=1e-9)
