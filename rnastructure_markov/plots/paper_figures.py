"""Counterparts of the paper's Figures 2 to 6."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes

from rnastructure_markov.analysis.motifs import SUPERCLASSES
from rnastructure_markov.analysis.reproduction import TetraloopExample
from rnastructure_markov.analysis.tetraloops import SIZE
from rnastructure_markov.analysis.transitions import TEST_THRESHOLD
from rnastructure_markov.plots.drawing import draw_structure
from rnastructure_markov.plots.figures import Picture
from rnastructure_markov.plots.style import BLUE, INK, MUTED, PAGE_WIDTH, PURPLE, styled
from rnastructure_markov.probing.tetraloop import REACTIVE_POSITIONS

_ORANGE, _GREEN, _RED = "#e08a00", "#1d8a4e", "#c8372d"
# Each estimate's label, colour, and the column that counts its data.
_ESTIMATES = {
    "p_high_after_high": ("P(High|High)", _ORANGE, "links_from_high"),
    "p_high": ("P(High)", _RED, "nucleotides"),
    "p_high_after_low": ("P(High|Low)", BLUE, "links_from_low"),
}
CLASSIFIER_LABELS = {
    "iid": "i.i.d.",
    "first-order": "First-order",
    "dropend": "Dropend",
    "combined": "Combined",
    "3-mer": "3-mer",
}
METRIC_LABELS = {
    "auc": "AUC",
    "average_precision": "Average precision",
    "f1": "F1",
    "accuracy": "Accuracy",
}
# Nucleotides shown on each side of the example's tetraloop, at least.
_FLANK = 18


def _panels(
    titles: Sequence[str], height: float = 2.6, sharey: bool = False
) -> tuple[Picture, list[Axes]]:
    figure = Picture(figsize=(PAGE_WIDTH, height), layout="constrained")
    panels = list(figure.subplots(1, len(titles), sharey=sharey))
    for axes, title in zip(panels, titles, strict=True):
        axes.set_title(title, fontsize=8.5)
    return figure, panels


def _legend(figure: Picture, axes: Axes) -> None:
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5)


@styled
def transitions_figure(transitions: pd.DataFrame, scheme: str) -> Picture:
    """Figure 2: probabilities (solid) and the counts behind them (dashed), against t."""
    figure, panels = _panels(SUPERCLASSES[scheme], 2.9)
    for axes, group in zip(panels, SUPERCLASSES[scheme], strict=True):
        rows, counts = transitions[transitions["group"] == group], axes.twinx()
        for column, (label, colour, count) in _ESTIMATES.items():
            axes.plot(rows["threshold"], rows[column], color=colour, label=label)
            counts.plot(rows["threshold"], rows[count], color=colour, ls="--", lw=0.8)
        axes.set(xlabel="Threshold t", ylabel="Probability", ylim=(0, 1))
        counts.set(ylabel="Data points (dashed)", ylim=(0, None))
        counts.spines["right"].set_visible(True)
    _legend(figure, panels[0])
    return figure


@styled
def positions_figure(positions: pd.DataFrame) -> Picture:
    """Probabilities along the arms of loops, counted from either end."""
    figure, panels = _panels(["From the 5′ end", "From the 3′ end"], 2.4)
    loops = positions[positions["group"] == SUPERCLASSES["in"][1]]
    for axes, side in zip(panels, (loops["position"] > 0, loops["position"] < 0), strict=True):
        rows = loops[side]
        for column, (label, colour, _) in _ESTIMATES.items():
            axes.plot(rows["position"], rows[column], "o-", ms=3, color=colour, label=label)
        axes.set(xlabel="Nucleotide or link", ylabel="Probability", ylim=(0, 1))
    _legend(figure, panels[0])
    return figure


@styled
def classifier_figure(means: pd.DataFrame, scheme: str) -> Picture:
    """Figure 3: each metric against t."""
    figure, panels = _panels(list(METRIC_LABELS.values()))
    colours = (INK, BLUE, _ORANGE, _GREEN, PURPLE)
    for axes, metric in zip(panels, METRIC_LABELS, strict=True):
        for (model, label), colour in zip(CLASSIFIER_LABELS.items(), colours, strict=True):
            rows = means[(means["scheme"] == scheme) & (means["model"] == model)]
            style = "--" if model == "iid" else "-"
            axes.plot(rows["threshold"], rows[metric], style, color=colour, lw=1, label=label)
        axes.set(xlabel="Threshold t", xticks=[0.1, 0.4, 0.7, 1.0])
    _legend(figure, panels[0])
    return figure


@styled
def tetraloops_figure(profiles: pd.DataFrame) -> Picture:
    """Figure 4: mean reactivity by position, with one standard deviation."""
    groups = {loop: profiles[profiles["loop"] == loop] for loop in REACTIVE_POSITIONS}
    titles = [f"{loop} (n = {rows['loops'].iloc[0]})" for loop, rows in groups.items()]
    figure, panels = _panels(titles, 2.2, sharey=True)
    for axes, (loop, rows) in zip(panels, groups.items(), strict=True):
        axes.errorbar(rows["position"], rows["mean"], rows["sd"], fmt="o-", color=BLUE, capsize=3)
        axes.axhline(TEST_THRESHOLD, color=_RED, ls="--", lw=0.8)
        axes.set_xticks(rows["position"], [f"{letter}{k}" for k, letter in enumerate(loop, 1)])
        axes.set_xlim(0.5, SIZE + 0.5)
    panels[0].set_ylabel("Reactivity")
    return figure


@styled
def beta_figure(grid: pd.DataFrame) -> Picture:
    """Figure 5: F1 against β, with a thin line for each α but the paper's 0."""
    titles = {"flexible_nested": "Flexible, nested", "exact_nested": "Exact, nested"}
    figure, panels = _panels(list(titles.values()))
    others = iter((_GREEN, PURPLE, _ORANGE, _RED))
    for alpha, rows in grid.groupby("alpha"):
        colour, style = (BLUE, "o-") if alpha == 0 else (next(others, MUTED), "--")
        for axes, column in zip(panels, titles, strict=True):
            axes.plot(rows["beta"], rows[column], style, ms=3, lw=1, c=colour, label=f"α = {alpha}")
            axes.set(xlabel="β (kcal/mol)", ylabel="F1 (%)")
            axes.ticklabel_format(useOffset=False)
    _legend(figure, panels[0])
    return figure


def example_figures(example: TetraloopExample) -> list[Picture]:
    """Figure 6: the tetraloop's surroundings, without the term, with it, and in the reference."""
    rna = example.rna
    start, stop = max(0, example.start - _FLANK), min(len(rna), example.start + SIZE + _FLANK)
    structures = {
        "Without the term": example.without_term,
        "With the term": example.with_term,
        "Reference": rna.nested,
    }
    sequence, values = rna.sequence[start:stop], rna.reactivities[start:stop]
    return [
        draw_structure(
            sequence, structure.within(start, stop), values, title=title, first_position=start + 1
        )
        for title, structure in structures.items()
    ]
