"""Hard constraints as the kernel's arrays, after the checks that need no folding."""

from dataclasses import dataclass, field
from numbers import Integral
from typing import Self

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.arrays import IndexArray
from rnastructure_markov.core.constraints import Constraints, PlacedConstraints
from rnastructure_markov.core.errors import ConstraintError, InputError
from rnastructure_markov.core.sequence import CAN_PAIR, LETTERS, G, U
from rnastructure_markov.core.structure import UNPAIRED, Structure

# As in kernel/energy/problem.hpp
ANY_PARTNER, NO_PARTNER = -1, -2
MAY_PAIR, MUST_PAIR, MUST_WOBBLE = range(3)
SHORTEST_PAIR = 4

Codes = npt.NDArray[np.uint8]


@dataclass(frozen=True)
class Restrictions:
    """For each nucleotide, its only allowed partner (or any, or none) and whether it must pair."""

    partners: IndexArray
    demands: Codes
    forbidden: list[tuple[int, int]] = field(default_factory=list)
    start: int = 1  # the first nucleotide's number in messages

    @classmethod
    def none(cls, length: int) -> Self:
        return cls(np.full(length, ANY_PARTNER, np.int32), np.zeros(length, np.uint8))

    @classmethod
    def only(cls, structure: Structure) -> Self:
        """Allow the pairs of a structure, which may cross, and no others."""
        partners = np.where(structure.partners == UNPAIRED, NO_PARTNER, structure.partners)
        return cls(partners.astype(np.int32), np.zeros(len(structure), np.uint8))

    @classmethod
    def build(cls, constraints: Constraints, codes: Codes, span: int, crossing: bool) -> Self:
        """Translate constraints, and refuse those that plainly can't be met.

        With `crossing`, forced pairs may cross. Set those aside before folding.
        """
        length = len(codes)
        start = constraints.start if isinstance(constraints, PlacedConstraints) else 1
        _check_positions(constraints, length)
        try:
            forced = Structure.from_pairs(length, constraints.pairs, start)
            check_pairs(forced, codes, span, start)
        except InputError as error:
            raise ConstraintError(f"a forced pair is impossible: {error}") from None
        if not (crossing or forced.is_nested):
            i, j = forced.layers[1][0]
            raise ConstraintError(f"the forced pair {i + start}-{j + start} crosses another")

        partners = forced.partners.copy()
        demands = (partners != UNPAIRED).astype(np.uint8)
        demands[list(constraints.paired)] = MUST_PAIR
        demands[list(constraints.wobble)] = MUST_WOBBLE
        partners[list(constraints.unpaired)] = NO_PARTNER
        forbidden = [(int(min(pair)), int(max(pair))) for pair in constraints.forbidden]
        restrictions = cls(partners, demands, forbidden, start)
        restrictions._check_demands(codes, span)
        return restrictions

    def _check_demands(self, codes: Codes, span: int) -> None:
        for i, j in self.forbidden:
            if self.partners[i] == j:
                raise ConstraintError(
                    f"the pair {i + self.start}-{j + self.start} is both forced and forbidden"
                )
        positions = np.arange(len(codes))
        for k in np.flatnonzero(self.demands).tolist():
            partner, wobble = self.partners[k], self.demands[k] == MUST_WOBBLE
            letter = LETTERS[codes[k]]
            if partner == NO_PARTNER:
                fault = "must be both paired and unpaired"
            elif wobble and codes[k] != U:
                fault = f"must be a U in a GU pair, but is {letter}"
            elif partner != ANY_PARTNER:
                if not wobble or codes[partner] == G:
                    continue
                fault = f"must be in a GU pair, but is forced to pair with {partner + self.start}"
            else:
                near = slice(max(0, k - span + 1), k + span)
                fits = codes[near] == G if wobble else CAN_PAIR[codes[k]][codes[near]]
                fits &= (self.partners[near] == ANY_PARTNER) & (
                    abs(positions[near] - k) >= SHORTEST_PAIR
                )
                if fits.any():
                    continue
                fault = f"must pair, but no nucleotide can pair with this {letter}"
            raise ConstraintError(f"position {k + self.start} {fault}")

    def check(self, structure: Structure, codes: Codes) -> None:
        """Refuse a structure that breaks the constraints."""
        partners = structure.partners
        paired = partners != UNPAIRED
        broken = np.where(
            paired,
            (self.partners != ANY_PARTNER) & (self.partners != partners)
            | (self.demands == MUST_WOBBLE) & (codes[partners] != G),
            self.demands != MAY_PAIR,
        )
        broken[[i for i, j in self.forbidden if partners[i] == j]] = True
        if broken.any():
            raise ConstraintError(
                f"the structure breaks the constraint on position {broken.argmax() + self.start}"
            )


def check_pairs(structure: Structure, codes: Codes, span: int, start: int = 1) -> None:
    """Refuse, by position, a pair that no folding could give."""
    starts = structure.starts
    ends = structure.partners[starts]
    for faulty, fault in (
        (~CAN_PAIR[codes[starts], codes[ends]], "is not AU, GC or GU"),
        (ends - starts < SHORTEST_PAIR, "encloses fewer than 3 nucleotides"),
        (ends - starts >= span, f"is past the maximum distance of {span}"),
    ):
        if faulty.any():
            i, j = starts[faulty.argmax()], ends[faulty.argmax()]
            letters = LETTERS[codes[i]] + LETTERS[codes[j]]
            raise InputError(f"the {letters} pair {i + start}-{j + start} {fault}")


def _check_positions(constraints: Constraints, length: int) -> None:
    ends = [k for pair in (*constraints.pairs, *constraints.forbidden) for k in pair]
    for k in (*constraints.unpaired, *constraints.paired, *constraints.wobble, *ends):
        if not isinstance(k, int | Integral):
            raise ConstraintError(f"a constraint's position must be a whole number, not {k!r}")
        if not 0 <= k < length:
            raise ConstraintError(
                f"a constraint names position {k + 1}, but the sequence has {length} nucleotides"
            )
