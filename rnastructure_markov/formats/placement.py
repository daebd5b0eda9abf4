"""Laying a file's rows on a sequence."""

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.sequence import N, encode
from rnastructure_markov.formats.records import Positions, Rows

# A profile that is out of register with its own letters is so by no more than this.
LARGEST_SLIP = 3


def locate(rows: Rows, sequence: str, start: int = 1, offset: int = 0) -> Positions:
    """Return each row's 0-based index in the sequence, whose first nucleotide is number `start`.

    `offset` is added to the rows' positions. Only then may rows fall outside the sequence.
    """
    length = len(sequence)
    if rows.positions is None:
        indices = np.arange(len(rows.values))
        if len(indices) != length and not offset:
            raise rows.error(
                f"there are {len(indices)} values for {length} nucleotides, and no positions; "
                "if they belong to part of the sequence, place them with --offset"
            )
    else:
        indices = rows.positions - start
        _refuse_repeats(rows, rows.positions)
    shifted = indices + offset
    outside = (shifted < 0) | (shifted >= length)
    # An offset that renumbers the rows makes the letters agree; a small one that corrects the
    # register moves the values away from letters that agreed.
    mismatch = first_mismatch(rows, shifted, sequence)
    if mismatch is not None and not (
        0 < abs(offset) <= LARGEST_SLIP
        and indices.max() < length
        and first_mismatch(rows, indices, sequence) is None
    ):
        assert rows.letters is not None
        raise rows.error(
            f"position {indices[mismatch] + start} is {rows.letters[mismatch]} here, but "
            f"{sequence[shifted[mismatch]]} in the sequence{_offset_hint(rows, indices, sequence)}",
            mismatch,
        )
    if outside.any() and (not offset or outside.all()):
        row = int(outside.argmax())
        raise rows.error(
            f"position {shifted[row] + start} is outside the sequence, which runs from {start} "
            f"to {start + length - 1}{_offset_hint(rows, indices, sequence)}",
            row,
        )
    return shifted


def spread(values: FloatArray, indices: Positions, length: int) -> FloatArray:
    """Return one value a nucleotide, NaN where there is no row."""
    inside = (indices >= 0) & (indices < length)
    dense = np.full(length, np.nan)
    dense[indices[inside]] = values[inside]
    return dense


def _refuse_repeats(rows: Rows, positions: Positions) -> None:
    if (positions[1:] > positions[:-1]).all():
        return
    order = np.argsort(positions, kind="stable")
    values = rows.values[order]
    same_value = (values[1:] == values[:-1]) | (np.isnan(values[1:]) & np.isnan(values[:-1]))
    conflicts = order[1:][(np.diff(positions[order]) == 0) & ~same_value]
    if len(conflicts):
        row = int(conflicts.min())
        raise rows.error(f"position {positions[row]} is listed again, with another value", row)


def first_mismatch(rows: Rows, indices: Positions, sequence: str) -> int | None:
    """Return the first row whose letter isn't the sequence's, if the rows have letters."""
    if not rows.letters:
        return None
    inside = np.flatnonzero((indices >= 0) & (indices < len(sequence)))
    theirs, ours = encode(rows.letters)[inside], encode(sequence)[indices[inside]]
    differing = inside[(theirs != ours) & (theirs != N) & (ours != N)]
    return int(differing[0]) if len(differing) else None


def _offset_hint(rows: Rows, indices: Positions, sequence: str) -> str:
    if not len(indices):
        return ""
    if rows.letters:
        ours, theirs = encode(sequence).tobytes(), encode(rows.letters).tobytes()
        found = ours.find(theirs) if theirs in ours else -theirs.find(ours)
        if (theirs in ours or ours in theirs) and found != indices[0]:
            return f"; the letters agree with --offset {found - indices[0]}"
    elif indices.min() != 0 and np.ptp(indices) < len(sequence):
        return f"; if the first row is the first nucleotide, use --offset {-indices.min()}"
    return ""
