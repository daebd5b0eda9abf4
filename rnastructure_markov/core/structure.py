"""A secondary structure, its dot-bracket notation, and a prediction: one with its energy."""

import string
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from rnastructure_markov.core.arrays import FloatArray, IndexArray, Integers
from rnastructure_markov.core.errors import InputError

UNPAIRED = -1
OPENERS = "([{<" + string.ascii_uppercase
CLOSERS = ")]}>" + string.ascii_lowercase
UNPAIRED_MARKS = ".-,:_~"
_MARK_OF_STEP = np.frombuffer(b".()", np.uint8)


@dataclass(frozen=True, eq=False)
class Structure:
    """Base pairs, which may cross. Make one with `from_dot_bracket` or `from_pairs`.

    Args:
        partners: The 0-based partner of each nucleotide, or -1.
        known_nested: True spares checking that no pairs cross.

    Raises:
        InputError: From those two methods, if the brackets or pairs make no structure.

    Example:
        >>> import rnastructure_markov as rm
        >>> knot = rm.Structure.from_dot_bracket("(.[.).]")
        >>> knot.pairs, knot.is_nested
        ([(0, 4), (2, 6)], False)
    """

    partners: IndexArray
    known_nested: bool = False  # by where it comes from, which spares checking that no pairs cross

    @classmethod
    def from_pairs(cls, length: int, pairs: Iterable[tuple[int, int]], start: int = 1) -> Self:
        """Build a structure from 0-based pairs. Messages number the nucleotides from `start`."""
        partners = [UNPAIRED] * length
        for i, j in pairs:
            if i == j or not (0 <= i < length and 0 <= j < length):
                raise InputError(
                    f"{i + start}-{j + start} is not a pair within {length} nucleotides"
                )
            for position, partner in ((i, j), (j, i)):
                if partners[position] not in (UNPAIRED, partner):
                    raise InputError(
                        f"position {position + start} pairs with both "
                        f"{partners[position] + start} and {partner + start}"
                    )
                partners[position] = partner
        return cls(np.array(partners, dtype=np.int32))

    @classmethod
    def from_dot_bracket(cls, text: str) -> Self:
        """Read dot-bracket notation, with [] {} <> Aa ... for crossing pairs."""
        partners = [UNPAIRED] * len(text)
        unclosed: dict[str, list[int]] = {}
        for position, mark in enumerate(text):
            if mark in UNPAIRED_MARKS:
                continue
            if mark in OPENERS:
                unclosed.setdefault(CLOSERS[OPENERS.index(mark)], []).append(position)
            elif unclosed.get(mark):
                partner = unclosed[mark].pop()
                partners[position], partners[partner] = partner, position
            else:
                fault = "closes nothing" if mark in CLOSERS else "is not dot-bracket notation"
                raise InputError(f"{mark!r} at position {position + 1} of the structure {fault}")
        if left_open := sorted(p for positions in unclosed.values() for p in positions):
            first = left_open[0]
            raise InputError(
                f"{text[first]!r} at position {first + 1} of the structure is never closed"
            )
        return cls(np.array(partners, dtype=np.int32))

    @property
    def starts(self) -> Integers:
        """The 5' position of each pair, in order."""
        return (self.partners > np.arange(len(self))).nonzero()[0]

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        """The 0-based pairs (i, j), i < j, in order of i."""
        return [(i, j) for i, j in enumerate(self.partners.tolist()) if j > i]

    @cached_property
    def layers(self) -> list[list[tuple[int, int]]]:
        """The pairs in nested layers: each joins the first layer in which it crosses none."""
        layers: list[list[tuple[int, int]]] = []
        open_ends: list[list[int]] = []
        for i, j in self.pairs:
            for layer, ends in zip(layers, open_ends, strict=True):
                while ends and ends[-1] < i:
                    ends.pop()
                if not ends or j < ends[-1]:
                    layer.append((i, j))
                    ends.append(j)
                    break
            else:
                layers.append([(i, j)])
                open_ends.append([j])
        return layers

    @property
    def is_nested(self) -> bool:
        """Whether no two pairs cross."""
        return self.known_nested or self._nested_steps() is not None

    def _nested_steps(self) -> Integers | None:
        """1 where a pair opens, -1 where one closes and 0 elsewhere; None if pairs cross."""
        partners = self.partners.astype(np.intp)
        steps: Integers = np.sign(partners - np.arange(len(partners)))
        steps[partners == UNPAIRED] = 0
        if self.known_nested:
            return steps
        # The first pair to cross another closes at a greater depth than it opened.
        depths = steps.cumsum()
        return None if np.count_nonzero((depths - depths[partners] - steps) * steps) else steps

    @cached_property
    def dot_bracket(self) -> str:
        """The structure in dot-bracket notation."""
        if (steps := self._nested_steps()) is not None:
            return _MARK_OF_STEP[steps].tobytes().decode()
        if len(self.layers) > len(OPENERS):
            raise InputError("the pairs cross too often for dot-bracket notation; use CT")
        marks = ["."] * len(self)
        for layer, opener, closer in zip(self.layers, OPENERS, CLOSERS, strict=False):
            for i, j in layer:
                marks[i], marks[j] = opener, closer
        return "".join(marks)

    def within(self, begin: int, end: int) -> "Structure":
        """The stretch from `begin` up to `end`, without the pairs that leave it."""
        partners = self.partners[begin:end]
        inside = (begin <= partners) & (partners < end)
        return Structure(np.where(inside, partners - begin, UNPAIRED).astype(np.int32))

    def __len__(self) -> int:
        return len(self.partners)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Structure) and np.array_equal(self.partners, other.partners)

    def __hash__(self) -> int:
        return hash(tuple(self.pairs))

    def __repr__(self) -> str:
        return f"Structure.from_dot_bracket({self.dot_bracket!r})"


@dataclass(frozen=True)
class Prediction:
    """One structure of a sequence, with its energy. `fold` returns one.

    Attributes:
        sequence: As it was given.
        pairing: The `Structure`. `structure` is its dot-bracket text, and `pairs` its 0-based
            pairs.
        energy: In kcal/mol, probing terms included.
        assess: What gives `confidence`: for each of `pairs`, the chance that it is right.

    Example:
        >>> import rnastructure_markov as rm
        >>> best = rm.fold("GGGAAAUCCC")
        >>> best.pairs, best.energy
        ([(0, 9), (1, 8), (2, 7)], -2.5)
    """

    sequence: str
    pairing: Structure
    energy: float
    # Computes `confidence`, which takes longer than folding, when it is first asked for.
    assess: Callable[[Structure], FloatArray] | None = field(
        default=None, repr=False, compare=False
    )

    @cached_property
    def confidence(self) -> FloatArray:
        """For each of `pairs`, the chance that it is in the true structure."""
        if self.assess is None:
            raise InputError("this prediction didn't come from folding, so it has no confidence")
        return self.assess(self.pairing)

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
