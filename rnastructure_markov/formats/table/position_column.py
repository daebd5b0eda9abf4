"""Which column numbers the nucleotides."""

from itertools import pairwise
from typing import NamedTuple

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.table.cells import whole_number
from rnastructure_markov.formats.table.grid import Grid
from rnastructure_markov.formats.table.headings import PLAIN_POSITIONS, Says

ADVICE = "use --position-column, with none if the rows are all the nucleotides in order"


class Numbering(NamedTuple):
    """Where a table's positions are."""

    position: int | None = None
    start: int | None = None  # with it, `position` is the end of an interval
    counters: tuple[int, ...] = ()  # other columns that number the rows, and so hold no values
    note: str | None = None


def find_numbering(
    grid: Grid, free: list[int], choice: str | None, checked_by_letters: bool
) -> Numbering:
    """Choose among the `free` columns. The grid holds the rows of one RNA."""
    numeric = [i for i in free if grid.kinds[i] in ("whole", "number")]
    unsure = grid.saying(numeric, Says.INDEX, Says.COUNTER, Says.NOTHING)
    serial = {i: numbers for i in unsure if (numbers := _serial_numbers(grid, i))}
    counters = tuple(serial)
    if choice is not None:
        if choice.lower() == "none" and "none" not in grid.keys:
            return Numbering(counters=counters)
        return Numbering(grid.chosen("--position-column", choice), counters=counters)
    if named := grid.saying(numeric, Says.POSITION):
        return _by_heading(grid, named)._replace(counters=counters)
    starts, ends = grid.saying(numeric, Says.START), grid.saying(numeric, Says.END)
    if len(starts) == len(ends) == 1:
        return Numbering(ends[0], starts[0], counters)
    if starts or ends:
        raise _undecided(grid, starts + ends)
    return _by_content(grid, serial, checked_by_letters)._replace(counters=counters)


def _by_heading(grid: Grid, named: list[int]) -> Numbering:
    if len({grid.columns[i] for i in named}) == 1:
        return Numbering(named[0])
    plain = [i for i in named if grid.keys[i] in PLAIN_POSITIONS]
    if len(plain) != 1:
        raise _undecided(grid, named)
    return Numbering(plain[0], note=_note(grid, plain[0], [i for i in named if i != plain[0]]))


def _by_content(grid: Grid, serial: dict[int, list[int]], checked_by_letters: bool) -> Numbering:
    """No heading says "position", so only one column may look like it."""

    def counts_rows(column: int) -> bool:
        numbers = serial[column]
        return numbers[0] in (0, 1) and all(b == a + 1 for a, b in pairwise(numbers))

    labels = grid.saying(serial, Says.INDEX)
    others = [i for i in serial if i not in labels]
    if len({tuple(serial[i]) for i in others}) > 1:
        raise _undecided(grid, others)
    if not others:
        # Row labels with gaps show that rows were dropped or moved, but not if they start at 0.
        if moved := [i for i in labels if not counts_rows(i)]:
            raise _undecided(grid, moved)
        if ranks := grid.saying(range(len(grid.header)), Says.RANK):
            raise InputError(f"the rows have a {grid.label(ranks[0])} but no position; {ADVICE}")
        from_one = (i for i in labels if serial[i][0] == 1)
        return Numbering(next(from_one, None) if checked_by_letters else None)
    column = others[0]
    if len(serial[column]) > 1 and not _is_numbering(serial[column]):
        raise _undecided(grid, others)
    if grid.keys[column] in ("n", "i"):
        return Numbering(column)
    if not counts_rows(column):
        return Numbering(column, note=_note(grid, column, []))
    if grid.says[column] is Says.COUNTER and not checked_by_letters:
        return Numbering()
    return Numbering(column)


def _serial_numbers(grid: Grid, column: int) -> list[int] | None:
    """The column's whole numbers, if they could number the rows or the nucleotides."""
    if grid.kinds[column] != "whole":
        return None
    # A slip in one cell is reported when the column is read, and mustn't hide the column.
    numbers = [n for n in map(whole_number, grid.columns[column]) if n is not None]
    unlike = grid.says[column] is not Says.NOTHING and 10 * len(set(numbers)) > 9 * len(numbers)
    return numbers if unlike or _is_numbering(numbers) else None


def _is_numbering(numbers: list[int]) -> bool:
    """Whether the numbers mostly count by ones, or all rise, or all fall, or leave no gap."""
    steps = [b - a for a, b in pairwise(numbers)]
    return bool(steps) and (
        4 * max(steps.count(1), steps.count(-1)) > 3 * len(steps)
        or min(steps) > 0
        or max(steps) < 0
        or max(numbers) - min(numbers) + 1 == len(set(numbers)) == len(numbers)
    )


def _undecided(grid: Grid, columns: list[int]) -> InputError:
    if len(columns) > 1:
        return InputError(
            f"any of the columns {grid.listed(columns)} could be the positions; "
            "use --position-column"
        )
    return InputError(
        f"column {grid.label(columns[0])} could count from 0 or from 1, or be no position at all; "
        "name it with --position-column (and --offset 1 if it is from 0), or give that as none"
    )


def _note(grid: Grid, column: int, others: list[int]) -> str:
    passed = f", not {grid.listed(others)}" if others else ""
    return (
        f"positions were read from column {grid.label(column)!r}{passed}; "
        "--position-column chooses another"
    )
