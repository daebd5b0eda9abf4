"""An independent, slow check that a layout has no overlaps."""

import numpy as np
from scipy.spatial import KDTree


def faults(layout, diameter):
    """Name each kind of overlap among nucleotides, backbone lines and rungs."""
    found = []
    points = layout.points
    if not np.isfinite(points).all():
        return ["a nucleotide has no place"]
    if KDTree(_xy(points)).query_pairs(diameter):
        found.append("nucleotides overlap")
    rungs = points[np.array(layout.nested, int).reshape(-1, 2)]
    lines = np.concatenate([rungs, *(np.column_stack([b[:-1], b[1:]]) for b in layout.backbone)])
    for start in range(0, len(lines), 200):
        a, b = lines[start : start + 200, :1], lines[start : start + 200, 1:]
        c, d = lines[:, 0], lines[:, 1]
        if ((_side(a, b, c) * _side(a, b, d) < 0) & (_side(c, d, a) * _side(c, d, b) < 0)).any():
            found.append("lines cross")
        along = np.clip(((points - a) / (b - a)).real, 0, 1)
        own = (abs(points - a) < 1e-9) | (abs(points - b) < 1e-9)
        if ((abs(a + along * (b - a) - points) < diameter / 2) & ~own).any():
            found.append("a line runs through a nucleotide")
    return found


def _xy(points):
    return np.column_stack([points.real, points.imag])


def _side(a, b, c):
    return np.sign(np.round(((b - a).conj() * (c - a)).imag, 7))
