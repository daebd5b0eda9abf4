"""Reactivity by position in the commonest tetraloops (Figure 4, Table 2)."""

import re
from collections.abc import Iterator
from itertools import combinations

import pandas as pd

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
    rows = [
        (group, len(loops), position, values.count(), values.mean(), values.std())
        for group, loops in _groups(dataset)
        for position, values in loops.items()
    ]
    return pd.DataFrame(rows, columns=["loop", "loops", "position", "with_data", "mean", "sd"])


def position_tests(dataset: Dataset) -> pd.DataFrame:
    """Two-sided paired Wilcoxon tests between positions, over the loops that have both values."""
    rows = []
    for group, loops in _groups(dataset):
        for first, second in combinations(loops.columns, 2):
            differences = (loops[second] - loops[first]).dropna()
            p_value = signed_rank_p(differences.to_numpy(), "two-sided")
            rows.append((group, first, second, len(differences), differences.mean(), p_value))
    columns = ["loop", "first", "second", "loops", "mean_difference", "p_value"]
    return pd.DataFrame(rows, columns=columns)


def _groups(dataset: Dataset) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each group's clipped reactivities: a row a loop, and a column a position, from 1."""
    loops = [
        (rna.sequence[start : start + SIZE], rna.reactivities[start : start + SIZE])
        for rna in dataset
        for start in tetraloop_starts(rna.nested)
    ]
    for group, pattern in GROUPS.items():
        values = [values for letters, values in loops if re.fullmatch(pattern, letters)]
        yield group, pd.DataFrame(values, columns=range(1, SIZE + 1), dtype=float).clip(0, CLIP)
