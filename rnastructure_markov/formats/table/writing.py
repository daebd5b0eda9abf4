"""Tables of results, safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

import numpy as np

_FLOATS = (float, np.floating)
# A formula, a comment, or either one behind apostrophes of its own.
_NEEDS_GUARD = re.compile(r"'*\s*[=+@#-]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_BREAKS = re.compile(r"[\t\r\n]")


def write_tsv(
    handle: TextIO,
    header: Sequence[str] | None,
    rows: Iterable[Iterable[object]],
    missing: str = "NA",
    separator: str = "\t",
) -> None:
    """Write a table, one line a row. None and NaN are written as `missing`.

    Text that a spreadsheet would run as a formula, or a reader skip as a comment, gets a leading
    apostrophe, which `unguarded` takes off.
    """
    writer = csv.writer(handle, delimiter=separator, lineterminator="\n")
    if header is not None:
        writer.writerow([_cell(name, missing) for name in header])
    writer.writerows([_cell(value, missing) for value in row] for row in rows)


def unguarded(cell: str) -> str:
    """Return a name as it was before `write_tsv` wrote it."""
    return cell[1:] if cell[:1] == "'" and _NEEDS_GUARD.match(cell) else cell


def _cell(value: object, missing: str) -> str:
    if isinstance(value, _FLOATS):
        return missing if value != value else f"{value + 0.0:.8g}"
    if value is None:
        return missing
    if (text := str(value)).isalnum() or not text:
        return text
    text = _BREAKS.sub(" ", text)
    return f"'{text}" if _NEEDS_GUARD.match(text) and not _NUMBER.fullmatch(text) else text
