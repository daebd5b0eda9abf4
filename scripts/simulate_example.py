"""Write examples/: E. coli 5S rRNA, its accepted structure, and a simulated SHAPE profile."""

from pathlib import Path

import numpy as np

from rnastructure_markov import Profile, Structure
from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.formats.dot_bracket import write_dot_bracket
from rnastructure_markov.formats.fasta import write_fasta
from rnastructure_markov.formats.output import atomic_write
from rnastructure_markov.formats.records import NamedStructure
from rnastructure_markov.formats.shape import write_shape

NAME = "5S_rRNA"
SEQUENCE = (
    "UGCCUGGCGGCCGUAGCGCGGUGGUCCCACCUGACCCCAUGCCGAACUCAGAAGUGAAAC"
    "GCCGUAGCGCCGAUGGUAGUGUGGGGUCUCCCCAUGCGAGAGUAGGGAACUGCCAGGCAU"
)
STRUCTURE = Structure.from_dot_bracket(
    "((((((((((.....((((((((....(((((((.............))))..)))...)"
    "))))).)).((.......((((((((...)))))))).......))...))))))))))."
)
MEAN_IF_PAIRED, MEAN_IF_UNPAIRED = 0.1, 0.7
UNREAD_AT_3_PRIME_END = 3


def simulate(structure: Structure, seed: int = 0) -> FloatArray:
    """Draw each reactivity from an exponential distribution, low if the nucleotide is paired."""
    means = np.where(structure.partners >= 0, MEAN_IF_PAIRED, MEAN_IF_UNPAIRED)
    reactivities = np.random.default_rng(seed).exponential(means).round(3)
    reactivities[-UNREAD_AT_3_PRIME_END:] = np.nan
    return reactivities


def main() -> None:
    folder = Path(__file__).resolve().parents[1] / "examples"
    with atomic_write(folder / "5S.fa") as handle:
        write_fasta(handle, [Profile(NAME, SEQUENCE)])
    with atomic_write(folder / "5S.dbn") as handle:
        write_dot_bracket(handle, [NamedStructure(NAME, SEQUENCE, STRUCTURE)])
    with atomic_write(folder / "5S_simulated.shape") as handle:
        write_shape(handle, simulate(STRUCTURE))


if __name__ == "__main__":
    main()
