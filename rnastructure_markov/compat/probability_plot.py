"""ProbabilityPlot"""

from pathlib import Path
from typing import TextIO

import numpy as np

from rnastructure_markov.compat.arguments import Arguments, Flag, Program, count, number
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.dp import PairProbabilities, read_dp, write_dp
from rnastructure_markov.formats.output import atomic_write
from rnastructure_markov.formats.pfs import is_pfs, read_pfs
from rnastructure_markov.formats.source import Source
from rnastructure_markov.formats.table.cells import is_number, parse_values
from rnastructure_markov.formats.table.reading import split_lines

_FAINTEST_DRAWN = 2.0
# A certain pair has -log10 p = 0 give or take rounding, and arnie passes -min 1e-10.
_ROUNDING = 1e-9


def _probability_plot(arguments: Arguments) -> None:
    source = Source(arguments.input)
    to_matrix = arguments.matrix and is_pfs(source)
    if sum(map(bool, (arguments.text, arguments.svg, to_matrix))) > 1:
        raise InputError("choose one output: --text, --svg, or --matrix with a .pfs file")
    drawn = not (arguments.text or to_matrix)
    lowest, highest = arguments.minimum, arguments.maximum
    if highest is None:
        highest = lowest + _FAINTEST_DRAWN if drawn else np.inf
    if lowest > highest:
        raise InputError("--minimum is above --maximum")

    pairs = _read(source, arguments)
    with np.errstate(divide="ignore"):
        logs = -np.log10(pairs.probabilities)
    kept = (logs >= lowest - _ROUNDING) & (logs <= highest)
    pairs = PairProbabilities(pairs.length, pairs.i[kept], pairs.j[kept], pairs.probabilities[kept])
    if drawn:
        from rnastructure_markov.plots.dot_plot import write_dot_plot

        edges = np.linspace(lowest, highest, arguments.entries + 1)
        title = _description(arguments.desc, source.name)
        with atomic_write(arguments.output, binary=True) as picture:
            write_dot_plot(picture, "svg" if arguments.svg else "ps", pairs, edges, title)
    else:
        with atomic_write(arguments.output) as handle:
            if to_matrix:
                _write_matrix(handle, pairs)
            else:
                write_dp(handle, pairs.length, pairs.i, pairs.j, pairs.probabilities)
    arguments.say("Probability dot plot complete.")


def _read(source: Source, arguments: Arguments) -> PairProbabilities:
    if arguments.log10:
        return read_dp(source)
    if arguments.matrix and not is_pfs(source) and b"\0" not in source.head:
        return _read_matrix(source)
    saved = read_pfs(source)
    starts, ends, probabilities = saved.pairs
    return PairProbabilities(
        len(saved.sequence), starts.astype(np.int64), ends.astype(np.int64), probabilities
    )


def _description(given: str | None, default: str) -> str:
    special = {"~~": default, "~default": default, "~none": "", "~file": Path(default).stem}
    return default if given is None else special.get(given, given)


def _read_matrix(source: Source) -> PairProbabilities:
    """Read a square of probabilities, of which one triangle may be zero."""
    rows = [(line, [cell for cell in cells if cell]) for line, cells in split_lines(source.lines())]
    rows = [(line, cells) for line, cells in rows if any(map(is_number, cells[:2]))]
    if not rows:
        raise source.error("the file holds no matrix")
    matrix = np.zeros((len(rows), len(rows)))
    for values, (line, cells) in zip(matrix, rows, strict=True):
        if len(cells) != len(rows):
            raise source.error(f"a matrix of {len(rows)} rows needs as many columns", line)
        values[:] = parse_values(cells, source.name, [line] * len(cells))
        if not ((values >= 0) & (values <= 1)).all():
            raise source.error("a probability must be from 0 to 1", line)
    upper = np.triu(np.where(matrix > 0, matrix, matrix.T), 1)
    i, j = upper.nonzero()
    return PairProbabilities(len(rows), i, j, upper[i, j])


def _write_matrix(handle: TextIO, pairs: PairProbabilities) -> None:
    """Write the symmetric square, a row at a time."""
    rows, columns = np.concatenate((pairs.i, pairs.j)), np.concatenate((pairs.j, pairs.i))
    values = np.tile(pairs.probabilities, 2)
    order = np.argsort(rows, kind="stable")
    for in_row in np.split(order, np.searchsorted(rows[order], np.arange(1, pairs.length))):
        cells = ["0"] * pairs.length
        for column, value in zip(columns[in_row].tolist(), values[in_row].tolist(), strict=True):
            cells[column] = f"{value:.6g}"
        handle.write("\t".join(cells) + "\n")


PROBABILITY_PLOT = Program(
    "Write pair probabilities as text, or draw them. The default output is PostScript.",
    {"input": "input file", "output": "output file"},
    (
        Flag("-t --text", "Write i, j and -log10 of the probability."),
        Flag("--svg", "Draw SVG."),
        Flag("--matrix", "The input is a square of probabilities. From a .pfs file, write one."),
        Flag("--log10", "The input is the output of --text."),
        Flag("-min --minimum", "The lowest -log10 of a probability to show.", number(), 0),
        Flag("-max --maximum", "The highest. [default: none; in pictures, 2 more]", number(0)),
        Flag("-e --entries", "The number of colours.", count(3, 15), 5),
        Flag("--desc", "The picture's title, or ~none, or ~file for the input's bare name.", str),
    ),
    _probability_plot,
)
