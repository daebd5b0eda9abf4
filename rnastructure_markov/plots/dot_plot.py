"""ProbabilityPlot's picture: a dot a pair, coloured by probability."""

from typing import BinaryIO

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.formats.dp import PairProbabilities
from rnastructure_markov.plots.figures import write_figure

_SIDE = 6.0  # inches
_SMALLEST_DOT = 0.6  # points


def write_dot_plot(
    handle: BinaryIO, kind: str, pairs: PairProbabilities, edges: FloatArray, title: str
) -> None:
    """Write "svg" or "ps". `edges` bound the colours' ranges of -log10 of the probability."""
    figure = Figure(figsize=(7.5, 7.5))
    axes = figure.add_axes((0.1, 0.05, _SIDE / 7.5, _SIDE / 7.5))
    colours = colormaps["viridis"](np.linspace(0, 0.95, len(edges) - 1))
    ranges = np.digitize(-np.log10(pairs.probabilities), edges[1:-1])
    size = max(72 * _SIDE / pairs.length, _SMALLEST_DOT)
    legend: list[Patch] = []
    for k in reversed(range(len(colours))):  # the likeliest on top
        x, y = pairs.j[ranges == k] + 1, pairs.i[ranges == k] + 1
        axes.plot(x, y, "s", color=colours[k], markersize=size, markeredgewidth=0)
        legend.insert(0, Patch(color=colours[k], label=f"{edges[k]:.3g} to {edges[k + 1]:.3g}"))
    limits = (0.5, pairs.length + 0.5)
    axes.plot(limits, limits, color="0.6", linewidth=0.5)
    axes.set(xlim=limits, ylim=limits[::-1], xlabel="j", ylabel="i")
    axes.xaxis.set_ticks_position("top")
    axes.xaxis.set_label_position("top")
    axes.legend(handles=legend, title="-log10(probability)", loc="lower left", frameon=False)
    figure.suptitle(title, parse_math=False)
    if kind == "svg":
        write_figure(figure, handle, kind)
    else:
        figure.savefig(handle, format=kind)
