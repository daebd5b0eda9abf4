"""Setting branches around a circular loop so that none touches another.

Seen from the loop's centre, a branch covers some angle at each distance. Those outlines give the
least angle between any two branches. If the angles add up to more than a turn, the ring grows, or
a bulky branch moves out on a stalk: whichever stretches the backbone less.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.plots.geometry.shapes import (
    BAND,
    HALF_PAIR,
    MARGIN,
    PAIR_WIDTH,
    Branch,
    Piece,
    bands,
    chord_angle,
    outline,
    ring_radius,
    spread,
)

# A stalk this many steps long is as unwelcome as one step more of radius.
STALK_PER_RADIUS = 3.0


@dataclass(frozen=True)
class _Fit:
    radius: float
    stalks: list[float]
    angles: FloatArray  # clockwise from the first branch; the last is the first branch again

    @property
    def cost(self) -> float:
        return self.radius + sum(self.stalks) / STALK_PER_RADIUS


def ring(branches: Sequence[Branch], trunk_length: float, wedge: float) -> Piece:
    """Close a loop through the branches, and return it standing on the far end of the first.

    The first branch is the trunk: it leads `trunk_length` steps towards the rest of the molecule,
    for which a wedge of half angle `wedge` is left free.
    """
    fit = _best_fit(branches, trunk_length, wedge)
    apothem = _apothem(fit.radius)
    half = chord_angle(PAIR_WIDTH, fit.radius) / 2
    pieces = [Piece.room([0], fit.radius + MARGIN)]
    for k, branch in enumerate(branches):
        start, stop = fit.angles[k] + half, fit.angles[k + 1] - half
        following = branches[(k + 1) % len(branches)]
        order, share = spread(branch.leaves, following.enters, (stop - start) * fit.radius)
        arc = -1j * fit.radius * np.exp(-1j * (start + share * (stop - start)))
        turn = -np.exp(-1j * fit.angles[k])
        pieces += [branch.on_stalk(fit.stalks[k]).moved(1j * apothem, turn)]
        pieces += [Piece.strand(order, arc)]
    return Piece.join(pieces).moved(1j * (apothem + fit.stalks[0] + trunk_length))


def _apothem(radius: float) -> float:
    return math.sqrt(radius**2 - HALF_PAIR**2)


def _best_fit(branches: Sequence[Branch], trunk_length: float, wedge: float) -> _Fit:
    steps = [
        branches[(k + 1) % len(branches)].enters - branch.leaves
        for k, branch in enumerate(branches)
    ]
    natural = ring_radius(len(branches), sum(steps))
    if len(branches) == 1:
        return _Fit(natural, [_least_stalk(branches[0], natural)], np.array([0, math.tau]))

    def stretched(stretch: float, lifted: Sequence[int]) -> _Fit:
        radius = natural + stretch * (0.25 if lifted else 1)
        stalks = [
            max(_least_stalk(branch, radius), stretch * STALK_PER_RADIUS * (k in lifted))
            for k, branch in enumerate(branches)
        ]
        angles = _least_angles(branches, steps, radius, stalks, trunk_length, wedge)
        return _Fit(radius, stalks, angles)

    def least_stretched(lifted: Sequence[int], budget: float) -> _Fit | None:
        stretch = 0.0
        while (fit := stretched(stretch, lifted)).cost < budget:
            if fit.angles[-1] <= math.tau + 1e-9:
                return fit
            stretch = stretch * 1.25 + 0.2
        return None

    # A large enough ring always fits: branches keep their size while the room for them grows.
    best = least_stretched([], math.inf)
    assert best is not None
    if best.cost > 1.3 * natural + 1:
        bulky = sorted(range(1, len(branches)), key=lambda k: -len(branches[k].piece.order))
        for lifted in (bulky[:1], bulky[1:2], bulky[:2]):
            best = (least_stretched(lifted, best.cost) if lifted else None) or best
    return _Fit(best.radius, best.stalks, best.angles * math.tau / best.angles[-1])


def _least_stalk(branch: Branch, radius: float) -> float:
    """How far a branch must rise for the parts that hang beside its helix to clear the ring."""
    points = branch.piece.points
    clear = radius + 1
    beside = points[(abs(points.real) > HALF_PAIR + 1e-6) & (abs(points.real) < clear)]
    lifts = np.sqrt(clear**2 - beside.real**2) - beside.imag - _apothem(radius)
    return float(lifts.max(initial=0))


def _least_angles(
    branches: Sequence[Branch],
    steps: Sequence[int],
    radius: float,
    stalks: Sequence[float],
    trunk_length: float,
    wedge: float,
) -> FloatArray:
    """Each branch's angle when it is turned as far back as those before it allow."""
    apothem = _apothem(radius)
    pieces = [b.on_stalk(s).moved(1j * apothem) for b, s in zip(branches, stalks, strict=True)]
    size = int(max((abs(p.centres) + p.radii).max(initial=0) for p in pieces) / BAND) + 1
    outlines = [_polar_outline(piece, size) for piece in pieces]
    outlines[0] = np.maximum(outlines[0], _wedge(apothem + stalks[0] + trunk_length, wedge, size))

    angles = np.zeros(len(branches) + 1)
    taken = outlines[0][1]
    for k, count in enumerate(steps, start=1):
        left, right = outlines[k % len(branches)]
        along_ring = chord_angle(PAIR_WIDTH, radius) + count * chord_angle(1, radius)
        angles[k] = max(angles[k - 1] + along_ring, (taken + left).max())
        taken = np.maximum(taken, angles[k] + right)
    return angles


def _polar_outline(piece: Piece, size: int) -> FloatArray:
    distances = np.abs(piece.centres)
    disc, band = bands(distances, piece.radii)
    distance, radius = distances[disc], piece.radii[disc]
    # A disc looks widest where the line of sight touches it, or as near there as the band goes.
    tangent = np.sqrt(np.maximum(distance**2 - radius**2, 1e-9))
    at = np.clip(tangent, band * BAND, (band + 1) * BAND)
    reach = np.arccos(np.clip((at**2 + distance**2 - radius**2) / (2 * at * distance), -1, 1))
    return outline(band, np.arctan2(piece.centres.real, piece.centres.imag)[disc], reach, size)


def _wedge(start: float, half_angle: float, size: int) -> FloatArray:
    """The outline of a wedge that opens outwards from the end of the trunk."""
    distance = (np.arange(size) + 1) * BAND
    # The sine rule, in the triangle of the loop's centre, the wedge's tip and a point on its side.
    side = half_angle - np.arcsin(np.minimum(start / distance, 1) * math.sin(half_angle))
    width = np.arcsin(np.minimum((HALF_PAIR + MARGIN) / distance, 1))
    return np.where(distance > start - MARGIN, side + width, -np.inf)
