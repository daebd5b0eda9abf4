"""A model's tables in the authors' folders, both ways."""

import os
from functools import partial
from pathlib import Path

import numpy as np

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.output_folder import OutputFolder, Writers
from rnastructure_markov.formats.score_tables import (
    FILE_KINDS,
    FOLDERS,
    find_score_tables,
    read_score_table,
    score_table_path,
    write_score_table,
)
from rnastructure_markov.probing.states import WINDOW, MarkovTables


def table_writers(tables: MarkovTables) -> Writers:
    """Return what writes each table that the authors' layout has a name for."""
    return {
        str(score_table_path(scheme, kind, threshold)): partial(write_score_table, table=table)
        for (scheme, kind), scores in tables.scores.items()
        if kind in FILE_KINDS
        for threshold, table in zip(tables.thresholds, scores, strict=True)
        if round(threshold, 2) == round(threshold, 8)
    }


def export_tables(
    tables: MarkovTables, folder: str | os.PathLike[str], beside: Writers | None = None
) -> list[Path]:
    """Write the tables, and any files that go beside them. Return the tables' paths."""
    own = table_writers(tables)
    writers = {**own, **(beside or {})}
    with OutputFolder(folder, "export").claim(writers) as output:
        output.write_each(writers)
    return [Path(folder, name) for name in own]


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
