"""ViennaRNA and SQUARNA, each with its own defaults, as functions from an RNA to a structure."""

import io
import tempfile
from pathlib import Path

import numpy as np
from timing.contenders import vienna_compound

from rnastructure_markov.core.structure import Structure
from rnastructure_markov.datasets.records import ReferenceRna


def _values(rna: ReferenceRna) -> list[float]:
    # A negative value is a measurement, which these tools would take as missing.
    return np.nan_to_num(np.maximum(rna.reactivities, 0), nan=-999).tolist()


def vienna(rna: ReferenceRna, probing: bool = True) -> Structure:
    values = _values(rna) if probing else [-999.0] * len(rna.sequence)
    return Structure.from_dot_bracket(vienna_compound(rna.sequence, values).mfe()[0])


def squarna(rna: ReferenceRna, config: str | None = None) -> Structure:
    """The structure that it ranks first. It works in a child process."""
    from SQUARNA import Predict

    output = io.StringIO()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input.fas")
        path.write_text(f">rna\n{rna.sequence}\n{' '.join(map(str, _values(rna)))}\n")
        Predict(inputfile=str(path), configfile=config, threads=1, byseq=True, write_to=output)
    rows = (line.split("\t") for line in output.getvalue().splitlines())
    return Structure.from_dot_bracket(next(row[0] for row in rows if row[1:2] == ["#1"]))
