"""RNAstructure's dot plot as text: the length, a header, then i, j and -log10 of a probability."""

import re
from dataclasses import dataclass
from typing import TextIO

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.formats.description import Format, Holds
from rnastructure_markov.formats.records import Positions
from rnastructure_markov.formats.source import Readable, as_source
from rnastructure_markov.formats.table.cells import parse_positions, parse_values
from rnastructure_markov.formats.table.reading import split_lines

DP_HEADER = re.compile(r"\W*i\W+j\W+log10", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class PairProbabilities:
    """The 0-based pairs (i, j), i < j, of a sequence, each with its probability."""

    length: int
    i: Positions
    j: Positions
    probabilities: FloatArray


def read_dp(path: Readable) -> PairProbabilities:
    """Read the output of `ProbabilityPlot -t`."""
    source = as_source(path)
    lines = source.lines()
    above = (1, "")
    for line in lines:
        if DP_HEADER.match(line[1]):
            break
        above = line
    else:
        raise source.error("the header i, j, -log10(Probability) was not found")
    length = int(parse_positions([above[1].strip(' \t,;"')], source.name, [above[0]])[0])
    rows = list(split_lines(lines))
    numbers = [number for number, _ in rows]
    for number, cells in rows:
        if len(cells) < 3 or any(cells[3:]):
            raise source.error("expected i, j and -log10 of the probability", number)
    i, j = (parse_positions([c[k] for _, c in rows], source.name, numbers) - 1 for k in (0, 1))
    i, j = np.minimum(i, j), np.maximum(i, j)
    logs = parse_values([cells[2] for _, cells in rows], source.name, numbers)
    if (wrong := (i < 0) | (i == j) | (j >= length) | ~(logs > -1e-3)).any():
        raise source.error(
            f"this is no pair within {length} nucleotides with a probability of at most 1",
            numbers[wrong.argmax()],
        )
    return PairProbabilities(length, i, j, np.minimum(10.0**-logs, 1.0))


def write_dp(
    handle: TextIO, length: int, i: npt.ArrayLike, j: npt.ArrayLike, probabilities: npt.ArrayLike
) -> None:
    """Write the 0-based pairs whose probability is above zero, in order of i and then j."""
    left, right, chances = np.asarray(i), np.asarray(j), np.asarray(probabilities, dtype=float)
    order = np.lexsort((right, left))
    order = order[chances[order] > 0]
    logs = 0.0 - np.log10(np.minimum(chances[order], 1.0))
    handle.write(f"{length}\ni\tj\t-log10(Probability)\n")
    rows = zip((left[order] + 1).tolist(), (right[order] + 1).tolist(), logs.tolist(), strict=True)
    handle.writelines(f"{first}\t{second}\t{log:.6g}\n" for first, second, log in rows)


DOT_PLOT = Format(
    "dp",
    Holds.OTHER,
    test=lambda sample: sample.announces(DP_HEADER),
    refusal="this file holds pair probabilities, not a sequence, profile or structure",
)
