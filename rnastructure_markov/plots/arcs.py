"""Pairs as arcs over the sequence: their probabilities, or two structures compared."""

from collections.abc import Mapping, Sequence

import numpy as np
import numpy.typing as npt
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.path import Path

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import Profile, as_profile
from rnastructure_markov.core.structure import Prediction, Structure, pairing_of
from rnastructure_markov.folding.ensemble import Ensemble
from rnastructure_markov.interpret.crossing import crossing_pairs
from rnastructure_markov.plots.drawing import draw_structure
from rnastructure_markov.plots.figures import Picture
from rnastructure_markov.plots.style import (
    BLUE,
    MAGENTA,
    MUTED,
    PROBABILITY,
    PURPLE,
    SHARED,
    line_key,
    printable,
    styled,
)
from rnastructure_markov.plots.tracks import (
    TRACK_WIDTH,
    Rows,
    Track,
    bars_track,
    fill_path,
    letters_track,
    stack_tracks,
)

Side = tuple[Mapping[str, npt.ArrayLike], str]  # pairs by colour, and a label

# An arc shouldn't be cut by the end of a row, so only a genome is wrapped.
WIDEST_ROW = 6000
TALLEST_ARCS = 1.9  # inches
_RIBBON_CODES = [Path.MOVETO, *[Path.CURVE4] * 3, Path.LINETO, *[Path.CURVE4] * 3, Path.CLOSEPOLY]


@styled
def plot_arcs(
    ensemble: Ensemble,
    reactivities: Profile | npt.ArrayLike | None = None,
    *,
    structure: str | Structure | Prediction | None = None,
    span: tuple[int, int] | None = None,
    title: str | None = None,
    first_position: int | None = None,
) -> Picture:
    """Plot pair probabilities from 3% up as arcs.

    Args:
        ensemble: What `partition` returned.
        reactivities: The `Profile`, or just its values, to show as bars.
        structure: A structure to mirror below the arcs. With a `Prediction`, the probabilities
            are those of `ensemble.beside(structure)`.
        span: The stretch to show, as the two ends of a slice.
        title, first_position: The heading, and the number of the first nucleotide. By default the
            profile's name and start; with no profile, none and 1.

    Returns:
        A matplotlib figure, whose `save(path)` writes SVG, PDF or PNG.

    Raises:
        InputError: An argument doesn't fit the ensemble's sequence.

    Example:
        >>> import rnastructure_markov as rm
        >>> rna = rm.Profile("hairpin", "GGGAAAUCCC", [0, 0, 0, 1, 1, 1, 1, 0, 0, 0])
        >>> picture = rm.plot_arcs(rm.partition(rna), rna, structure=rm.fold(rna))
    """
    if not isinstance(reactivities, Profile):
        reactivities = as_profile(ensemble.sequence, reactivities)
    elif reactivities.sequence != ensemble.sequence:
        raise InputError("the profile and the ensemble have different sequences")
    rna = as_profile(reactivities, name=title, start=first_position)
    rows = Rows.of(len(ensemble.sequence), span, WIDEST_ROW)
    below: list[Side] = []
    keys = probability_keys()
    if structure is not None:
        pairing = pairing_of(structure, len(rna))
        crossing = crossing_pairs(pairing)
        groups = {MUTED: sorted(set(pairing.pairs) - set(crossing))}
        if crossing:
            groups[PURPLE] = crossing
            keys.append(line_key("Crossing pair", PURPLE))
        below.append((groups, "Structure"))
    if isinstance(structure, Prediction) and structure.assess and not ensemble.adjusted:
        ensemble = ensemble.beside(structure)
    return _arc_page(rna, [(probability_groups(ensemble), "Pair probability"), *below], rows, keys)


@styled
def plot_comparison(
    sequence: str | Profile,
    first: str | Structure | Prediction,
    second: str | Structure | Prediction,
    reactivities: npt.ArrayLike | None = None,
    *,
    labels: tuple[str, str] = ("First", "Second"),
    drawing: bool = False,
    title: str | None = None,
    first_position: int | None = None,
) -> Picture:
    """Show which pairs two structures share: as arcs, the first above and the second below.

    Args:
        sequence: A `Profile`, or a string.
        reactivities: With a string only: a value a nucleotide, NaN or None if missing.
        first, second: Each is dot-bracket text, a `Structure` or a `Prediction`.
        labels: Their names in the legend.
        drawing: Draw the first structure instead, with pairs of the second alone as lines over it.
        title, first_position: The heading, and the number of the first nucleotide. By default the
            profile's name and start; with no profile, none and 1.

    Returns:
        A matplotlib figure, whose `save(path)` writes SVG, PDF or PNG.

    Raises:
        InputError: The arguments don't fit the sequence, or a profile comes with reactivities.

    Example:
        >>> import rnastructure_markov as rm
        >>> rna = rm.Profile("hairpin", "GGGAAAUCCC", [0, 0, 0, 1, 1, 1, 1, 0, 0, 0])
        >>> picture = rm.plot_comparison(rna, rm.fold(rna), "((......))")
    """
    rna = as_profile(sequence, reactivities, name=title, start=first_position)
    pairing = pairing_of(first, len(rna))
    ours, theirs = set(pairing.pairs), set(pairing_of(second, len(rna)).pairs)
    groups = {SHARED: ours & theirs, BLUE: ours - theirs, MAGENTA: theirs - ours}
    names = ("In both", f"Only in {labels[0]}", f"Only in {labels[1]}")
    keys = [
        line_key(f"{name} ({len(pairs):,})", colour)
        for name, (colour, pairs) in zip(names, groups.items(), strict=True)
    ]
    if drawing:
        colours = {pair: colour for colour, pairs in groups.items() for pair in pairs}
        return draw_structure(rna, pairing, pair_colours=colours, pair_keys=keys)
    sides = [
        ({colour: sorted(groups[colour]) for colour in (SHARED, own)}, label)
        for own, label in zip((BLUE, MAGENTA), labels, strict=True)
    ]
    rows = Rows.of(len(rna), None, WIDEST_ROW)
    return _arc_page(rna, sides, rows, keys)


def probability_groups(ensemble: Ensemble) -> dict[str, npt.NDArray[np.intp]]:
    """The pairs of each colour, least probable first."""
    i, j, probabilities = ensemble.pairs
    classes = PROBABILITY.classes(probabilities)
    return {
        colour: np.column_stack([i[classes == k], j[classes == k]]).astype(np.intp)
        for k, colour in enumerate(PROBABILITY.colours)
        if k
    }


def probability_keys() -> list[Line2D]:
    """The legend of `probability_groups`."""
    return list(map(line_key, PROBABILITY.labels, PROBABILITY.colours))[1:]


def _arc_page(rna: Profile, sides: Sequence[Side], rows: Rows, keys: Sequence[Line2D]) -> Picture:
    above, *below = arc_tracks(sides, rows)
    tracks = [above, *letters_track(rna, rows), *below]
    # On a genome's scale, single bars would be a smear.
    if rna.reactivities is not None and rows.end - rows.start <= WIDEST_ROW:
        tracks.insert(0, bars_track(rna.reactivities, rows, height=0.5))
    return stack_tracks(tracks, rows, rna, keys)


def arc_tracks(sides: Sequence[Side], rows: Rows) -> list[Track]:
    """A labelled track of arcs by colour and, on the same scale, a second that hangs down."""
    ribbons = [
        {colour: _ribbons(pairs, rows) for colour, pairs in groups.items()} for groups, _ in sides
    ]
    widest = max((r[:, 1] - r[:, 0]).max(initial=1) for side in ribbons for r in side.values())
    # Half circles, flattened if they would be too tall.
    height = float(np.clip(TRACK_WIDTH * widest / rows.width / 2, 0.55, TALLEST_ARCS))
    if len(rows.slices) > 1:
        height = min(height, 0.6)

    def track(by_colour: Mapping[str, npt.NDArray[np.float64]], label: str, down: bool) -> Track:
        def draw(axes: Axes, shown: slice) -> None:
            for colour, ends in by_colour.items():
                seen = ends[(ends[:, 1] > shown.start) & (ends[:, 0] < shown.stop - 1)]
                # An edge keeps hair-thin arcs in sight, differences above all.
                edge = 0.45 if colour in (BLUE, MAGENTA) and rows.width > 1000 else 0.15
                fill_path(axes, _ribbon_path(seen), colour, edge * (rows.width > 300))
            axes.set_ylim((0.51 * widest, 0) if down else (0, 0.51 * widest))

        return Track(height, draw, printable(label, 24))

    return [track(ribbons[k], label, down=k > 0) for k, (_, label) in enumerate(sides)]


def _ribbons(pairs: npt.ArrayLike, rows: Rows) -> npt.NDArray[np.float64]:
    """The outer left, outer right and thickness of each arc that has an end in view.

    Where single pairs can't be told apart, each run of stacked pairs is one ribbon.
    """
    i, j = np.asarray(pairs, np.intp).reshape(-1, 2).T
    seen = ((i >= rows.start) & (i < rows.end)) | ((j >= rows.start) & (j < rows.end))
    i, j = i[seen], j[seen]
    if rows.width <= 300:
        return np.column_stack([i - 0.35, j + 0.35, np.full(len(i), 0.7)])
    order = np.lexsort((i, i + j))
    i, j = i[order], j[order]
    starts = np.flatnonzero((np.diff(i, prepend=-2) != 1) | (np.diff(j, prepend=-2) != -1))
    return np.column_stack([i[starts] - 0.5, j[starts] + 0.5, np.diff(starts, append=len(i))])


def _ribbon_path(ribbons: npt.NDArray[np.float64]) -> Path:
    left, right, thickness = ribbons.T
    middle, outer = (left + right) / 2, (right - left) / 2
    # One cubic curve with these handles is within 2% of a half circle.
    half_circle = np.array([-1, -1 + 4j / 3, 1 + 4j / 3, 1])
    there, back = np.outer(outer, half_circle), np.outer(outer - thickness, half_circle[::-1])
    points = (np.hstack([there, back, there[:, :1]]) + middle[:, None]).ravel()
    return Path(np.column_stack([points.real, points.imag]), np.tile(_RIBBON_CODES, len(ribbons)))
