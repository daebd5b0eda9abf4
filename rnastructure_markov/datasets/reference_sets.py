"""Giving a dataset's profiles the checks of reagent and scale that single files get."""

import warnings
from dataclasses import replace

from rnastructure_markov.core.errors import InputError, InputWarning
from rnastructure_markov.datasets.records import Dataset
from rnastructure_markov.formats.records import Rows
from rnastructure_markov.inputs.preparation import place, settle_reagent, settle_scale
from rnastructure_markov.probing.models import DEFAULT_MODELS


def prepare_dataset(
    dataset: Dataset, *, normalise: str = "auto", reagent: str | None = None
) -> Dataset:
    """Return the dataset with each RNA's reagent told, and its profile on the models' scale."""
    if reagent not in (None, *DEFAULT_MODELS):
        raise InputError(f"unknown reagent {reagent!r}; choose {' or '.join(DEFAULT_MODELS)}")
    rnas = []
    noted: dict[str, list[str]] = {}
    for rna in dataset:
        placed = place(Rows(rna.name, rna.reactivities), rna.sequence)
        try:
            settle_reagent(placed, reagent)
            settle_scale(placed, normalise)
        except InputError as error:
            raise InputError(f"{rna.name}: {error}") from None
        rnas.append(replace(rna, reactivities=placed.values, reagent=placed.reagent))
        for note in placed.notes:
            noted.setdefault(note, []).append(rna.name)
    for note, names in noted.items():
        others = f" and {len(names) - 1} more" if len(names) > 1 else ""
        warnings.warn(f"{names[0]}{others}: {note}", InputWarning, stacklevel=2)
    return Dataset(rnas)
