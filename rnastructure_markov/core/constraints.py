"""Hard constraints on folding."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from rnastructure_markov.core.errors import ConstraintError
from rnastructure_markov.core.sequence import CAN_PAIR, N, encode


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
        for name in (field.name for field in fields(Constraints)):
            given = getattr(self, name)
            in_pairs = name in ("pairs", "forbidden")
            try:
                entries = tuple((i, j) for i, j in given) if in_pairs else tuple(given)
            except (TypeError, ValueError):
                example = "pairs, such as [(0, 9)]" if in_pairs else "positions, such as [0, 9]"
                raise ConstraintError(f"{name} must be a list of {example}") from None
            if any(isinstance(entry, bool) for entry in entries):
                raise ConstraintError(f"{name} must list positions, not True and False")
            object.__setattr__(self, name, entries)

    def fitted_to(self, sequence: str) -> "Constraints":
        """Return plain constraints for this RNA, or refuse it if they were written for another."""
        return self


@dataclass(frozen=True, kw_only=True)
class PlacedConstraints(Constraints):
    """Constraints by index into a profile whose numbering, which messages use, is from `start`."""

    start: int


@dataclass(frozen=True, kw_only=True)
class MarkedConstraints(Constraints):
    """Constraints that were written as one mark a nucleotide, and so fit only one RNA."""

    length: int
    sequence: str | None = None
    opening: tuple[int, ...] = ()  # of `paired`, those whose partner is on the 3' side
    closing: tuple[int, ...] = ()  # and on the 5' side

    def fitted_to(self, sequence: str) -> Constraints:
        if len(sequence) != self.length:
            raise ConstraintError(
                f"the constraint file has {self.length} marks, but {len(sequence)} nucleotides "
                "are folded; it needs one mark for each"
            )
        codes = encode(sequence)
        own = codes if self.sequence is None else encode(self.sequence)
        if (differing := (own != codes) & (own != N) & (codes != N)).any():
            raise ConstraintError(
                "the constraint file has another sequence: they first differ at nucleotide "
                f"{differing.argmax() + 1}"
            )
        forbidden = list(self.forbidden)
        for k in self.opening:
            before = np.flatnonzero(CAN_PAIR[codes[k]][codes[:k]])
            forbidden += ((i, k) for i in before.tolist())
        for k in self.closing:
            after = np.flatnonzero(CAN_PAIR[codes[k]][codes[k:]]) + k
            forbidden += ((k, j) for j in after.tolist())
        return Constraints(self.unpaired, self.paired, self.pairs, forbidden, self.wobble)
