"""Tables with a row a nucleotide, and columns of values for each state of one RNA."""

from collections.abc import Callable, Sequence

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.records import Record, Rows
from rnastructure_markov.formats.source import Source
from rnastructure_markov.formats.table.reading import CellRow, records_from_cells


def check_rows(source: Source, body: list[CellRow], width: int) -> None:
    """A cell too few or too many would give one state the values of another."""
    if not body:
        raise source.error("the table has a header but no rows")
    for line, cells in body:
        if len(cells) < width or any(cells[width:]):
            raise source.error(f"there are {len(cells)} cells for {width} columns", line)


def chosen_columns(
    source: Source, header: Sequence[str], readable: Sequence[int], column: str
) -> list[int]:
    """Return the columns that --column names: one by number, or a heading's in every state."""
    if chosen := [i for i in readable if column.lower() in (header[i].lower(), str(i + 1))]:
        return chosen
    listed = ", ".join(f"{i + 1} ({header[i]})" for i in readable[:12])
    raise source.error(f"--column {column} names no column of values; choose from {listed}")


def state_record(
    source: Source,
    state: str,
    body: list[CellRow],
    columns: dict[str, int],
    describe: Callable[[Rows], None],
) -> Record:
    """Read the first two columns, and these under a plain table's headings, as one profile.

    `state` is "" if the file has only one. `describe` adds what the format says of the values.
    """
    indices = [0, 1, *columns.values()]
    table = [(body[0][0] - 1, ["position", "base", *columns])]
    table += [(line, [cells[i] for i in indices]) for line, cells in body]
    # With no space in it, a state's name can't be taken for that of the whole RNA.
    name = f"{source.stem}_{state}" if state else source.stem
    try:
        record = next(records_from_cells(source, lambda: table))
        if record.rows is not None:
            describe(record.rows)
    except InputError as error:
        record = Record(name, source.name, fault=error)
    record.name, record.named = name, bool(state)
    return record
