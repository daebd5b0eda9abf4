"""Lines into cells, and cells into numbers, as people and spreadsheets write them."""

import csv
import math
import re
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import MISSING_AT_OR_BELOW
from rnastructure_markov.formats.records import Positions
from rnastructure_markov.formats.source import excerpt

CellRow: TypeAlias = tuple[int, list[str]]  # the number of its line, and its cells

MISSING_MARKS = frozenset(["", "-", ".", "na", "n/a", "#n/a", "nan", "nd", "null", "none"])
LAST_POSITION = 2**31 - 1

_NUMBER = re.compile(r"[+\-−]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)
_SPACED_NUMBERS = re.compile(r"[^,\s] +[^,\s]")
_COMMON_MISSING = dict.fromkeys(["NULL", "NA", ""], "nan")


class Words(list[str]):
    """Cells that were split at spaces, among which an empty one leaves no trace."""


def is_number(cell: str) -> bool:
    """Whether a cell is a number, with a decimal point or comma."""
    return _NUMBER.fullmatch(cell) is not None


def is_value(cell: str) -> bool:
    """Whether a cell is a number or marks a missing one."""
    return is_number(cell) or cell.lower() in MISSING_MARKS


def cell_at(cells: Sequence[str], column: int) -> str:
    """Return a row's cell, which is empty if the row stops short of it."""
    return cells[column] if column < len(cells) else ""


def filled_length(cells: Sequence[str]) -> int:
    """The number of cells, less the empty ones at the end."""
    return next((count for count in range(len(cells), 0, -1) if cells[count - 1]), 0)


def split_row(text: str) -> list[str]:
    """Split a row of whole numbers and letters at any usual separator."""
    return text.replace(",", " ").replace(";", " ").replace('"', " ").split()


def splitter(samples: Sequence[str]) -> Callable[[str], list[str]]:
    """Return a function that splits lines like these into trimmed cells."""

    def common(test: Callable[[str], object]) -> bool:
        return 2 * sum(bool(test(text.strip(" "))) for text in samples) > len(samples)

    def split(text: str) -> list[str]:
        if '"' in text:
            try:
                cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
            except csv.Error:
                cells = [text]
        elif separator not in text and text.lstrip()[:1].isdigit():
            return Words(text.split())  # a row typed with spaces among rows that have tabs
        else:
            cells = text.split(separator)
        return [cell.strip() for cell in cells]

    for separator in "\t;|":
        if common(lambda text: separator in text):  # noqa: B023
            return split
    separator = ","
    # In "12 0,45" the comma is a decimal mark.
    if common(lambda text: "," in text) and not common(_is_spaced):
        return split
    return lambda text: Words([cell.strip('"') for cell in text.split()])


def _is_spaced(text: str) -> bool:
    return bool(_SPACED_NUMBERS.search(text)) and all(
        is_value(word) or len(word) == 1 for word in text.split()
    )


def parse_values(cells: Sequence[str], path: str, lines: Sequence[int]) -> FloatArray:
    """Read reactivities, with NaN for missing ones. `lines` has one line a cell, or just one."""
    # Each way reads more than the one before, and takes longer.
    for numbers in (
        map(float, cells),
        map(float, map(_COMMON_MISSING.get, cells, cells)),
        map(_parse_value, cells),
    ):
        try:
            values = np.fromiter(numbers, float, len(cells))
            break
        except ValueError:
            continue
    if np.count_nonzero(unreadable := np.isinf(values)):
        index = int(unreadable.argmax())
        raise InputError(
            f"{excerpt(cells[index])} is not a finite number; write a missing value as NA or -999",
            path,
            lines[min(index, len(lines) - 1)] if lines else None,
        )
    values[values <= MISSING_AT_OR_BELOW] = np.nan
    return values


def _parse_value(cell: str) -> float:
    if is_number(cell := cell.strip()):
        return float(cell.replace(",", ".").replace("−", "-"))
    return math.nan if cell.lower() in MISSING_MARKS else math.inf


def parse_positions(cells: Sequence[str], path: str, lines: Sequence[int]) -> Positions:
    """Read whole numbers; a spreadsheet's 12.0 counts."""
    try:
        numbers = np.fromiter(map(float, cells), float, len(cells))
    except ValueError:
        # 1,000 could be one or a thousand.
        numbers = np.array([math.nan if c[-4:-3] == "," else _parse_value(c) for c in cells])
    whole = (np.abs(numbers) <= LAST_POSITION) & (numbers == np.floor(numbers))
    if not whole.all():
        index = int(whole.argmin())
        line = lines[min(index, len(lines) - 1)]
        raise InputError(f"{excerpt(cells[index])} is not a position", path, line)
    return numbers.astype(np.int64)


def whole_number(cell: str) -> int | None:
    """Return the number in a cell that could be a position, or else None."""
    number = _parse_value(cell)
    return int(number) if abs(number) <= LAST_POSITION and number.is_integer() else None


def format_value(value: float, missing: str = "-999") -> str:
    """Write a reactivity so that it reads back the same, to ten digits."""
    return missing if math.isnan(value) else f"{value + 0.0:.10g}"
