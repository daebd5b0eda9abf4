"""A predicted structure with its energy."""

from dataclasses import dataclass

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.structure import Structure


@dataclass(frozen=True)
class Prediction:
    """One structure of a sequence, with its energy. `fold` returns one.

    Attributes:
        sequence: As it was given.
        pairing: The `Structure`. `structure` is its dot-bracket text, and `pairs` its 0-based
            pairs.
        energy: In kcal/mol, probing terms included.

    Example:
        >>> import rnastructure_markov as rm
        >>> best = rm.fold("GGGAAAUCCC")
        >>> best.pairs, best.energy
        ([(0, 9), (1, 8), (2, 7)], -2.5)
    """

    sequence: str
    pairing: Structure
    energy: float

    @property
    def structure(self) -> str:
        """Dot-bracket notation; crossing pairs use [] {} <> Aa ..."""
        return self.pairing.dot_bracket

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """The 0-based pairs (i, j), i < j."""
        return self.pairing.pairs

    def _repr_svg_(self) -> str | None:
        from rnastructure_markov.plots.notebook import prediction_svg

        return prediction_svg(self)


def pairing_of(structure: str | Structure | Prediction, length: int | None = None) -> Structure:
    """Take a structure in any of the forms in which callers have one, and check its length."""
    if isinstance(structure, str):
        structure = Structure.from_dot_bracket(structure)
    elif isinstance(structure, Prediction):
        structure = structure.pairing
    elif not isinstance(structure, Structure):
        raise InputError(f"a structure is dot-bracket text, not {type(structure).__name__}")
    if length is not None and len(structure) != length:
        raise InputError(f"the structure has {len(structure)} positions for {length} nucleotides")
    return structure
