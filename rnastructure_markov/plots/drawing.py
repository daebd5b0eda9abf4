"""The drawing of a secondary structure, coloured by reactivity."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import numpy.typing as npt
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from rnastructure_markov.core.profile import Profile, as_profile
from rnastructure_markov.core.structure import Prediction, Structure, pairing_of
from rnastructure_markov.plots.figures import Picture
from rnastructure_markov.plots.geometry.layout import Layout, Pair, lay_out
from rnastructure_markov.plots.geometry.shapes import Points
from rnastructure_markov.plots.style import (
    FAINT,
    INK,
    MUTED,
    PAGE_WIDTH,
    PURPLE,
    REACTIVITY,
    dot_key,
    draw_letters,
    legend_shape,
    line_key,
    printable,
    styled,
)

# In steps of the backbone.
NUCLEOTIDE_DIAMETER = 0.92
BORDER = 3.5
# A step of the backbone in points: a large RNA gets a larger page before it gets smaller letters.
LARGEST_STEP, SMALLEST_STEP = 12.0, 3.0
# Fill, edge and letter of a nucleotide, by reactivity class; -1 is no data.
INKS = {
    -1: ("white", FAINT, MUTED),
    0: (REACTIVITY.colours[0], REACTIVITY.colours[0], "white"),
    1: (REACTIVITY.colours[1], REACTIVITY.colours[1], INK),
    2: (REACTIVITY.colours[2], REACTIVITY.colours[2], "white"),
}
UNPROBED_INKS = ("white", MUTED, INK)


class Drawing(Picture):
    """A picture of a structure, which knows where its nucleotides are."""

    places: Points  # in points from the top left corner, as SVG counts
    step: float  # one step of the backbone, in points


@styled
def draw_structure(
    sequence: str | Profile,
    structure: str | Structure | Prediction,
    reactivities: npt.ArrayLike | None = None,
    *,
    title: str | None = None,
    first_position: int | None = None,
    pair_colours: Mapping[Pair, str] | None = None,
    pair_keys: Sequence[Line2D] = (),
    quick: bool = False,
) -> Drawing:
    """Draw a structure. Crossing pairs are lines across it; nothing else overlaps.

    Args:
        sequence: A `Profile`, or a string.
        reactivities: With a string only: a value a nucleotide, NaN or None if missing.
        structure: Dot-bracket text, a `Structure` or a `Prediction`.
        title, first_position: The heading, and the number of the first nucleotide. By default the
            profile's name and start; with no profile, none and 1.
        pair_colours: Colours for 0-based pairs. One that the structure lacks is added as a line.
        pair_keys: Legend entries that explain those colours.
        quick: Take the first layout, not the most compact of several.

    Returns:
        A matplotlib figure, whose `save(path)` writes SVG, PDF or PNG.

    Raises:
        InputError: The arguments don't fit the sequence, or a profile comes with reactivities.

    Example:
        >>> import rnastructure_markov as rm
        >>> rna = rm.Profile("hairpin", "GGGAAAUCCC", [0, 0, 0, 1, 1, 1, 1, 0, 0, 0])
        >>> picture = rm.draw_structure(rna, rm.fold(rna))
    """
    rna = as_profile(sequence, reactivities, name=title, start=first_position)
    layout = lay_out(pairing_of(structure, len(rna)), quick)
    keys = list(pair_keys)
    if layout.crossing and not pair_colours:
        keys.append(line_key("Crossing pair", PURPLE))
    if rna.reactivities is None:
        inks = [UNPROBED_INKS] * len(rna)
    else:
        classes = REACTIVITY.classes(rna.reactivities)
        inks = [INKS[k] for k in classes]
        missing = [dot_key("No data", *INKS[-1][:2])] if (classes < 0).any() else []
        keys = [*map(dot_key, REACTIVITY.labels, REACTIVITY.colours), *missing, *keys]

    figure, axes, step = _page(layout, printable(rna.name), keys)
    for line in layout.backbone:
        axes.plot(line.real, line.imag, color="#9aa3ab", lw=0.11 * step, zorder=1)
    lines = _draw_pairs(axes, layout, pair_colours or {}, step)
    _draw_nucleotides(axes, layout.points, rna.sequence, inks, step)
    _draw_numbers(axes, layout, lines, rna.start, step)
    corner = complex(axes.get_xlim()[0], axes.get_ylim()[1])
    head = (1 - axes.get_position().y1) * figure.get_figheight() * 72
    figure.places, figure.step = (layout.points - corner).conj() * step + 1j * head, step
    return figure


def _page(layout: Layout, title: str, keys: Sequence[Line2D]) -> tuple[Drawing, Axes, float]:
    """A figure that fits the layout, and the size in points of one step on it."""
    points = np.concatenate(layout.backbone)
    width, height = np.ptp(points.real) + 2 * BORDER, np.ptp(points.imag) + 2 * BORDER
    step = np.clip(72 * PAGE_WIDTH / max(width, height / 1.25), SMALLEST_STEP, LARGEST_STEP)
    # Headings grow with a page that will be seen scaled down.
    zoom = max(1.0, width * step / 72 / PAGE_WIDTH)
    columns, legend_width = legend_shape(keys)
    head = zoom * (22 if title else 0)
    foot = zoom * ((12 + 13 * -(-len(keys) // columns)) if keys else 0)
    text_width = max(6.0 * len(title), legend_width)
    page_width = max(width * step, min(text_width, 72 * PAGE_WIDTH))
    page_height = height * step + head + foot

    figure = Drawing(figsize=(page_width / 72, page_height / 72))
    axes = figure.add_axes((0, foot / page_height, 1, height * step / page_height))
    axes.set_axis_off()
    middle = (points.real.min() + points.real.max()) / 2
    axes.set_xlim(middle - page_width / step / 2, middle + page_width / step / 2)
    axes.set_ylim(points.imag.min() - BORDER, points.imag.max() + BORDER)
    if title:
        size = zoom * min(10, 1.6 * page_width / zoom / len(title))
        figure.text(0.5, 1 - 0.6 * head / page_height, title, size=size, ha="center", va="center")
    if keys:
        figure.legend(
            handles=keys, loc="lower center", ncols=columns, fontsize=7.5 * zoom, markerscale=zoom
        )
    return figure, axes, float(step)


def _draw_pairs(
    axes: Axes, layout: Layout, colours: Mapping[Pair, str], step: float
) -> list[Points]:
    """Draw the rungs and the lines across the picture, and return those lines."""

    def by_colour(pairs: Iterable[Pair], default: str) -> Iterator[tuple[str, Points]]:
        groups: dict[str, list[Pair]] = {}
        for pair in pairs:
            groups.setdefault(colours.get(pair, default), []).append(pair)
        return ((colour, layout.points[np.array(group)]) for colour, group in groups.items())

    for colour, ends in by_colour(layout.nested, MUTED):
        _draw_segments(axes, ends, color=colour, lw=(0.3 if colours else 0.16) * step, zorder=2)
    # A slight bow keeps a line from hiding behind a straight run of nucleotides.
    along = np.linspace(0, 1, 17)
    bow = along - 0.25j * along * (1 - along)
    across = sorted({*layout.crossing, *colours} - set(layout.nested))
    drawn: list[Points] = []
    for colour, ends in by_colour(across, PURPLE):
        lines = ends[:, :1] + np.diff(ends) * bow
        _draw_segments(axes, lines, color=colour, lw=0.12 * step, zorder=0, alpha=0.75)
        drawn += list(lines)
    return drawn


def _draw_segments(axes: Axes, ends: Points, **style: object) -> None:
    # One line with gaps is one element in an SVG file.
    line = np.column_stack([ends, np.full(len(ends), complex(np.nan, np.nan))]).ravel()
    axes.plot(line.real, line.imag, solid_capstyle="butt")[0].set(**style)


def _draw_nucleotides(
    axes: Axes, points: Points, letters: str, inks: Sequence[tuple[str, str, str]], step: float
) -> None:
    # Markers are stored once and reused, which keeps a genome's file small and quick to draw.
    size = (NUCLEOTIDE_DIAMETER - 0.05) * step
    for look in dict.fromkeys(inks):
        at, (fill, edge, _) = points[[ink == look for ink in inks]], look
        axes.plot(at.real, at.imag, "o", ms=size, mfc=fill, mec=edge, mew=0.05 * step, snap=False)
    draw_letters(axes, points, letters, [ink for _, _, ink in inks], ms=0.5 * step)


def _draw_numbers(
    axes: Axes, layout: Layout, lines: Sequence[Points], first_position: int, step: float
) -> None:
    """Mark the ends and round positions, each where there is most room; skip one that has none."""
    points = layout.points
    every = 10 if len(points) <= 200 else 20 if len(points) <= 700 else 50
    height = max(0.7, min(1.5, 5.5 / step))
    labels = {
        k: str(k + first_position) for k in range(-first_position % every, len(points), every)
    }
    ends = {0: "5′", len(points) - 1: "3′"}
    labels = ends | {k: text for k, text in labels.items() if k not in ends}

    rungs = points[np.array(layout.nested, int).reshape(-1, 2)].mean(axis=1)
    drawn = np.concatenate([rungs, *map(_filled_in, [*layout.backbone, *lines])])
    drawn = drawn[drawn.real.argsort()]
    across = drawn.real.copy()
    directions = np.exp(2j * np.pi * np.arange(24) / 24)
    placed: Points = np.empty(0, complex)
    ticks = []
    left, right = axes.get_xlim()
    for position, text in labels.items():
        half_width = 0.28 * height * len(text)
        tick = 0.6 if position in ends else 1.05
        to_edge = np.hypot(half_width * directions.real, 0.45 * height * directions.imag)
        centres = points[position] + directions * (tick + 0.2 + to_edge)
        # Room is judged along the text, and at the tip of the tick.
        along = centres[:, None] + np.linspace(-1, 1, 3) * max(0, half_width - 0.4 * height)
        probes = np.column_stack([along, points[position] + directions * 1.3])
        # The nucleotide itself is drawn, so nothing twice as far from it as a probe is nearer.
        here, reach = points[position], 2 * abs(probes - points[position]).max()
        near = drawn[slice(*across.searchsorted([here.real - reach, here.real + reach]))]
        near = near[abs(near - here) <= reach]
        distances = abs(probes[..., None] - near).min(axis=-1)
        room = distances[:, :3].min(axis=1) - 0.4 * height - 0.6
        room[(centres.real - half_width < left) | (centres.real + half_width > right)] = -9
        for other in placed[abs(placed - here) < reach + 2 * half_width + 0.6]:
            room = np.minimum(room, abs(centres - other) - 2 * half_width - 0.3)
        # Of directions that are clear enough, the roomiest wins.
        best = np.argmax(np.minimum(room, 0.3) + distances[:, 3] + 1e-6 * room)
        if room[best] < 0 and position not in ends:
            continue
        placed = np.append(placed, centres[best])
        size, colour = height * step * 1.2, INK
        if position not in ends:
            size, colour = height * step, MUTED
            ticks.append(points[position] + directions[best] * np.array([0.55, tick]))
        x, y = centres[best].real, centres[best].imag
        axes.text(x, y, text, size=size, color=colour, ha="center", va="center_baseline")
    if ticks:
        _draw_segments(axes, np.array(ticks), color=MUTED, lw=0.06 * step)


def _filled_in(line: Points) -> Points:
    """The points of a line, with more along its stretched parts."""
    long = np.flatnonzero(abs(np.diff(line)) > 1.3)
    parts = [np.linspace(line[k], line[k + 1], int(abs(line[k + 1] - line[k])) + 2) for k in long]
    return np.concatenate([line, *parts])
