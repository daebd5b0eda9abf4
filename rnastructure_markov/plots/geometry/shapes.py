"""The rigid pieces from which a structure's drawing is assembled.

Points are complex numbers, and the unit of length is one step along the backbone.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.arrays import FloatArray

Points: TypeAlias = npt.NDArray[np.complex128]

PAIR_WIDTH = 1.8
HALF_PAIR = PAIR_WIDTH / 2
# Room that a piece claims around the centres of its nucleotides.
MARGIN = 0.8


@dataclass(frozen=True)
class Piece:
    """Part of a drawing. A branch has its first pair across the origin, 5' left, and points up.

    `order` places each point along the backbone: a whole number is that nucleotide, and a fraction
    is a bend in the line between two. Discs (`centres`, `radii`) cover the room that it claims.
    """

    order: FloatArray
    points: Points
    centres: Points
    radii: FloatArray

    @classmethod
    def strand(cls, order: npt.ArrayLike, points: npt.ArrayLike) -> Self:
        """Points that claim no room of their own."""
        return cls(
            np.asarray(order, float), np.asarray(points, complex), np.empty(0, complex), np.empty(0)
        )

    @classmethod
    def room(cls, centres: npt.ArrayLike, radii: npt.ArrayLike) -> Self:
        """Discs that nothing else may enter."""
        places = np.asarray(centres, complex)
        return cls(np.empty(0), np.empty(0, complex), places, np.full(len(places), radii, float))

    @classmethod
    def join(cls, pieces: Sequence["Piece"]) -> Self:
        """The pieces as one."""
        return cls(
            np.concatenate([piece.order for piece in pieces]),
            np.concatenate([piece.points for piece in pieces]),
            np.concatenate([piece.centres for piece in pieces]),
            np.concatenate([piece.radii for piece in pieces]),
        )

    def moved(self, shift: complex, turn: complex = 1) -> "Piece":
        """Shifted, and then turned about the origin by a complex number of length 1."""
        return Piece(
            self.order, (self.points + shift) * turn, (self.centres + shift) * turn, self.radii
        )

    def backbone(self, length: int) -> Points:
        """The points from 5' to 3', without bends beyond the ends of a molecule of this length."""
        along = np.argsort(self.order)
        order = self.order[along]
        return self.points[along[(order >= 0) & (order <= length - 1)]]


@dataclass(frozen=True)
class Branch:
    """A piece that a loop holds by one pair: the backbone enters left and leaves right."""

    piece: Piece
    enters: int
    leaves: int

    def on_stalk(self, length: float) -> Piece:
        """The piece, lifted away from its loop on two parallel lines."""
        if length < 0.6:
            return self.piece.moved(1j * length)
        feet = Piece.strand([self.enters - 0.01, self.leaves + 0.01], [-HALF_PAIR, HALF_PAIR])
        heights = np.arange(length, 0.5, -1.0)
        lifted = self.piece.moved(1j * length)
        return Piece.join([lifted, feet, Piece.room(1j * heights, HALF_PAIR + MARGIN)])


def chord_angle(chord: float, radius: float) -> float:
    """The angle that a chord spans at the centre of its circle."""
    return 2 * math.asin(min(1.0, chord / (2 * radius)))


def ring_radius(pairs: int, steps: float) -> float:
    """The radius of the circle on which this many pairs and backbone steps just fit."""
    low, high = HALF_PAIR, pairs * PAIR_WIDTH + steps
    for _ in range(24):
        radius = (low + high) / 2
        if pairs * chord_angle(PAIR_WIDTH, radius) + steps * chord_angle(1, radius) > math.tau:
            low = radius
        else:
            high = radius
    return high
