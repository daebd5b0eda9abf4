"""Tracks along a sequence, and the page that stacks them and wraps them into rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.markers import CARETUPBASE
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from rnastructure_markov.core.arrays import BoolArray, FloatArray, runs
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.plots.figures import Picture
from rnastructure_markov.plots.style import (
    INK,
    MUTED,
    NO_DATA,
    PAGE_WIDTH,
    REACTIVITY,
    SHARED,
    STATE_COLOURS,
    box_key,
    draw_letters,
    legend_shape,
    printable,
)
from rnastructure_markov.probing.states import CLIP, discretise

# In inches.
LEFT, RIGHT, GAP, RULER, LINE = 0.68, 0.26, 0.07, 0.36, 0.2
TRACK_WIDTH = PAGE_WIDTH - LEFT - RIGHT
MOST_LETTERS_A_ROW, MOST_ROWS = 125, 6
LOWEST_SHOWN = -0.5


@dataclass(frozen=True)
class Track:
    """`draw` fills axes for a slice of the sequence; nucleotide k is centred on x = k."""

    height: float  # inches
    draw: Callable[[Axes, slice], None]
    label: str = ""
    keys: Sequence[Artist] = ()  # its entries in the legend


@dataclass(frozen=True)
class Rows:
    """How the shown part of a sequence is broken into rows."""

    start: int
    end: int
    width: int  # nucleotides a row

    @classmethod
    def of(cls, length: int, span: tuple[int, int] | None, widest: int) -> "Rows":
        """Even rows of up to `widest` nucleotides, or wider if there would be too many."""
        start, end = span or (0, length)
        if not 0 <= start < end <= length:
            raise InputError(f"{start + 1}-{end} is not a stretch of the {length} nucleotides")
        count = min(MOST_ROWS, math.ceil((end - start) / widest))
        return cls(start, end, math.ceil((end - start) / count))

    @property
    def slices(self) -> list[slice]:
        starts = range(self.start, self.end, self.width)
        return [slice(start, min(start + self.width, self.end)) for start in starts]

    @property
    def lettered(self) -> bool:
        return self.width <= MOST_LETTERS_A_ROW


def stack_tracks(
    tracks: Sequence[Track], rows: Rows, rna: Profile, keys: Sequence[Artist] = ()
) -> Picture:
    """Draw every track in every row, over a ruler. The legend has `keys`, and then the tracks'."""
    title, keys = printable(rna.name), [*keys, *(key for track in tracks for key in track.keys)]
    columns, _ = legend_shape(keys)
    head = 0.36 if title else 0.12
    foot = 0.14 + (0.08 + LINE * math.ceil(len(keys) / columns))
    row_height = sum(track.height + GAP for track in tracks) + RULER
    height = head + row_height * len(rows.slices) + foot
    figure = Picture(figsize=(PAGE_WIDTH, height))
    top = height - head
    for shown in rows.slices:
        width = TRACK_WIDTH * (shown.stop - shown.start) / rows.width
        for track in tracks:
            top -= track.height + GAP
            box = (LEFT / PAGE_WIDTH, top / height, width / PAGE_WIDTH, track.height / height)
            axes = figure.add_axes(
                box, xlim=(shown.start - 0.5, shown.stop - 0.5), facecolor="none"
            )
            axes.set(xticks=[], yticks=[])
            axes.spines[["left", "bottom"]].set_visible(False)
            track.draw(axes, shown)
            _label(axes, track, width)
        _ruler(axes, shown, rows.width, rna.start)
        top -= RULER
    axes.set_xlabel("Position (nt)")
    if title:
        size = min(10, 1.6 * 72 * TRACK_WIDTH / len(title))
        figure.text(LEFT / PAGE_WIDTH, 1 - 0.2 / height, title, size=size, va="center")
    figure.legend(handles=keys, loc="lower center", ncols=columns)
    return figure


def _label(axes: Axes, track: Track, width: float) -> None:
    if track.height < 0.3:
        axes.set_ylabel(track.label, rotation=0, ha="right", va="center", size=7)
    else:
        axes.set_ylabel(track.label, va="center", size=7.5)
        axes.yaxis.set_label_coords(-0.48 / width, 0.5)


def _ruler(axes: Axes, shown: slice, row_width: int, first_position: int) -> None:
    first, last = shown.start + first_position, shown.stop - 1 + first_position
    locator = MaxNLocator(9, steps=[1, 2, 5, 10], integer=True)
    numbers = [int(n) for n in locator.tick_values(first, first + row_width) if first <= n <= last]
    axes.set_xticks([n - first_position for n in numbers], [f"{n:,}" for n in numbers], size=7)
    axes.spines["bottom"].set(visible=True, position=("outward", 2))


def _value_axis(axes: Axes, low: float, high: float) -> None:
    """Give a track a scale at its left."""
    axes.set_ylim(low, high)
    axes.yaxis.set_major_locator(
        MaxNLocator(3 + (axes.bbox.height > 0.8 * axes.figure.dpi), steps=[1, 2, 5, 10])
    )
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.tick_params(axis="y", labelsize=7, length=2.5)
    axes.spines["left"].set(visible=True, position=("outward", 3))


def fill_path(axes: Axes, path: Path, colour: str, edge: float = 0) -> None:
    """Fill many shapes as one, which is far quicker to draw and to open than one at a time."""
    # add_patch would measure every curve to widen limits that are already set.
    axes.add_artist(PathPatch(path, facecolor=colour, edgecolor=colour, lw=edge, snap=False))


def draw_boxes(
    axes: Axes, left: FloatArray, right: FloatArray, low: float, high: FloatArray, colour: str
) -> None:
    """Draw rectangles from a common baseline."""
    base = np.full(len(left), low)
    corners = np.array([[left, base], [left, high], [right, high], [right, base]])
    fill_path(axes, Path.make_compound_path_from_polys(corners.transpose(2, 0, 1)), colour)


def letters_track(rna: Profile, rows: Rows) -> list[Track]:
    """The sequence in the colours of its reactivities, if there is room for it."""
    palette = (*REACTIVITY.colours, INK if rna.reactivities is None else SHARED)

    def draw(axes: Axes, shown: slice) -> None:
        size = min(5.0, 0.86 * 72 * TRACK_WIDTH / rows.width)
        colours = [palette[k] for k in REACTIVITY.classes(rna.values_or_missing()[shown])]
        points = np.arange(shown.start, shown.stop)
        draw_letters(axes, points, rna.sequence[shown], colours, ms=size, clip_on=False)

    return [Track(0.03, draw)] if rows.lettered else []


def area_track(
    values: FloatArray, label: str, baseline: float, colours: tuple[str, str], rows: Rows
) -> Track:
    """A curve filled from a baseline, in one colour below it and another above. NaN is a gap."""
    known = np.append(values[rows.start : rows.end], baseline)
    low, high = min(0, np.nanmin(known)), max(0.1, np.nanmax(known) * 1.05)

    def draw(axes: Axes, shown: slice) -> None:
        part = values[shown]
        # A median is level for many positions, which need only their two ends.
        starts = np.flatnonzero(np.append(True, np.diff(np.nan_to_num(part, nan=-1e9)) != 0))
        x = np.append(starts, len(part)).repeat(2)[1:-1] + shown.start - 0.5
        levels = np.nan_to_num(part[starts], nan=baseline).repeat(2)
        for side, colour in zip((np.minimum, np.maximum), colours, strict=True):
            y = np.concatenate([[baseline], side(levels, baseline), [baseline]])
            fill_path(axes, Path(np.column_stack([np.pad(x, 1, "edge"), y])), colour)
        measured = np.where(np.isnan(part[starts]), np.nan, baseline).repeat(2)
        axes.plot(x, measured, color=MUTED, lw=0.4, clip_on=False)
        _value_axis(axes, low, high)

    return Track(0.75 if len(rows.slices) == 1 else 0.5, draw, label)


def bar_limits(values: FloatArray) -> tuple[float, float]:
    """The range of the axis. A few extreme values shouldn't flatten all the others."""
    known = np.append(values[~np.isnan(values)], [0, 1])
    return max(LOWEST_SHOWN, known.min()), min(CLIP, known.max() * 1.05)


def bars_track(
    values: FloatArray, rows: Rows, errors: FloatArray | None = None, height: float = 0.85
) -> Track:
    """Bars by reactivity class. A triangle marks one that is cut, and a grey band no data."""
    low, high = bar_limits(values[rows.start : rows.end])
    half = 0.42 if rows.width <= 300 else 0.5

    def draw(axes: Axes, shown: slice) -> None:
        x, part = np.arange(shown.start, shown.stop, dtype=float), values[shown]
        classes = REACTIVITY.classes(part)
        _draw_runs(axes, classes < 0, shown.start, low, high, NO_DATA)
        for k, colour in enumerate(REACTIVITY.colours):
            at = x[classes == k]
            draw_boxes(axes, at - half, at + half, 0, part[classes == k].clip(low, high), colour)
        if rows.width <= 1000:
            cut = x[part > high]
            tops = np.full(len(cut), high)
            axes.plot(cut, tops, marker=CARETUPBASE, ls="", ms=2.5, c=MUTED, clip_on=False)
        if errors is not None and rows.lettered:
            axes.vlines(x, part - errors[shown], part + errors[shown], color="#8b949c", lw=0.5)
        axes.axhline(0, color=MUTED, lw=0.4, clip_on=False)
        _value_axis(axes, low, high)

    keys = list(map(box_key, REACTIVITY.labels, REACTIVITY.colours))
    if np.isnan(values[rows.start : rows.end]).any():
        keys.append(box_key("No data", NO_DATA))
    return Track(height, draw, "Reactivity", keys)


def states_track(values: FloatArray, threshold: float) -> Track:
    """A thin band of the Low and High states."""
    states = discretise(values, threshold)

    def draw(axes: Axes, shown: slice) -> None:
        for state, colour in enumerate(STATE_COLOURS):
            _draw_runs(axes, states[shown] == state, shown.start, 0, 1, colour)

    labels = f"Low (< {threshold:g})", f"High (≥ {threshold:g})"
    return Track(0.1, draw, "State", list(map(box_key, labels, STATE_COLOURS)))


def _draw_runs(
    axes: Axes, mask: BoolArray, start: int, low: float, high: float, colour: str
) -> None:
    lefts, rights = runs(mask).T + (start - 0.5)
    draw_boxes(axes, lefts, rights, low, np.full(len(lefts), high), colour)
