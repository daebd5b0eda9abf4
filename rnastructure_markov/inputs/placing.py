"""Laying a file's values on a sequence."""

from dataclasses import dataclass, field, replace

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.formats.placement import locate, spread
from rnastructure_markov.formats.records import Record, Rows
from rnastructure_markov.inputs.catalogue import same_name

# Rows that stop before this share of the sequence may belong to another one.
_EXPECTED_REACH = 0.5


@dataclass(slots=True)
class Placed:
    """One file's values on a sequence, and what has been done to them."""

    rows: Rows
    sequence: str
    values: FloatArray
    errors: FloatArray | None = None
    rates: FloatArray | None = None
    reagent: str = "shape"
    notes: list[str] = field(default_factory=list)
    primers: tuple[int, ...] = ()
    unscaled: FloatArray | None = None  # the usable values, on the file's own scale


def place_on(record: Record, data: Record, offset: int = 0) -> Placed:
    """Lay one record's reactivities on another's sequence, checking all that can be checked."""
    rows = data.rows
    assert rows is not None
    if data is not record and data.sequence and not rows.letters:  # its own letters must agree
        own = _place(rows, data.checked_sequence(), data.start)
        rows = replace(
            rows,
            values=own.values,
            standard_errors=own.errors,
            positions=np.arange(len(own.values)) + data.start,
            letters=data.sequence,
            lines=rows.lines[:1],
        )
    placed = _place(rows, record.checked_sequence(), record.start, offset)
    placed.notes += data.notes if data is not record else ()
    if record.named and data.named and not (rows.letters or same_name(record.name, data.name)):
        placed.notes.append(f"the profile has another name, {data.name!r}")
    return placed


def _place(rows: Rows, sequence: str, start: int = 1, offset: int = 0) -> Placed:
    length = len(sequence)
    indices = locate(rows, sequence, start, offset)
    placed = Placed(rows, sequence, spread(rows.values, indices, length))
    if rows.standard_errors is not None:
        placed.errors = spread(rows.standard_errors, indices, length)
        placed.errors[np.isnan(placed.values)] = np.nan
    if rows.rates is not None:
        placed.rates = spread(rows.rates, indices, length)
    if rows.primers is not None:
        placed.primers = tuple(
            sorted({k for k in indices[rows.primers].tolist() if 0 <= k < length})
        )
    if offset:
        if lost := np.count_nonzero(~np.isnan(rows.values[(indices < 0) | (indices >= length)])):
            placed.notes.append(f"--offset {offset} leaves {lost} of the values off the sequence")
    elif len(indices) and not rows.letters and indices.max() + 1 < _EXPECTED_REACH * length:
        placed.notes.append(
            f"the profile ends at position {indices.max() + 1} of {length}; "
            "check that it belongs to this sequence"
        )
    return placed
