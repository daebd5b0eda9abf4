"""A reactivity profile as bars, over the Low and High states that the Markov model reads."""

from typing import Literal

import numpy as np
import numpy.typing as npt
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.markers import CARETUPBASE

from rnastructure_markov.core.arrays import FloatArray, runs
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import Profile, as_profile
from rnastructure_markov.plots.figures import Picture
from rnastructure_markov.plots.style import (
    MUTED,
    NO_DATA,
    REACTIVITY,
    STATE_COLOURS,
    box_key,
    letter_colours,
    styled,
)
from rnastructure_markov.plots.tracks import (
    MOST_LETTERS_A_ROW,
    Rows,
    Track,
    draw_boxes,
    letters_track,
    stack_tracks,
    value_axis,
)
from rnastructure_markov.probing.markov import DEFAULT_THRESHOLD
from rnastructure_markov.probing.states import CLIP, HIGH, LOW, discretise

LOWEST_SHOWN = -0.5


@styled
def plot_profile(
    sequence: str | Profile,
    reactivities: npt.ArrayLike | None = None,
    *,
    standard_errors: npt.ArrayLike | None = None,
    threshold: float | Literal["auto"] | None = "auto",
    span: tuple[int, int] | None = None,
    title: str | None = None,
    first_position: int | None = None,
) -> Picture:
    """Plot reactivities as bars, over their Low and High states.

    Args:
        sequence: A `Profile`, or a string.
        reactivities: With a string only: a value a nucleotide, NaN or None if missing.
        standard_errors: For error bars; by default the profile's.
        threshold: From here a state is High, and None shows no states. "auto" is 0.15 for SHAPE and
            None for DMS.
        span: The stretch to show, as the two ends of a slice.
        title, first_position: The heading, and the number of the first nucleotide. By default the
            profile's name and start; with no profile, none and 1.

    Returns:
        A matplotlib figure, whose `save(path)` writes SVG, PDF or PNG.

    Raises:
        InputError: There are no reactivities, they don't fit the sequence, or they come beside a
            profile.

    Example:
        >>> import rnastructure_markov as rm
        >>> rna = rm.Profile("hairpin", "GGGAAAUCCC", [0, 0, 0, 1, 1, 1, 1, 0, 0, 0])
        >>> picture = rm.plot_profile(rna, threshold=0.3)
    """
    rna = as_profile(
        sequence, reactivities, standard_errors=standard_errors, name=title, start=first_position
    )
    values, errors = rna.values_or_missing(), rna.standard_errors
    if np.isnan(values).all():
        raise InputError("there are no reactivities to plot")
    if threshold == "auto":
        threshold = DEFAULT_THRESHOLD if rna.reagent == "shape" else None
    rows = Rows.of(len(rna), span, widest=MOST_LETTERS_A_ROW)
    tracks = [bars_track(values, rows, errors, height=1.3 if len(rows.slices) == 1 else 0.85)]
    keys = reactivity_keys(values[rows.start : rows.end])
    if threshold is not None:
        tracks.append(_states_track(values, threshold))
        keys += [box_key(f"Low (< {threshold:g})", STATE_COLOURS[LOW])]
        keys += [box_key(f"High (≥ {threshold:g})", STATE_COLOURS[HIGH])]
    tracks += letters_track(rna.sequence, letter_colours(values), rows)
    return stack_tracks(tracks, rows, keys, rna.name, rna.start)


def reactivity_keys(values: FloatArray) -> list[Line2D]:
    """The legend of `bars_track`."""
    keys = list(map(box_key, REACTIVITY.labels, REACTIVITY.colours))
    return [*keys, box_key("No data", NO_DATA)] if np.isnan(values).any() else keys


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
            axes.plot(
                cut,
                np.full(len(cut), high),
                marker=CARETUPBASE,
                ls="",
                ms=2.5,
                c=MUTED,
                clip_on=False,
            )
        if errors is not None and rows.lettered:
            axes.vlines(x, part - errors[shown], part + errors[shown], color="#8b949c", lw=0.5)
        axes.axhline(0, color=MUTED, lw=0.4, clip_on=False)
        value_axis(axes, low, high)

    return Track(height, draw, "Reactivity")


def _states_track(values: FloatArray, threshold: float) -> Track:
    states = discretise(values, threshold)

    def draw(axes: Axes, shown: slice) -> None:
        for state, colour in enumerate(STATE_COLOURS):
            _draw_runs(axes, states[shown] == state, shown.start, 0, 1, colour)

    return Track(0.1, draw, "State")


def _draw_runs(
    axes: Axes, mask: npt.NDArray[np.bool_], start: int, low: float, high: float, colour: str
) -> None:
    lefts, rights = runs(mask).T + (start - 0.5)
    draw_boxes(axes, lefts, rights, low, np.full(len(lefts), high), colour)
