"""Ribonanza's CSV: a row an RNA, with a column for each position."""

import re
from collections.abc import Iterator
from itertools import chain, dropwhile, pairwise

import numpy as np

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
        _in_order(source, header, prefix) for prefix in ("reactivity", "reactivity_error")
    )
    if (first := next(table, None)) is None:
        raise source.error("the table has no rows of data")
    for number, cells in chain([first], table):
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
                parse_values([row[h] for h in headings], source.name, [number])
                for headings in (values, errors)
            )
            if sequence and not np.isnan(data[len(sequence) :]).all():
                raise source.error(f"there are values past its {len(sequence)} nucleotides", number)
            data, spread = data[: len(sequence)], spread[: len(sequence)]
            record.rows = Rows(source.name, data, lines=[number], reagent=reagent_kind(experiment))
            record.rows.column = f"{RIBONANZA_HEADING}, …"
            record.rows.standard_errors = spread if len(spread) == len(data) else None
        except InputError as error:
            record.fault = error
        yield record


def _in_order(source: Source, header: list[str], prefix: str) -> list[str]:
    """The headings PREFIX_0001, PREFIX_0002, ... by position, wherever they stand."""
    pattern = re.compile(rf"{prefix}_(\d{{1,9}})")
    numbered = sorted(
        (int(found[1]), found[0]) for found in map(pattern.fullmatch, header) if found
    )
    for (before, earlier), (position, heading) in pairwise(numbered):
        if position != before + 1:
            raise source.error(f"{heading} follows {earlier}; each position needs one column")
    return [heading for _, heading in numbered]


RIBONANZA = Format(
    "ribonanza", Holds.REACTIVITIES, (), lambda sample: sample.announces(_HEADER), ribonanza_records
)
