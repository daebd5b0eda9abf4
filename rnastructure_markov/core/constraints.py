"""Hard constraints on folding."""

from collections.abc import Sequence
from dataclasses import dataclass

from rnastructure_markov.core.errors import ConstraintError


@dataclass(frozen=True)
class Constraints:
    """What a structure must satisfy. Positions count from 0; messages count from 1.

    Args:
        unpaired: Positions that stay unpaired.
        paired: Positions that pair, with any partner.
        pairs: Pairs (i, j) that must form. They may cross only with `pseudoknots`.
        forbidden: Pairs (i, j) that must not form.
        wobble: Positions of U that must pair with a G.

    Raises:
        ConstraintError: A list is malformed. Folding raises it too, if no structure is left.

    Example:
        >>> import rnastructure_markov as rm
        >>> limits = rm.Constraints(unpaired=[9], pairs=[(0, 8)])
        >>> rm.fold("GGGAAAUCCC", constraints=limits).structure
        '(((...))).'
    """

    unpaired: Sequence[int] = ()
    paired: Sequence[int] = ()
    pairs: Sequence[tuple[int, int]] = ()
    forbidden: Sequence[tuple[int, int]] = ()
    wobble: Sequence[int] = ()  # each a U that must be in a GU pair (RNAstructure's FMN)

    def __post_init__(self) -> None:
        # Tuples, since an iterator would be spent by the first check and constrain nothing.
        for name, given in vars(self).items():
            in_pairs = name in ("pairs", "forbidden")
            try:
                entries = tuple((i, j) for i, j in given) if in_pairs else tuple(given)
            except (TypeError, ValueError):
                example = "pairs, such as [(0, 9)]" if in_pairs else "positions, such as [0, 9]"
                raise ConstraintError(f"{name} must be a list of {example}") from None
            if any(isinstance(entry, bool) for entry in entries):
                raise ConstraintError(f"{name} must list positions, not True and False")
            object.__setattr__(self, name, entries)
