"""A reactivity profile as bars, over the Low and High states that the Markov model reads."""

from typing import Literal

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import Profile, as_profile
from rnastructure_markov.plots.figures import Picture
from rnastructure_markov.plots.style import styled
from rnastructure_markov.plots.tracks import (
    MOST_LETTERS_A_ROW,
    Rows,
    bars_track,
    letters_track,
    stack_tracks,
    states_track,
)
from rnastructure_markov.probing.markov import DEFAULT_THRESHOLD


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
    if threshold is not None:
        tracks.append(states_track(values, threshold))
    return stack_tracks([*tracks, *letters_track(rna, rows)], rows, rna)
