"""EternaFold's and CONTRAfold-SE's evidence: position, letter, e<N>, and N values.

With t<N> for e<N>, the partner's position follows the values.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import dropwhile

import numpy as np

from rnastructure_markov.formats.description import Format, Holds
from rnastructure_markov.formats.pair_rows import read_partner_rows
from rnastructure_markov.formats.records import Record, Rows
from rnastructure_markov.formats.source import Source
from rnastructure_markov.formats.states import check_rows, chosen_columns, state_record
from rnastructure_markov.formats.table.reading import split_lines

_ROW = re.compile(r"\W*\d+\W+[A-Z]\W+([et])([1-9]\d?)[^\w.]", re.IGNORECASE)
_LIKE_A_ROW = re.compile(r"\W*\d+\W+[A-Z]\W|.*\W[et]\d\W+\d", re.IGNORECASE)
_UNKNOWN = -1  # as a value, or as a partner


def bpp2seq_records(source: Source, column: str | None = None) -> Iterator[Record]:
    """Yield a record for each source of evidence, or for the one in `column`."""
    found = next(filter(None, (_ROW.match(text) for _, text in source.lines())), None)
    if found is None:
        raise source.error("expected rows such as '1 G e1 0.25'")
    kind, count = found[1].lower(), int(found[2])
    lines = dropwhile(lambda line: not _LIKE_A_ROW.match(line[1]), source.lines())
    body = list(split_lines(lines))
    width = 3 + count + (kind == "t")
    check_rows(source, body, width)
    for line, cells in body:
        if cells[2].lower() != f"{kind}{count}":
            raise source.error(f"expected {kind}{count}, as in the other rows", line)
    structure = None
    if kind == "t":
        partners = [(n, c[0], c[1], c[width - 1].replace(str(_UNKNOWN), "0")) for n, c in body]
        structure = read_partner_rows(source, "", partners).structure
    values = list(range(3, 3 + count))
    if column is not None:
        values = chosen_columns(source, ["evidence"] * width, values, column)
    for value in values:
        state = f"source-{value - 2}" if count > 1 else ""
        record = state_record(source, state, body, {"value": value}, partial(_describe, value))
        record.structure = structure
        yield record


def _describe(column: int, rows: Rows) -> None:
    rows.column = str(column + 1)
    rows.values[rows.values == _UNKNOWN] = np.nan


BPP2SEQ = Format(
    "bpp2seq",
    Holds.REACTIVITIES,
    (".bpp2seq", ".bpp2tseq"),
    lambda sample: sample.announces(_ROW),
    bpp2seq_records,
    choices=("column",),
)
