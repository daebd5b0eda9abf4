"""Known structures without probing, from tables such as Rfam's and the PDB's."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from rnastructure_markov.core.structure import Structure
from rnastructure_markov.datasets.records import ReferenceRna
from rnastructure_markov.folding.nesting import nested_by_pairs

_SHORTEST, _LONGEST = 25, 350
_FEWEST_PAIRS = 0.1  # for each nucleotide


class KnownStructure(NamedTuple):
    name: str
    family: str
    sequence: str
    dot_bracket: str
    evidence: str  # Rfam's "3d", "published" or "predicted", or else the table's name

    def as_reference(self) -> ReferenceRna:
        structure, length = Structure.from_dot_bracket(self.dot_bracket), len(self.sequence)
        nested = nested_by_pairs(structure)
        missing = np.full(length, np.nan)
        return ReferenceRna(self.name, self.family, self.sequence, missing, structure, nested)


def load_structures(folder: str | os.PathLike[str]) -> Iterator[KnownStructure]:
    """Read each NAME.tsv.gz, without the homologs of probed RNAs, so that those stay unseen."""
    for path in sorted(Path(folder).glob("*.tsv.gz")):
        source = path.name.partition(".")[0]
        for row in pd.read_csv(path, sep="\t", dtype=str, na_filter=False).to_dict("records"):
            sequence, marks = row["sequence"], row["structure"]
            fits = _SHORTEST <= len(sequence) <= _LONGEST
            if fits and not row["probed_family"] and marks.count("(") >= _FEWEST_PAIRS * len(marks):
                evidence = row["note"].partition(";")[0] if source == "rfam_seed" else source
                yield KnownStructure(row["name"], row["family"], sequence, marks, evidence)
