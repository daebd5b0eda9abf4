"""ViennaRNA with its own defaults, as a function from an RNA to a structure."""

import numpy as np
from timing.contenders import vienna_compound

from rnastructure_markov.core.structure import Structure
from rnastructure_markov.datasets.records import ReferenceRna


def _values(rna: ReferenceRna) -> list[float]:
    # A negative value is a measurement, which it would take as missing.
    return np.nan_to_num(np.maximum(rna.reactivities, 0), nan=-999).tolist()


def vienna(rna: ReferenceRna, probing: bool = True) -> Structure:
    values = _values(rna) if probing else [-999.0] * len(rna.sequence)
    return Structure.from_dot_bracket(vienna_compound(rna.sequence, values).mfe()[0])
