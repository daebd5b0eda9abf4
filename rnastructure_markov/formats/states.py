"""State files, laid out like a .shape file: position, then 0 (Low), 1 (High) or -999."""

from typing import TextIO

import numpy as np
import numpy.typing as npt

from rnastructure_markov.formats.placement import locate, spread
from rnastructure_markov.formats.shape import read_shape_rows, write_shape
from rnastructure_markov.formats.source import Readable

_MISSING = 2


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
