"""Files in which every row names its RNA: tracks, and tables with a column of names."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby, islice
from typing import Any, TypeVar

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.records import Record
from rnastructure_markov.formats.source import Source

Row = TypeVar("Row", bound=tuple[Any, ...])  # it starts with the number of its line


def records_by_name(
    source: Source,
    read: Callable[[], Iterable[Row]],
    name_of: Callable[[Row], str],
    build: Callable[[str, list[Row]], Record],
) -> Iterator[Record]:
    """Yield a record for each name; a bad one carries its fault.

    A file of many RNAs is read twice, so that none is handed on with only some of its rows.
    """
    runs = groupby(read(), name_of)
    named: Iterable[tuple[str, Iterable[Row]]] = [(n, list(rows)) for n, rows in islice(runs, 1)]
    faults: dict[str, InputError] = {}
    if (second := list(islice(runs, 1))) or any(not name for name, _ in named):
        faults = _strays(source, chain(named, second, runs))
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


def _strays(source: Source, runs: Iterable[tuple[str, Iterable[Row]]]) -> dict[str, InputError]:
    """Find the names whose rows are apart, or beside a row with no name, which may be theirs."""
    faults: dict[str, InputError] = {}
    seen = set()
    above, nameless = "", None
    for name, rows in runs:
        line = next(iter(rows))[0]
        if not name:
            nameless = source.error("this row has no name", line)
            if above:
                faults.setdefault(above, nameless)
            continue
        if nameless:
            faults.setdefault(name, nameless)
        elif name in seen:
            apart = f"the rows of {name!r} are not together; sort by name, or mend the row above"
            faults.setdefault(name, source.error(apart, line))
        seen.add(name)
        above, nameless = name, None
    return {"": nameless} if nameless and not seen else faults
