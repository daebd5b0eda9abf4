"""Small simulated datasets: sequences made to fit a structure, with noisy reactivities."""

import numpy as np

from rnastructure_markov.core.structure import Structure
from rnastructure_markov.datasets.records import Dataset, ReferenceRna

SHAPES = (
    "..((((...((((....))))..((((.....))))...))))...",
    ".(((((...(((..(((....))))))....)))))..((((.....)))).",
    "((((....))))...((((....((((......))))...))))..",
)


def rna_of(marks, reactivities=None, name="rna", family="family", sequence=None):
    structure = Structure.from_dot_bracket(marks)
    sequence = sequence or marks.translate(str.maketrans("().", "GCA"))
    values = np.zeros(len(marks)) if reactivities is None else reactivities
    return ReferenceRna(name, family, sequence, values, structure, structure)


def simulated_rna(generator, marks, name, family):
    letters = list(generator.choice(list("ACGU"), len(marks)))
    for i, j in Structure.from_dot_bracket(marks).pairs:
        letters[i], letters[j] = generator.choice(["GC", "CG", "AU", "UA"])
    values = generator.exponential([0.8 if mark == "." else 0.25 for mark in marks]).round(3)
    values[generator.random(len(marks)) < 0.05] = np.nan
    return rna_of(marks, values, name, family, "".join(letters))


def simulated_dataset(families=5, members=2, seed=0):
    generator = np.random.default_rng(seed)
    return Dataset(
        simulated_rna(generator, SHAPES[(f + m) % len(SHAPES)], f"rna{f}_{m}", f"family{f}")
        for f in range(families)
        for m in range(1 + (members - 1) * (f % 2))
    )


def random_structure(generator, length):
    """A nested structure, with isolated pairs, bulges and multiloops."""
    if length < 5 or generator.random() < 0.05:
        return "." * length
    choice = generator.random()
    if choice < 0.55:
        return f"({random_structure(generator, length - 2)})"
    cut = generator.integers(1, length) if choice < 0.75 else generator.integers(1, 5)
    parts = [random_structure(generator, cut), random_structure(generator, length - cut)]
    return "".join(generator.permutation(parts))
