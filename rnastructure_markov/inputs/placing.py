"""Laying a file's values on a sequence."""

from dataclasses import dataclass, field, replace

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.sequence import check_sequence
from rnastructure_markov.formats.placement import LARGEST_SLIP, first_mismatch, locate, spread
from rnastructure_markov.formats.records import Record, Rows
from rnastructure_markov.inputs.catalogue import same_name

# Rows that stop before this share of the sequence may belong to another one.
_EXPECTED_REACH = 0.5
# Fewer letters than this could fit somewhere in a long sequence by chance.
_FEWEST_TO_PLACE = 20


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
    sequence = record.checked_sequence()
    start, notes = record.start, [*data.notes] if data is not record else []
    if data is record and renumbers(record, offset):
        notes.append(f"the file's positions were renumbered from {start + offset}")
        offset = 0
    elif data is not record and not offset:
        start = _start_for(rows, sequence, start, notes)
    placed = _place(rows, sequence, start, offset)
    placed.notes += notes
    if record.named and data.named and not (rows.letters or same_name(record.name, data.name)):
        placed.notes.append(f"the profile has another name, {data.name!r}")
    return placed


def renumbers(record: Record, offset: int) -> bool:
    """Whether an offset moves a file's own letters along with its values."""
    has_letters = record.rows is not None and bool((record.sequence or "").strip("N"))
    return has_letters and (abs(offset) > LARGEST_SLIP or 0 != offset == 1 - record.start)


def _start_for(rows: Rows, sequence: str, start: int, notes: list[str]) -> int:
    """The number that the rows give the sequence's first nucleotide, which calls itself `start`."""
    if (positions := rows.positions) is None or not len(positions):
        return start

    def fit(first: int) -> bool:
        indices = positions - first
        inside = indices.min() >= 0 and indices.max() < len(sequence)
        return bool(inside) and first_mismatch(rows, indices, sequence) is None

    if start == 1 and not rows.letters:
        return start
    if fit(start):
        if start != 1 and not rows.letters and fit(1):
            notes.append(
                f"its positions were read in the sequence's numbering, from {start}; "
                f"if they count from 1, use --offset {start - 1}"
            )
        return start
    if start != 1 and fit(1):  # as beside a CT file of a region, whose rows count from 1 too
        return 1
    if rows.letters and len(positions) >= _FEWEST_TO_PLACE:
        # An amplicon is numbered from its own start.
        order = np.argsort(positions)
        ours = check_sequence(sequence)
        theirs = check_sequence("".join(rows.letters[row] for row in order.tolist()))
        index = ours.find(theirs)
        if (
            index >= 0
            and index == ours.rfind(theirs)
            and fit(first := int(positions.min()) - index)
        ):
            last = start + index + len(theirs) - 1
            notes.append(f"a profile was placed by its letters, at {start + index}-{last}")
            return first
    return start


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
        if first_mismatch(rows, indices, sequence) is not None:
            placed.notes.append(
                f"--offset {offset} moved the values against the file's own letters"
            )
        return placed
    # A sparse file may well skip the last positions. One that lists every position doesn't.
    reach = int(indices.max(initial=-1)) + 1
    if not rows.letters and 0 < reach < (
        length if len(indices) == reach else _EXPECTED_REACH * length
    ):
        placed.notes.append(
            f"the profile ends at position {reach} of {length}; check that it belongs to this "
            "sequence, and use --offset if it starts further in"
        )
    return placed
