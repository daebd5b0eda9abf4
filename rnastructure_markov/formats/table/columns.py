"""Which column of a table holds what."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.table import headings
from rnastructure_markov.formats.table.cells import filled_length
from rnastructure_markov.formats.table.grid import Grid
from rnastructure_markov.formats.table.headings import STAGES, Says, heading_key, is_header
from rnastructure_markov.formats.table.position_column import find_numbering
from rnastructure_markov.formats.table.value_column import find_values, undecided
from rnastructure_markov.formats.table.writing import unguarded

__all__ = [
    "Columns",
    "find_columns",
    "find_name_column",
    "heading_key",
    "is_header",
]


@dataclass(slots=True)
class Columns:
    """Column indices, from 0, and what the headings say of the values."""

    width: int
    value: int = 0
    label: str = ""  # the heading or number of `value`
    rnas: dict[int, str] = field(default_factory=dict)  # their names, if each column is an RNA
    position: int | None = None
    start: int | None = None  # with it, `position` is the end of an interval
    strand: int | None = None
    letter: int | None = None
    name: int | None = None
    error: int | None = None
    depth: int | None = None  # the value is a count, to be divided by this
    rates: int | None = None
    structure: int | None = None
    probe: int | None = None  # its cells may name the reagent
    last_number: int = 0  # the last column that holds numbers
    raw: bool = False
    normalised: bool = False
    reagent: str | None = None
    shapemapper: bool = False
    order_in_doubt: bool = False  # nothing shows that the rows are in the RNA's order
    notes: tuple[str, ...] = ()


def find_name_column(header: list[str] | None, rows: list[list[str]]) -> int | None:
    """Return the column that names each row's RNA, if there is one."""
    if header is None:
        return None
    grid = Grid(header, rows)
    if (name := grid.find(headings.NAMES, "text")) is not None:
        return name
    # Names such as "A" or "1017" look like letters or row numbers, but repeat from row to row.
    short = grid.find(headings.PLAIN_NAMES, "letter", "whole")
    return short if short is not None and _in_runs(grid.columns[short]) else None


def find_columns(
    header: list[str] | None,
    rows: list[list[str]],
    name: int | None = None,
    column: str | None = None,
    position_column: str | None = None,
) -> Columns:
    """Work out the columns from the header and the rows of one RNA, or as the user chose."""
    grid = Grid(header, rows)
    if grid.headed and _is_title(grid):
        grid = Grid(None, rows)
    roles = Columns(len(grid.header), name=name)
    roles.last_number = max(grid.of_kind("whole", "number"), default=0)
    roles.letter = grid.find(headings.LETTERS, "letter")
    if roles.letter is None:
        roles.letter = next((i for i in grid.of_kind("letter") if i != name), None)
    value = None if column is None else grid.chosen("--column", column)
    (_with_header if grid.headed else _without_header)(grid, roles, value, position_column)
    if roles.value == roles.position:
        raise InputError(f"column {grid.label(roles.value)} can't be both position and reactivity")
    roles.label = grid.label(roles.value)
    return roles


def _is_title(grid: Grid) -> bool:
    """Whether words such as "SHAPE data" only happen to stand over positions and values."""
    first = grid.columns[0]
    return (
        len(grid.header) > 1
        and grid.says[0] in (Says.REACTIVITY, Says.NORMALISED, Says.RAW, Says.SAMPLE)
        and not grid.saying(range(len(grid.header)), Says.POSITION, *headings.NEVER_VALUES)
        and all(cell.isdecimal() and len(cell) < 11 for cell in first)
        and list(map(int, first)) == sorted(set(map(int, first)))
    )


def _with_header(grid: Grid, roles: Columns, value: int | None, position: str | None) -> None:
    free = [i for i in grid.of_kind("whole", "number", "empty") if i != roles.name]
    checked_by_letters = roles.letter is not None and roles.name is None
    numbering = find_numbering(grid, [i for i in free if i != value], position, checked_by_letters)
    roles.position, roles.start = numbering.position, numbering.start
    if position is None and roles.letter is None:
        for column in numbering.counters if roles.position is None else [roles.position]:
            if headings.counts_backwards(grid.header[column]):
                raise InputError(
                    f"column {grid.label(column)!r} counts from the 3' end; number the rows from "
                    "the 5' end, or give --position-column if they already are"
                )
    roles.probe = grid.find(headings.REAGENTS, "text")
    roles.order_in_doubt = roles.position is None or roles.position in numbering.counters
    roles.order_in_doubt &= position is None
    roles.strand = None if roles.start is None else grid.find(["strand"])
    roles.structure = grid.find(headings.STRUCTURES)
    numbers = grid.saying(free, Says.POSITION, Says.START, Says.END, Says.COUNTER)
    taken = {roles.position, roles.structure, grid.find(["strand"]), *numbering.counters, *numbers}
    # An empty column counts only if it is headed like values, which then are all missing.
    free = [i for i in free if i not in taken and (any(grid.columns[i]) or _names_values(grid, i))]
    note = None
    if _are_rnas(grid, roles, free) and value in (None, *free):
        roles.rnas = {i: unguarded(grid.label(i)) for i in free if value in (None, i)}
        roles.value = min(roles.rnas)
    else:
        roles.value, note = find_values(grid, free) if value is None else (value, None)
        _describe_values(grid, roles, free)
    roles.notes = tuple(filter(None, (numbering.note, note)))


def _names_values(grid: Grid, column: int) -> bool:
    return grid.says[column] in STAGES


def _are_rnas(grid: Grid, roles: Columns, free: list[int]) -> bool:
    """Whether each column is an RNA. Replicates share letters, or positions and a length."""
    if len(free) < 2 or roles.letter is not None or roles.name is not None:
        return False
    lengths = {filled_length(grid.columns[i]) for i in free}
    if len(lengths) == 1 and roles.position is not None:
        return False
    # Among many names, one may hold a word such as "control" by chance.
    unexplained = len(grid.saying(free, Says.NOTHING))
    by_chance = len(lengths) > 2 and 4 * unexplained >= 3 * len(free)
    return unexplained == len(free) or by_chance


def _describe_values(grid: Grid, roles: Columns, free: list[int]) -> None:
    key, says = grid.keys[roles.value], grid.says[roles.value]
    roles.raw = says is Says.RAW or key.endswith(("mutations", "mods"))
    roles.normalised = key in ("normprofile", "normdiff")
    roles.reagent = headings.reagent_in(grid.header[roles.value])
    roles.depth = grid.find(headings.DEPTHS) if key in headings.COUNTS else None
    roles.rates = grid.find(["hqprofile"]) if key == "normprofile" else None
    roles.shapemapper = not set(grid.keys).isdisjoint(headings.SHAPEMAPPER)
    if key in headings.SHAPEMAPPER:
        roles.error = grid.find([headings.SHAPEMAPPER[key]])
    elif grid.find(headings.VALUES) in (None, roles.value):
        errors = [i for i in free if grid.keys[i] in headings.ERRORS and i != roles.value]
        roles.error = errors[0] if len(errors) == 1 else None


def _without_header(grid: Grid, roles: Columns, value: int | None, position: str | None) -> None:
    free = [i for i, cells in enumerate(grid.columns) if any(cells) and i != roles.letter]
    if len(grid.columns) == 2 and roles.letter is None and grid.columns[0][0].isdigit():
        free = [0, 1]  # even if no row has a value
    if position is not None:
        roles.position = find_numbering(grid, [], position, False).position
    elif len(free) > 1 and free[0] != value and not (value and grid.kinds[free[0]] == "number"):
        roles.position = free[0]
        if value is not None:  # or else a second column of numbers is refused below
            rivals = find_numbering(grid, [i for i in free if i != value], None, False).position
            roles.position = free[0] if rivals is None else rivals
    others = [i for i in free if i != roles.position]
    if len(others) == 2 and roles.letter == others[1] + 1:  # ShapeMapper's .map
        roles.error, roles.shapemapper = others.pop(), True
    if value is not None:
        roles.value = value
    elif len(others) == 1 and not _only_positions(grid, roles, others[0]):
        roles.value = others[0]
    elif len(others) < 2:
        raise InputError("no column holds reactivities")
    elif grid.kinds[others[-1]] == "whole":
        raise InputError(
            "there are more columns than a position and a value; if decimal commas are mixed "
            "with commas between cells, save the file with semicolons or tabs, or else use --column"
        )
    else:
        raise undecided(grid, others)


def _only_positions(grid: Grid, roles: Columns, column: int) -> bool:
    """Whether the one column of numbers beside the letters only counts them."""
    if roles.position is not None or roles.letter is None:
        return False
    return find_numbering(grid, [column], None, True).position is not None


def _in_runs(cells: Sequence[str]) -> bool:
    """Whether most cells have an equal as a neighbour, and few come again further on."""
    runs = sum(1 for _ in groupby(cells))
    return runs <= len(set(cells)) + (len(cells) > 12) and 2 * runs <= len(cells)
