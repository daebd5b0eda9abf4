"""Setting branches along a loop so that none touches another: on a ring, on a line, or in rows.

Seen from a ring's centre, a branch covers some angle at each distance. Those outlines give the
least angle between any two branches. If the angles add up to more than a turn, the ring grows, or
a bulky branch moves out on a stalk: whichever stretches the backbone less. The exterior loop may
be a line instead, where the outlines are widths at each height and give the least distance.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rnastructure_markov.core.arrays import FloatArray, Integers
from rnastructure_markov.plots.geometry.shapes import (
    HALF_PAIR,
    MARGIN,
    PAIR_WIDTH,
    Branch,
    Piece,
    chord_angle,
    ring_radius,
)

# A stalk this many steps long is as unwelcome as one step more of radius.
STALK_PER_RADIUS = 3.0
PAGE_ASPECT = 1.15
ROW_GAP = 7.0
# Up to this many steps across, a drawing fills a page at full size however it is set out.
SMALL = 55.0
# Past this length a ring is mostly empty, and below it rows would break a molecule needlessly.
GENOME = 3500
# Outlines are compared in bands of this width.
BAND = 0.5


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
        order, share = _spread(branch.leaves, following.enters, (stop - start) * fit.radius)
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
    disc, band = _bands(distances, piece.radii)
    distance, radius = distances[disc], piece.radii[disc]
    # A disc looks widest where the line of sight touches it, or as near there as the band goes.
    tangent = np.sqrt(np.maximum(distance**2 - radius**2, 1e-9))
    at = np.clip(tangent, band * BAND, (band + 1) * BAND)
    reach = np.arccos(np.clip((at**2 + distance**2 - radius**2) / (2 * at * distance), -1, 1))
    return _outline(band, np.arctan2(piece.centres.real, piece.centres.imag)[disc], reach, size)


def _wedge(start: float, half_angle: float, size: int) -> FloatArray:
    """The outline of a wedge that opens outwards from the end of the trunk."""
    distance = (np.arange(size) + 1) * BAND
    # The sine rule, in the triangle of the loop's centre, the wedge's tip and a point on its side.
    side = half_angle - np.arcsin(np.minimum(start / distance, 1) * math.sin(half_angle))
    width = np.arcsin(np.minimum((HALF_PAIR + MARGIN) / distance, 1))
    return np.where(distance > start - MARGIN, side + width, -np.inf)


def arrangements(branches: Sequence[Branch], length: int) -> Iterator[tuple[float, list[Piece]]]:
    """Yield ways to hold the outermost branches, as rows, each with its cost."""
    units = _line(branches, length)
    line = Piece.join(units)
    width, height = np.ptp(line.points.real), np.ptp(line.points.imag)
    # A level baseline reads best, so it may cost a little scale.
    yield 0.85 * _cost([line], length), [line]
    if width <= SMALL:
        return
    if length > GENOME or len(branches) <= 1:
        rows = _rows(units, max(SMALL, math.sqrt(width * (height + ROW_GAP) * PAGE_ASPECT)))
        yield 1.3 * _cost(rows, length), rows
    if length <= GENOME:
        circle = ring([Branch(Piece.strand([], []), length, -1), *branches], 0, wedge=0)
        turns = (circle.moved(0, np.exp(1j * math.radians(a))) for a in range(-60, 61, 15))
        turned = min(turns, key=lambda piece: _cost([piece], length))
        yield _cost([turned], length), [turned]


def _cost(rows: Sequence[Piece], length: int) -> float:
    """The width of the page that the rows need, made worse by a stretched backbone."""
    lines = [row.backbone(length) for row in rows]
    points = np.concatenate(lines)
    stretch = sum(abs(np.diff(line)).sum() for line in lines) / length
    return float(max(SMALL, np.ptp(points.real), np.ptp(points.imag) * PAGE_ASPECT) * stretch)


def _line(branches: Sequence[Branch], length: int) -> list[Piece]:
    """Stand the branches on a line, each as far left as it can go. Return the line's parts."""
    standing = [
        branch.on_stalk(
            _lift(
                branch,
                left=branch.enters if branch is branches[0] else math.inf,
                right=length - 1 - branch.leaves if branch is branches[-1] else math.inf,
            )
        )
        for branch in branches
    ]
    size = int(max(((p.centres.imag + p.radii).max() for p in standing), default=0) / BAND) + 1
    taken = np.full(size, -np.inf)
    units, last, x = [], -1, 0.0
    for branch, piece in zip(branches, standing, strict=True):
        disc, band = _bands(piece.centres.imag, piece.radii)
        centre, radius = piece.centres[disc], piece.radii[disc]
        off_centre = np.clip(centre.imag, band * BAND, (band + 1) * BAND) - centre.imag
        reach = np.sqrt(np.maximum(radius**2 - off_centre**2, 0))
        left, right = _outline(band, centre.real, reach, size)
        middle = max(x + branch.enters - last + HALF_PAIR, (taken + left).max() + 0.5)
        taken = np.maximum(taken, middle + right)
        order, share = _spread(last, branch.enters, 0)
        places = x + share * (middle - HALF_PAIR - x)
        units += [Piece.strand([k], [place]) for k, place in zip(order, places, strict=True)]
        units.append(piece.moved(middle))
        last, x = branch.leaves, middle + HALF_PAIR
    return units + [Piece.strand([k], [x + k - last]) for k in range(last + 1, length)]


def _lift(branch: Branch, left: float, right: float) -> float:
    """How far a branch must rise to clear a line that runs this far to either side of it."""
    points = branch.piece.points
    over_line = (points.real > -left - HALF_PAIR - 1.5) & (points.real < right + HALF_PAIR + 1.5)
    beside_helix = abs(points.real) > HALF_PAIR + 1e-6
    return math.ceil(float((0.99 - points.imag[over_line & beside_helix]).max(initial=0)))


def _rows(units: Sequence[Piece], width: float) -> list[Piece]:
    """Break a line into rows, like text."""
    groups: list[list[Piece]] = []
    start = -math.inf
    for unit in units:
        if unit.points.real.max() - start > width:
            groups.append([])
            start = unit.points.real.min()
        groups[-1].append(unit)
    rows, floor = [], 0.0
    for row in map(Piece.join, groups):
        row = row.moved(complex(-row.points.real.min(), floor - row.points.imag.max()))
        floor = row.points.imag.min() - ROW_GAP
        rows.append(row)
    return rows


def _spread(after: int, before: int, length: float) -> tuple[FloatArray, FloatArray]:
    """The order, and the share of the way, of the points of a strand between two nucleotides.

    Where the strand is stretched, bends are added so that its line can follow a curve.
    """
    steps = before - after
    count = steps * max(1, math.ceil(length / steps - 0.3))
    index = np.arange(1, count)
    # A bend stays clear of the hundredths next to a nucleotide, which are for the feet of stalks.
    whole, part = np.divmod(index, count // steps)
    order = after + whole + np.where(part > 0, 0.1 + 0.8 * part / (count // steps), 0)
    return order, index / count


def _bands(middles: FloatArray, radii: FloatArray) -> tuple[Integers, ...]:
    """Every (disc, band) in which discs at these distances lie, as two arrays."""
    first = np.maximum((middles - radii) / BAND, 0).astype(np.intp)
    counts = (np.maximum(middles + radii, 0) / BAND).astype(np.intp) - first + 1
    disc = np.repeat(np.arange(len(radii)), counts)
    return disc, np.arange(len(disc)) + (first + counts - np.cumsum(counts))[disc]


def _outline(band: Integers, middle: FloatArray, reach: FloatArray, size: int) -> FloatArray:
    """A piece's reach to the left (row 0) and right (row 1) in each band; -inf if absent."""
    sides = np.full((2, max(size, band.max(initial=0) + 1)), -np.inf)
    np.maximum.at(sides[0], band, reach - middle)
    np.maximum.at(sides[1], band, reach + middle)
    return sides[:, :size]
