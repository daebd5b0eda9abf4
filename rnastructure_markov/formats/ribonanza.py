"""Ribonanza's CSV: a row an RNA, with a column for each position."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.description import Format, Holds
from rnastructure_markov.formats.records import Record, Rows, reagent_kind
from rnastructure_markov.formats.source import Source
from rnastructure_markov.formats.table.cells import parse_values
from rnastructure_markov.formats.table.reading import split_lines

RIBONANZA_HEADING = "reactivity_0001"
_HEADER = re.compile(f".*{RIBONANZA_HEADING}", re.IGNORECASE)


def ribonanza_records(source: Source) -> Iterator[Record]:
    """Yield each row: a sequence, and its columns reactivity_0001, reactivity_0002, ..."""
    lines = dropwhile(lambda line: RIBONANZA_HEADING not in line[1].lower(), source.lines())
    table = split_lines(lines)
    header = [heading.lower() for heading in next(table, (0, []))[1]]
    if "sequence" not in header:
        raise source.error(f"a table with {RIBONANZA_HEADING} needs a column named sequence")
    values, errors = (
        [heading for heading in header if re.fullmatch(rf"{prefix}_\d+", heading)]
        for prefix in ("reactivity", "reactivity_error")
    )
    for number, cells in table:
        row = dict(zip(header, cells, strict=False))
        experiment = row.get("experiment_type", "")
        name = f"{row.get('sequence_id') or row.get('id') or f'line {number}'} {experiment}"
        sequence = row.get("sequence", "")
        record = Record(name.strip(), source.name, number, sequence)
        try:
            if len(cells) != len(header):
                raise source.error(
                    f"there are {len(cells)} cells for {len(header)} columns", number
                )
            data, spread = (
                parse_values([row[h] for h in headings[: len(sequence)]], source.name, [number])
                for headings in (values, errors)
            )
            record.rows = Rows(source.name, data, lines=[number], reagent=reagent_kind(experiment))
            record.rows.column = f"{RIBONANZA_HEADING}, …"
            record.rows.standard_errors = spread if len(spread) == len(data) else None
        except InputError as error:
            record.fault = error
        yield record


RIBONANZA = Format(
    "ribonanza", Holds.REACTIVITIES, (), lambda sample: sample.announces(_HEADER), ribonanza_records
)
