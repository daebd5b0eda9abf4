"""Scoring files of predicted structures against files of references."""

import os
from pathlib import Path

import pandas as pd

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.datasets.loading import check_same_rna
from rnastructure_markov.folding.nesting import nested_by_energy
from rnastructure_markov.formats.description import Holds
from rnastructure_markov.formats.records import NamedStructure
from rnastructure_markov.formats.registry import endings, read_structures
from rnastructure_markov.interpret.scoring import score

_SUFFIXES = endings(Holds.STRUCTURES)


def score_files(
    predicted: str | os.PathLike[str], reference: str | os.PathLike[str], *, nested: bool = False
) -> pd.DataFrame:
    """Sensitivity, PPV and F1 (%) of each predicted structure, flexible and exact.

    Each path is a file or a folder. With several references, they are matched by name.
    `nested` removes the references' pseudoknots first.
    """
    references: dict[str, NamedStructure] = {}
    for name, entry in _read(reference):
        references.setdefault(name, entry)
    rows = []
    for name, entry in _read(predicted):
        known = _reference_for(name, references, reference)
        try:
            check_same_rna(known.sequence, entry.sequence, ("prediction", "reference"))
        except InputError as error:
            raise InputError(f"{name}: {error}", predicted) from None
        truth = nested_by_energy(known.sequence, known.structure) if nested else known.structure
        row: dict[str, object] = {
            "name": name,
            "predicted_pairs": len(entry.structure.pairs),
            "reference_pairs": len(truth.pairs),
        }
        for scoring in ("flexible", "exact"):
            result = score(entry.structure, truth, flexible=scoring == "flexible")
            for measure in ("sensitivity", "ppv", "f1"):
                row[f"{scoring}_{measure}"] = 100 * getattr(result, measure)
        rows.append(row)
    return pd.DataFrame(rows)


def _reference_for(
    name: str, references: dict[str, NamedStructure], path: str | os.PathLike[str]
) -> NamedStructure:
    if len(references) == 1:
        return next(iter(references.values()))
    for key in (name, *name.split()[:1]):
        if key in references:
            return references[key]
    raise InputError(f"none of the {len(references)} references is named {name!r}", path)


def _read(path: str | os.PathLike[str]) -> list[tuple[str, NamedStructure]]:
    """In a folder, a structure is named after its file."""
    if not Path(path).is_dir():
        return [(entry.name, entry) for entry in read_structures(path)]
    files = sorted(file for file in Path(path).iterdir() if file.suffix.lower() in _SUFFIXES)
    if not files:
        raise InputError(f"the folder has no structure files ({', '.join(_SUFFIXES)})", path)
    return [(file.stem, entry) for file in files for entry in read_structures(file)]
