"""Reactivity by position in the commonest tetraloops (Figure 4, Table 2)."""

import re
from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.statistics import signed_rank_p
from rnastructure_markov.core.structure import UNPAIRED, Structure
from rnastructure_markov.datasets.records import Dataset
from rnastructure_markov.probing.states import CLIP

GROUPS = {
    "GAAA": "GAAA",
    "GCAA": "GCAA",
    "UUCG": "UUCG",
    "GNRA": "G.[AG]A",
    "UNCG": "U.CG",
    "all": "....",
}
SIZE = 4


def tetraloop_starts(structure: Structure) -> list[int]:
    """The first unpaired position of each hairpin of four."""
    unpaired = structure.partners == UNPAIRED
    return [i + 1 for i, j in structure.pairs if j - i == SIZE + 1 and unpaired[i + 1 : j].all()]


def position_profiles(dataset: Dataset) -> pd.DataFrame:
    """The mean and standard deviation of clipped reactivity at each position of each group."""
    rows = []
    for group, values in _groups(dataset):
        for position in range(SIZE):
            column = pd.Series(values[:, position])
            rows.append(
                {
                    "loop": group,
                    "loops": len(values),
                    "position": position + 1,
                    "with_data": column.count(),
                    "mean": column.mean(),
                    "sd": column.std(),
                }
            )
    return pd.DataFrame(rows)


def position_tests(dataset: Dataset) -> pd.DataFrame:
    """Two-sided paired Wilcoxon tests between positions, over the loops that have both values."""
    rows = []
    for group, values in _groups(dataset):
        for first, second in combinations(range(SIZE), 2):
            differences = pd.Series(values[:, second] - values[:, first]).dropna()
            rows.append(
                {
                    "loop": group,
                    "first": first + 1,
                    "second": second + 1,
                    "loops": len(differences),
                    "mean_difference": differences.mean(),
                    "p_value": signed_rank_p(np.asarray(differences, np.float64), "two-sided"),
                }
            )
    return pd.DataFrame(rows)


def _groups(dataset: Dataset) -> Iterator[tuple[str, FloatArray]]:
    loops = [
        (rna.sequence[start : start + SIZE], rna.reactivities[start : start + SIZE])
        for rna in dataset
        for start in tetraloop_starts(rna.nested)
    ]
    for group, pattern in GROUPS.items():
        values = [values for letters, values in loops if re.fullmatch(pattern, letters)]
        yield group, np.clip(np.reshape(values, (-1, SIZE)), 0, CLIP)
