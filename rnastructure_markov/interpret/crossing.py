"""Which pairs of a pseudoknot the pictures, tables and files call the crossing ones."""

from rnastructure_markov.core.structure import Structure
from rnastructure_markov.folding.nesting import nested_by_pairs


def crossing_pairs(structure: Structure) -> list[tuple[int, int]]:
    """The pairs outside the largest set in which none cross, in order."""
    return sorted(set(structure.pairs) - set(nested_by_pairs(structure).pairs))
