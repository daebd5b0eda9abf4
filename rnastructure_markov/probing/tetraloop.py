"""The tetraloop term: α + β·diff for GAAA, GCAA and UUCG hairpins (Eq. 6, 7)."""

import math
import re
from dataclasses import dataclass

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.probing.states import CLIP
from rnastructure_markov.probing.terms import HAIRPIN, EnergyTerms

# diff is the mean reactivity of these loop positions (from 0), less that of the first.
REACTIVE_POSITIONS = {"GAAA": (1, 3), "GCAA": (1, 2, 3), "UUCG": (2, 3)}
_STARTS = re.compile(f"(?=({'|'.join(REACTIVE_POSITIONS)}))")
_FOUR_UNPAIRED = HAIRPIN.start + 3


@dataclass(frozen=True)
class TetraloopTerm:
    """The term α + β·diff of a `MarkovModel`, for GAAA, GCAA and UUCG hairpins.

    diff is how much more reactive the loop's flexible positions are than its first.

    Args:
        alpha, beta: In kcal/mol; the defaults are the paper's.

    Raises:
        InputError: One of them isn't finite.

    Example:
        >>> import rnastructure_markov as rm
        >>> from dataclasses import replace
        >>> model = replace(rm.resolve_model("markov"), tetraloop=rm.TetraloopTerm(beta=-2))
    """

    alpha: float = 0.0
    beta: float = -1.0

    def __post_init__(self) -> None:
        if not (math.isfinite(self.alpha) and math.isfinite(self.beta)):
            raise InputError("the tetraloop term's α and β must be finite")

    def terms(self, sequence: str, reactivities: FloatArray) -> EnergyTerms:
        """A loop pays nothing if a reactivity that its diff needs is missing."""
        terms = EnergyTerms.zeros(len(sequence))
        clipped = np.clip(reactivities, 0.0, CLIP).tolist()
        for match in _STARTS.finditer(sequence):
            first, reactive = match.start(), REACTIVE_POSITIONS[match.group(1)]
            diff = sum(clipped[first + k] for k in reactive) / len(reactive) - clipped[first]
            if not math.isnan(diff):
                terms.values[_FOUR_UNPAIRED, first] = self.alpha + self.beta * diff
        return terms
