"""Hard constraints on folding."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Constraints:
    """What a structure must satisfy. Positions count from 0; messages count from 1."""

    unpaired: Sequence[int] = ()
    paired: Sequence[int] = ()  # with any partner
    pairs: Sequence[tuple[int, int]] = ()
    forbidden: Sequence[tuple[int, int]] = ()
    wobble: Sequence[int] = ()  # each a U that must be in a GU pair (RNAstructure's FMN)
