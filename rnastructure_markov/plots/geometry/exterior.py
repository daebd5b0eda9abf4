"""Ways to set out the exterior loop: on a line, in rows, or on an open ring."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from rnastructure_markov.plots.geometry.circles import ring
from rnastructure_markov.plots.geometry.shapes import (
    BAND,
    HALF_PAIR,
    Branch,
    Piece,
    bands,
    outline,
    spread,
)

PAGE_ASPECT = 1.15
ROW_GAP = 7.0
# Up to this many steps across, a drawing fills a page at full size however it is set out.
SMALL = 55.0
# Past this length a ring is mostly empty, and below it rows would break a molecule needlessly.
GENOME = 3500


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
        disc, band = bands(piece.centres.imag, piece.radii)
        centre, radius = piece.centres[disc], piece.radii[disc]
        off_centre = np.clip(centre.imag, band * BAND, (band + 1) * BAND) - centre.imag
        reach = np.sqrt(np.maximum(radius**2 - off_centre**2, 0))
        left, right = outline(band, centre.real, reach, size)
        middle = max(x + branch.enters - last + HALF_PAIR, (taken + left).max() + 0.5)
        taken = np.maximum(taken, middle + right)
        order, share = spread(last, branch.enters, 0)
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
