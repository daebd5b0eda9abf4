"""DanceMapper's -reactivities.txt: normalised and raw DMS reactivities for each state."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import dropwhile

from rnastructure_markov.formats.description import Format, Holds
from rnastructure_markov.formats.records import Record, Rows
from rnastructure_markov.formats.source import Source
from rnastructure_markov.formats.states import check_rows, chosen_columns, state_record
from rnastructure_markov.formats.table.cells import parse_values
from rnastructure_markov.formats.table.reading import split_lines

_HEADER = re.compile(r"\W*nt\W+seq\W+nreact\W+raw\b", re.IGNORECASE)
_INACTIVE = "i"  # ends the row of a nucleotide that had no say in the clustering; it has data


def dancemapper_records(source: Source, column: str | None = None) -> Iterator[Record]:
    """Yield each state's nReact, or the values in `column`."""
    table = split_lines(dropwhile(lambda line: not _HEADER.match(line[1]), source.lines()))
    if (first := next(table, None)) is None:
        raise source.error("expected DanceMapper's headings: Nt, Seq, nReact, Raw")
    header = first[1][: max(i for i, heading in enumerate(first[1]) if heading) + 1]
    keys = [heading.lower() for heading in header]
    body = [(line, [cell for cell in cells if cell != _INACTIVE]) for line, cells in table]
    check_rows(source, body, len(header))
    states = [i for i in range(len(keys)) if keys[i : i + 2] == ["nreact", "raw"]]
    if len(states) != keys.count("nreact"):
        raise source.error("each nReact column needs its Raw column after it", first[0])

    def describe(value: int, raw: int, rows: Rows) -> None:
        rows.column, rows.raw, rows.normalised = header[value], value == raw, value != raw
        rows.rates = parse_values([cells[raw] for _, cells in body], source.name, rows.lines)
        rows.reagent = "dms"  # the program's normalisation is for DMS, letter by letter

    readable = [i for state in states for i in (state, state + 1)]
    for value in chosen_columns(source, header, readable, column or "nReact"):
        number = readable.index(value) // 2
        state = f"state-{number + 1}" if len(states) > 1 else ""
        described = partial(describe, value, states[number] + 1)
        yield state_record(source, state, body, {"reactivity": value}, described)


DANCEMAPPER = Format(
    "dancemapper",
    Holds.REACTIVITIES,
    test=lambda sample: sample.announces(_HEADER),
    read=dancemapper_records,
    choices=("column",),
)
