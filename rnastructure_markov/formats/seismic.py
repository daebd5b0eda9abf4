"""SEISMIC-RNA's position tables: counts of reads, for the whole sample or for each cluster."""

import re
from collections.abc import Iterator
from functools import partial

from rnastructure_markov.formats.description import Format, Holds, Sample
from rnastructure_markov.formats.records import Record, Rows
from rnastructure_markov.formats.source import Source
from rnastructure_markov.formats.states import check_rows, chosen_columns, state_record
from rnastructure_markov.formats.table.cells import split_row
from rnastructure_markov.formats.table.reading import CellRow, split_lines

_DEPTHS = ("informative", "unambiguous")  # releases differ
_CHANGES = re.compile(r"mutated|subbed(-[acgtu])?|deleted|inserted", re.IGNORECASE)
_LEVELS = ("k", "order", "cluster")  # the rows of headings that say which cluster a column is of


def _is_header(cells: list[str]) -> bool:
    """A table to which someone has added columns is a plain table."""
    keys = [cell.lower() for cell in cells if cell]
    if keys[:1] == ["relationship"]:
        return "mutated" in keys
    return (
        keys[:3] == ["position", "base", "covered"]
        and "mutated" in keys
        and keys[3] in _DEPTHS
        and all(key == "matched" or _CHANGES.fullmatch(key) for key in keys[4:])
    )


def _is_seismic(sample: Sample) -> bool:
    return any(_is_header(split_row(text[:5000])) for text in sample.lines[:6])


def seismic_records(source: Source, column: str | None = None) -> Iterator[Record]:
    """Yield each cluster's rates: Mutated, or the count in `column`, over Informative."""
    header, clusters, body = _parts(source)
    changes = [i for i, heading in enumerate(header) if _CHANGES.fullmatch(heading)]
    depths = {clusters[i]: i for i, heading in enumerate(header) if heading.lower() in _DEPTHS}
    chosen = chosen_columns(source, header, changes, column or "Mutated")
    if len({clusters[i] for i in chosen}) < len(chosen):
        raise source.error("the rows K and Cluster don't tell the clusters apart", body[0][0])
    for count in chosen:
        if (depth := depths.get(clusters[count])) is None:
            raise source.error(f"column {count + 1} has no Informative column to divide it by")
        state = clusters[count] and f"cluster-{clusters[count]}"
        describe = partial(_describe, f"{header[count]} / {header[depth]}")
        yield state_record(source, state, body, {"mutated": count, "informative": depth}, describe)


def _describe(column: str, rows: Rows) -> None:
    rows.column = column


def _parts(source: Source) -> tuple[list[str], list[str], list[CellRow]]:
    """Return each column's heading and its cluster, such as "2-1", and the rows of counts."""
    table = list(split_lines(source.lines()))
    top = next((i for i, (_, cells) in enumerate(table) if _is_header(cells)), None)
    if top is None:
        raise source.error("expected SEISMIC-RNA's headings, with Informative and Mutated")
    header, body = table[top][1], table[top + 1 :]
    header = header[: max(i for i, heading in enumerate(header) if heading) + 1]
    levels = []
    if header[0].lower() == "relationship":
        while body and body[0][1][0].lower() in _LEVELS:
            levels.append(body.pop(0))
        if not body or [cell.lower() for cell in body[0][1][:2]] != ["position", "base"]:
            raise source.error(
                "expected a row 'Position,Base' under the headings; "
                "of SEISMIC-RNA's tables, only a position table holds reactivities",
                body[0][0] if body else None,
            )
        del body[0]
    check_rows(source, body, len(header))
    if levels:
        check_rows(source, levels, len(header))
    clusters = [
        "-".join(cells[i].removesuffix(".0") for _, cells in levels) for i in range(len(header))
    ]
    return header, clusters, body


SEISMIC = Format(
    "seismic", Holds.REACTIVITIES, test=_is_seismic, read=seismic_records, choices=("column",)
)
