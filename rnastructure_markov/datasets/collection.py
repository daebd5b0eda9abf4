"""Several datasets under one folder, whose families.tsv names each RNA as FOLDER/NAME."""

import os
from dataclasses import replace
from pathlib import Path, PurePosixPath

from rnastructure_markov.datasets.loading import FAMILIES_FILE, load_dataset
from rnastructure_markov.datasets.records import Dataset
from rnastructure_markov.formats.families import read_families
from rnastructure_markov.quality.reagent import Likely, likely_reagent


def load_collection(folder: str | os.PathLike[str]) -> Dataset:
    """Read every folder that the table names. Profiles stay as published; reagents are told."""
    table = Path(folder, FAMILIES_FILE)
    parts = dict.fromkeys(PurePosixPath(name).parent for name in read_families(table))
    return Dataset(
        replace(
            rna,
            name=str(part / rna.name),
            reagent="dms"
            if likely_reagent(rna.sequence, rna.reactivities) is Likely.DMS
            else "shape",
        )
        for part in parts
        for rna in load_dataset(Path(folder, part), families=table)
    )


def family_folds(dataset: Dataset, count: int) -> list[list[str]]:
    """Deal the families into folds of similar size, by their RNAs' number and length alone."""
    sizes = {f: sum(len(rna) ** 0.5 for rna in dataset.only(f)) for f in dataset.families}
    folds: list[list[str]] = [[] for _ in range(min(count, len(sizes)))]
    for family in sorted(sizes, key=lambda family: -sizes[family]):
        min(folds, key=lambda fold: sum(sizes[member] for member in fold)).append(family)
    return folds
