"""Whether a profile shows structure, judged without a reference.

Helices and loops span several nucleotides, so neighbours react alike; and nucleotides that the
sequence alone leaves unpaired react more. Shuffled values and noise do neither.
"""

import math
from enum import StrEnum

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.core.sequence import encode
from rnastructure_markov.quality.reagent import beyond_letters, informative
from rnastructure_markov.quality.register import FEWEST_VALUES
from rnastructure_markov.quality.scale import ranks

# In standard errors above shuffled values; benchmarks/quality.py gives the error rates.
_CLEAR, _WEAK = 2.5, 1.0
# In a long RNA, a correlation too small to be of use would be many standard errors.
_MOST_VALUES_COUNTED = 1000
_SECOND_NEIGHBOUR = 0.5


class Signal(StrEnum):
    """How plainly the data show structure."""

    CLEAR = "clear"
    WEAK = "weak"
    NONE = "none"


def signal_of(profile: Profile, unpaired: FloatArray | None = None) -> Signal:
    """Judge a profile; nothing is folded.

    `unpaired`, the probabilities found without the data, can only raise the verdict.
    """
    score = signal_score(profile, unpaired)
    return Signal.CLEAR if score >= _CLEAR else Signal.WEAK if score >= _WEAK else Signal.NONE


def signal_score(profile: Profile, unpaired: FloatArray | None = None) -> float:
    """The evidence of structure, in standard errors."""
    values = informative(profile.sequence, profile.values_or_missing(), profile.reagent)
    known = values == values
    letters = encode(profile.sequence)[known]
    if (count := len(letters)) < FEWEST_VALUES:
        return 0.0
    reactive = np.zeros(len(values))
    reactive[known] = beyond_letters(letters, ranks(values[known]))
    alike = reactive[1:] @ reactive[:-1] + _SECOND_NEIGHBOUR * (reactive[2:] @ reactive[:-2])
    first, second = (np.count_nonzero(known[gap:] & known[:-gap]) for gap in (1, 2))
    score = float(alike) / math.sqrt(max(first + _SECOND_NEIGHBOUR**2 * second, 1))
    if unpaired is not None:
        expected = beyond_letters(letters, unpaired[known])
        agreement = float(reactive[known] @ expected) / math.sqrt(count)
        score = max(score, (score + agreement) / math.sqrt(2))
    return score * math.sqrt(min(_MOST_VALUES_COUNTED / count, 1))
