"""The files of the authors' Fold: score tables, and states.

A table is headerless CSV, in a folder for each scheme. A state file is laid out like a .shape file:
position, then 0 (Low), 1 (High) or -999.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.placement import locate, spread
from rnastructure_markov.formats.shape import read_shape_rows, write_shape
from rnastructure_markov.formats.source import Readable, as_source
from rnastructure_markov.formats.table.cells import is_number, parse_values, splitter

FOLDERS = {"in": "MarkovScore_whole", "pu": "MarkovScore_PorU_whole"}
FILE_KINDS = {"first-order": "1order", "dropend": "1orddropend", "3-mer": "2order"}
_MISSING = 2
_FILE_NAME = re.compile(rf"score_({'|'.join(FILE_KINDS.values())})_thd(\d+)\.csv")


def read_score_table(path: Readable, width: int = 2) -> FloatArray:
    """Read a table for windows of `width` states: 2×2, or 4×2 (LL, LH, HL, HH) for 3-mers."""
    source = as_source(path)
    lines = list(source.lines())
    split = splitter([text for _, text in lines[-2:]])
    rows = [(number, [cell for cell in split(text) if cell]) for number, text in lines]
    rows = [(number, cells) for number, cells in rows if any(map(is_number, cells[:2]))]
    if len(rows) != 2 ** (width - 1):
        raise source.error(f"expected {2 ** (width - 1)} rows of 2 numbers, not {len(rows)} rows")
    for number, cells in rows:
        if len(cells) != 2 or not all(map(is_number, cells)):
            raise source.error("expected 2 finite numbers, for the states Low and High", number)
    cells = [cell for _, cells in rows for cell in cells]
    numbers = [number for number, _ in rows for _ in range(2)]
    return parse_values(cells, source.name, numbers).reshape([2] * width)


def write_score_table(handle: TextIO, table: FloatArray) -> None:
    """Write a row for each current state (or two), and a column for each next state."""
    handle.writelines(f"{low!r},{high!r}\n" for low, high in table.reshape(-1, 2).tolist())


def score_table_path(scheme: str, kind: str, threshold: float) -> Path:
    """Return the authors' name for a table, which gives t in hundredths."""
    hundredths = round(100 * threshold)
    if abs(hundredths - 100 * threshold) > 1e-6:
        raise InputError(f"the authors' file names hold t in whole hundredths, not {threshold:g}")
    return Path(FOLDERS[scheme], f"score_{FILE_KINDS[kind]}_thd{hundredths:02}.csv")


def find_score_tables(folder: str | os.PathLike[str]) -> Iterator[tuple[str, str, float]]:
    """Yield the scheme, kind and threshold of each table under a folder."""
    kinds = {in_name: kind for kind, in_name in FILE_KINDS.items()}
    for scheme, name in FOLDERS.items():
        for path in sorted(Path(folder, name).glob("*.csv")):
            if match := _FILE_NAME.fullmatch(path.name):
                yield scheme, kinds[match[1]], int(match[2]) / 100


def read_states(path: Readable, length: int) -> npt.NDArray[np.intp]:
    """Return 0, 1 or 2 (missing) for each nucleotide, as `probing.states` numbers them."""
    rows = read_shape_rows(path)
    if (foreign := ~(np.isin(rows.values, (0, 1)) | np.isnan(rows.values))).any():
        row = int(foreign.argmax())
        raise rows.error(f"a state is 0 (Low), 1 (High) or -999, not {rows.values[row]:g}", row)
    states = spread(rows.values, locate(rows, "N" * length), length)
    return np.nan_to_num(states, nan=_MISSING).astype(np.intp)


def write_states(handle: TextIO, states: npt.NDArray[np.intp]) -> None:
    write_shape(handle, np.where(states == _MISSING, np.nan, states))
