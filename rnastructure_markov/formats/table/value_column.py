"""Which column holds the reactivities."""

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.table.grid import Grid
from rnastructure_markov.formats.table.headings import (
    NEVER_VALUES,
    SHAPEMAPPER,
    STAGES,
    VALUES,
    Says,
    words_of,
)

# A program's own table settles it: the headings that tell the program, and its column of values.
_LAYOUTS = (
    *(({key}, key) for key in SHAPEMAPPER),
    ({"seqnum", "normdiff"}, "normdiff"),  # QuShape
    ({"fiveprimeoffset", "theta"}, "theta"),  # Spats
    ({"informative", "mutated", "matched"}, "mutated"),  # SEISMIC-RNA
)


def find_values(grid: Grid, free: list[int]) -> tuple[int, str | None]:
    """Choose among the `free` columns of numbers. Return it, with a note if one is due."""
    for headings, key in _LAYOUTS:
        if headings.issubset(grid.keys) and grid.keys.count(key) == 1:
            return grid.keys.index(key), None
    barred = grid.saying(free, *NEVER_VALUES)
    candidates = [i for i in free if i not in barred]
    if not candidates:
        advice = f", to go by the headings; --column reads {grid.listed(barred)} even so"
        raise InputError("no column holds reactivities" + advice * bool(barred))
    controls = grid.saying(barred, Says.CONTROL)
    column = _outranking(grid, candidates)
    # Beside its control, a sample's own signal may still need the control subtracted.
    if column is None or (controls and not _is_finished(grid, column)):
        raise undecided(grid, sorted(candidates + controls))
    others = [i for i in sorted(candidates + controls) if i != column]
    if grid.keys[column] in VALUES and not others:
        return column, None
    passed = f", not {grid.listed(others)}; --column chooses another" if others else ""
    return column, f"reactivities were read from column {grid.label(column)!r}{passed}"


def undecided(grid: Grid, columns: list[int]) -> InputError:
    """The refusal to choose between columns."""
    return InputError(
        f"any of the columns {grid.listed(columns)} could be the reactivities; use --column"
    )


def _outranking(grid: Grid, candidates: list[int]) -> int | None:
    """The column of which all the others are earlier stages, or which alone has a usual heading."""
    if len(candidates) == 1:
        return candidates[0]
    stages = (grid.saying(candidates, stage) for stage in STAGES)
    best = next(filter(None, stages), [])
    if len(best) > 1 and grid.says[best[0]] is Says.RAW:  # a rate, and the counts behind it
        best = [i for i in best if grid.keys[i] not in ("mutated", "mutations")]
    if len(best) != 1:
        return None
    heading = words_of(grid.header[best[0]])
    usual = heading.replace(" ", "") in VALUES

    def yields(other: int) -> bool:
        if grid.says[other] is Says.REACTIVITY:  # "SHAPE" does to "normalised SHAPE"; "DMS" not
            return words_of(grid.header[other]) in heading
        return usual or grid.says[other] is Says.RAW

    return best[0] if all(yields(i) for i in candidates if i != best[0]) else None


def _is_finished(grid: Grid, column: int) -> bool:
    says, key = grid.says[column], grid.keys[column]
    return says is Says.NORMALISED or (says is Says.REACTIVITY and "reactivit" in key)
