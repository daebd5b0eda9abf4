"""A model's tables in the authors' folders, both ways."""

import os
from pathlib import Path

import numpy as np

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.output import atomic_write
from rnastructure_markov.formats.score_tables import (
    FILE_KINDS,
    FOLDERS,
    find_score_tables,
    read_score_table,
    score_table_path,
    write_score_table,
)
from rnastructure_markov.probing.states import WINDOW, MarkovTables


def export_tables(tables: MarkovTables, folder: str | os.PathLike[str]) -> list[Path]:
    """Write every table that the authors' layout has a name for, and return the paths."""
    named = {
        Path(folder, score_table_path(scheme, kind, threshold)): table
        for (scheme, kind), scores in tables.scores.items()
        if kind in FILE_KINDS
        for threshold, table in zip(tables.thresholds, scores, strict=True)
        if round(threshold, 2) == round(threshold, 8)
    }
    for path, table in named.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as handle:
            write_score_table(handle, table)
    return list(named)


def import_tables(folder: str | os.PathLike[str]) -> MarkovTables:
    """Read a folder that holds the authors' two. Every kind must cover the same thresholds."""
    found = list(find_score_tables(folder))
    if not found:
        raise InputError(f"no score tables were found in {' or '.join(FOLDERS.values())}", folder)
    thresholds = tuple(sorted({threshold for _, _, threshold in found}))
    scores = {
        (scheme, kind): np.array(
            [
                read_score_table(Path(folder, score_table_path(scheme, kind, t)), WINDOW[kind])
                for t in thresholds
            ]
        )
        for scheme, kind in dict.fromkeys(entry[:2] for entry in found)
    }
    return MarkovTables(thresholds, scores)
