"""Where each nucleotide goes in the drawing of a secondary structure.

Branches are built from the hairpins inwards, each as a rigid piece that knows the room it takes.
A loop sets finished branches so that their rooms don't meet, so nothing overlaps by construction.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np

from rnastructure_markov.core.loops import STACK, Loops
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.folding.nesting import nested_by_pairs
from rnastructure_markov.plots.geometry.packing import GENOME, arrangements, ring
from rnastructure_markov.plots.geometry.shapes import (
    HALF_PAIR,
    MARGIN,
    Branch,
    Piece,
    Points,
    ring_radius,
)

# Half angles of the wedge that each loop leaves free behind its trunk. A narrow one lets branches
# curl back, and a wide one sends them outwards; which packs better depends on the molecule.
WEDGES = tuple(map(math.radians, (45, 20, 65, 80)))

Pair = tuple[int, int]


@dataclass(frozen=True)
class Layout:
    """A flat drawing. Points are complex numbers, in steps along the backbone."""

    points: Points  # one a nucleotide
    backbone: list[Points]  # one line, or one a row if a long molecule is set in rows
    nested: list[Pair]  # pairs drawn as rungs
    crossing: list[Pair]  # pseudoknots, drawn as lines across the picture


def lay_out(structure: Structure, quick: bool = False) -> Layout:
    """Place the nucleotides at least a step apart, on a backbone that never crosses itself.

    The most compact of several layouts is chosen, unless `quick` or the RNA is a genome.
    """
    nested = nested_by_pairs(structure)
    length, outer = len(structure), Loops(nested).branches(len(structure))
    choices = (
        choice
        for wedge in (WEDGES[:1] if quick or length > GENOME else WEDGES)
        for choice in arrangements([_branch(nested, *pair, wedge) for pair in outer], length)
    )
    _, rows = min(choices, key=lambda choice: choice[0])
    points = np.empty(length, complex)
    for row in rows:
        whole = row.order % 1 == 0
        points[row.order[whole].astype(int)] = row.points[whole]
    backbone = [row.backbone(length) for row in rows]
    return Layout(points, backbone, nested.pairs, sorted(set(structure.pairs) - set(nested.pairs)))


def _branch(structure: Structure, i: int, j: int, wedge: float) -> Branch:
    piece = _drawn(structure.within(i, j + 1), wedge)
    return Branch(replace(piece, order=piece.order + i), i, j)


# A report draws a genome whole, and again in parts.
@lru_cache(maxsize=2048)
def _drawn(stretch: Structure, wedge: float) -> Piece:
    """Draw a stretch whose two ends pair."""
    loops, outer = Loops(stretch), (0, len(stretch) - 1)
    trunks, waiting = [], [outer]
    while waiting:
        trunks.append(_trunk_pairs(loops, waiting.pop()))
        waiting += loops.branches(trunks[-1][-1][0])
    built: dict[Pair, Branch] = {}
    for pairs in reversed(trunks):
        trunk, length = _trunk(pairs)
        held = [built.pop(pair) for pair in loops.branches(pairs[-1][0])]
        built[pairs[0]] = Branch(ring([trunk, *held], length, wedge), *pairs[0])
    return built[outer].piece


def _trunk_pairs(loops: Loops, first: Pair) -> list[Pair]:
    """The pairs drawn on one straight axis: stacks, and helices across mild internal loops."""
    pairs, stacked = [first], False
    while len(inside := loops.branches(pairs[-1][0])) == 1:
        (i, j), (k, m) = pairs[-1], inside[0]
        short, long = sorted((k - i - 1, j - m - 1))
        # Beside a lone pair, the bows of two loops would touch.
        roomy = stacked and loops.kinds[k] == STACK
        if long and not (roomy and long <= max(6, 2 * short)):
            break
        pairs.append((k, m))
        stacked = not long
    return pairs


def _trunk(pairs: Sequence[Pair]) -> tuple[Branch, float]:
    """Draw the pairs as a branch of the loop that the last one closes, and give its length."""
    pieces, heights = [], [0.0]
    for (i, j), (k, m) in pairwise(pairs):
        rise = 1.0
        if (k, m) != (i + 1, j - 1):
            rise = _rise(k - i, j - m)
            left, right = _bow(k - i, rise), _bow(j - m, rise)
            bows = np.concatenate([-HALF_PAIR - left.conj(), HALF_PAIR + right]) + 1j * heights[-1]
            axis = 1j * (heights[-1] + np.arange(1, rise))
            pieces += [
                Piece.strand([*range(i + 1, k), *range(j - 1, m, -1)], bows),
                Piece.room(bows, MARGIN + 0.1),
                Piece.room(axis, HALF_PAIR + MARGIN),
            ]
        heights.append(heights[-1] + rise)
    axis = 1j * np.array(heights)
    pieces += [
        Piece.strand(np.array(pairs).T.ravel(), np.append(axis - HALF_PAIR, axis + HALF_PAIR)),
        # The loops at the two ends cover the first and the last pair.
        Piece.room(axis[1:-1], HALF_PAIR + MARGIN),
    ]
    i, j = pairs[-1]
    return Branch(Piece.join(pieces).moved(-axis[-1], -1), j, i), heights[-1]


@cache
def _rise(left_steps: int, right_steps: int) -> float:
    """The distance across an internal loop: round if it can be, with no bow past a half circle."""
    radius = ring_radius(2, left_steps + right_steps)
    half_circle = 1 / math.sin(math.pi / (2 * max(left_steps, right_steps)))
    return max(2 * math.sqrt(radius**2 - HALF_PAIR**2), half_circle)


@cache
def _bow(steps: int, rise: float) -> Points:
    """The points between 0 and `rise` straight above it, on an arc to the right."""
    if steps <= rise:
        return 1j * rise * np.arange(1, steps) / steps
    turns = np.linspace(1e-6, math.pi / steps, 200)
    spans = np.sin(steps * turns / 2) / np.sin(turns / 2)
    turn = np.interp(-rise, -spans, turns)
    return np.cumsum(1j * np.exp(1j * turn * (np.arange(steps - 1) - (steps - 1) / 2)))
