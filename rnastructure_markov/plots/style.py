"""The colours, breaks and type that all pictures and pages share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import matplotlib as mpl
import numpy as np
import numpy.typing as npt
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from rnastructure_markov.formats.tracks import ARC_CLASSES

INK = "#22262b"
MUTED = "#667079"
FAINT = "#c5cbd1"
BLUE = "#1f6fb5"
PURPLE = "#8a4fb0"
MAGENTA = "#d6408b"
SHARED = "#a3abb3"
NO_DATA = "#e4e7ea"
BROWN = "#8c5a2b"
REGION = "#dcebf7"
# The width of a journal's two columns, in inches.
PAGE_WIDTH = 7.2


@dataclass(frozen=True)
class Scale:
    """Classes of a value: `colours[k]` from `breaks[k - 1]` up to, but without, `breaks[k]`."""

    breaks: Sequence[float]
    colours: Sequence[str]
    labels: Sequence[str]

    def classes(self, values: npt.ArrayLike) -> npt.NDArray[np.intp]:
        """Each value's class, or -1 where it is missing."""
        numbers = np.asarray(values, float)
        return np.where(np.isnan(numbers), -1, np.digitize(numbers, self.breaks))


REACTIVITY = Scale(
    (0.4, 0.85), ("#3a4047", "#f5a623", "#d7261e"), ("Reactivity < 0.4", "0.4–0.85", "≥ 0.85")
)
# Pairs under the first break aren't drawn. The classes are those of the files for IGV.
PROBABILITY = Scale(
    [least for least, _, _ in ARC_CLASSES],
    ["none", *(f"#{bytes(colour).hex()}" for _, colour, _ in ARC_CLASSES)],
    ("", "3–10%", "10–30%", "30–80%", "≥ 80%"),
)
STATE_COLOURS = ("#a9cbe8", "#6b3a86")  # Low, High
MEDIAN_COLOURS = ("#3a4047", "#e8734a")  # below the threshold, above it

_SETTINGS: dict[Any, Any] = {
    "font.family": "sans-serif",
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "font.size": 8,
    "text.color": INK,
    # Names come from users' files: a dollar sign is a dollar sign.
    "text.parse_math": False,
    "text.usetex": False,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    "legend.handletextpad": 0.4,
    "legend.handlelength": 1.3,
    "legend.columnspacing": 1.1,
    # Text stays text, so that it can be edited, and the same input gives the same file.
    "svg.fonttype": "none",
    "svg.hashsalt": "rnamarkov",
    "pdf.fonttype": 42,
}

# Runs a function under these settings, and leaves the caller's as they were.
styled = mpl.rc_context(_SETTINGS)


@cache
def _letter_marker(letter: str) -> MarkerStyle:
    """A letter as a centred marker, which a file stores once however often it is used."""
    glyph = TextPath(
        (0, 0), letter, size=1, prop=FontProperties(family="DejaVu Sans", weight="bold")
    )
    box = glyph.get_extents()
    centred = Affine2D().translate(-(box.x0 + box.x1) / 2, -(box.y0 + box.y1) / 2)
    return MarkerStyle(Path(centred.transform(glyph.vertices), glyph.codes))


def draw_letters(
    axes: Axes, points: npt.NDArray[Any], letters: str, colours: Sequence[str], **style: Any
) -> None:
    """Centre a coloured letter on each point, which is a complex number."""
    alike: dict[tuple[str, str], list[int]] = {}
    for position, look in enumerate(zip(letters.upper(), colours, strict=True)):
        alike.setdefault(look, []).append(position)
    for (letter, colour), where in alike.items():
        at, marker = points[where], _letter_marker(letter)
        axes.plot(at.real, at.imag, ls="", marker=marker, mfc=colour, mew=0, snap=False, **style)


def printable(name: str, longest: int = 140) -> str:
    """A name from a user's file as one line, without the characters that XML forbids."""
    line = "".join(letter if letter.isprintable() else " " for letter in name)
    return line if len(line) <= longest else line[: longest - 1] + "…"


def dot_key(label: str, colour: str, edge: str | None = None, marker: str = "o") -> Line2D:
    """A legend entry for a filled mark."""
    return Line2D(
        [], [], ls="", marker=marker, ms=6, mfc=colour, mec=edge or colour, mew=0.6, label=label
    )


def box_key(label: str, colour: str) -> Line2D:
    """A legend entry for a bar or a band."""
    return dot_key(label, colour, marker="s")


def line_key(label: str, colour: str) -> Line2D:
    """A legend entry for a line."""
    return Line2D([], [], color=colour, lw=1.6, label=printable(label, 48))


def legend_shape(keys: Sequence[Artist]) -> tuple[int, float]:
    """The most columns in which a legend fits the page, and about how many points wide they are."""
    widths = [21 + 4.4 * len(str(key.get_label())) for key in keys]
    for rows in range(1, len(keys) + 1):
        # matplotlib fills a column at a time, the first ones fullest.
        columns = np.array_split(widths, math.ceil(len(keys) / rows))
        if (width := sum(map(max, columns))) <= 72 * PAGE_WIDTH:
            return len(columns), width + 10
    return 1, 0
