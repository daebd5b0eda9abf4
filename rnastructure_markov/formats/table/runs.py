"""Files in which every row names its RNA: tracks, and tables with a column of names."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby, islice
from typing import Any, NamedTuple, TypeVar

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.records import Record
from rnastructure_markov.formats.source import Source

Row = TypeVar("Row", bound=tuple[Any, ...])  # it starts with the number of its line


class _Run(NamedTuple):
    """Neighbouring rows with one name. Its positions are None if the rows have none."""

    name: str
    line: int
    alone: bool  # it is a single row
    first: int | None
    last: int | None


def records_by_name(
    source: Source,
    read: Callable[[], Iterable[Row]],
    name_of: Callable[[Row], str],
    build: Callable[[str, list[Row]], Record],
    position_of: Callable[[Row], int | None] | None = None,
) -> Iterator[Record]:
    """Yield a record for each name; a bad one carries its fault.

    A file of many RNAs is read twice, so that none is handed on with only some of its rows.
    With `position_of`, a single row that would continue its neighbour is taken for a typo.
    """
    runs = groupby(read(), name_of)
    named: Iterable[tuple[str, Iterable[Row]]] = [(n, list(rows)) for n, rows in islice(runs, 1)]
    faults: dict[str, InputError] = {}
    if (second := list(islice(runs, 1))) or any(not name for name, _ in named):
        faults = _strays(source, _outlines(chain(named, second, runs), position_of))
        named = groupby(read(), name_of)
    told = set()
    for name, rows in named:
        if name in faults:
            if name not in told:
                yield Record(name or source.stem, source.name, fault=faults[name])
            told.add(name)
        elif name:
            try:
                yield build(name, list(rows))
            except InputError as error:
                yield Record(name, source.name, fault=error)


def _outlines(
    runs: Iterable[tuple[str, Iterable[Row]]], position_of: Callable[[Row], int | None] | None
) -> Iterator[_Run]:
    for name, rows in runs:
        first = next(rest := iter(rows))
        last = deque(rest, 1)
        if position_of is None:
            yield _Run(name, first[0], False, None, None)
        else:
            ends = position_of(first), position_of(last[0] if last else first)
            yield _Run(name, first[0], not last, *ends)


def _may_be_one(above: _Run, below: _Run) -> bool:
    """Whether one of two neighbours is a single row that fits on to the other."""
    if not (above.alone or below.alone):
        return False
    if above.first is None or above.last is None or below.first is None or below.last is None:
        return True
    step = below.first - above.last
    onward = step * (above.last - above.first) >= 0 and step * (below.last - below.first) >= 0
    return abs(step) == 1 and onward


def _strays(source: Source, runs: Iterable[_Run]) -> dict[str, InputError]:
    """Find the names whose rows are apart, or beside a row with no name, which may be theirs."""
    faults: dict[str, InputError] = {}
    seen = set()
    above, nameless = None, None
    for run in runs:
        name, line = run.name, run.line
        if not name:
            nameless = source.error("this row has no name", line)
            if above:
                faults.setdefault(above.name, nameless)
            continue
        if nameless:
            faults.setdefault(name, nameless)
        elif name in seen:
            apart = f"the rows of {name!r} are not together; sort by name, or mend the row above"
            faults.setdefault(name, source.error(apart, line))
        if above and not nameless and _may_be_one(above, run):
            lone, other = (run, above) if run.alone else (above, run)
            typo = f"{lone.name!r} has only this row, which fits {other.name!r}; mend its name"
            for each in (lone, other):
                faults.setdefault(each.name, source.error(typo, lone.line))
        seen.add(name)
        above, nameless = run, None
    return {"": nameless} if nameless and not seen else faults
