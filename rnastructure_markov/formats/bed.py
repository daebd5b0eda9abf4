"""BED with a row a nucleotide: name, start, end, label, score and perhaps the strand."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

from rnastructure_markov.formats.description import NOT_IN_FOLDERS, Format, Holds, Sample
from rnastructure_markov.formats.records import Record, Rows
from rnastructure_markov.formats.source import Source
from rnastructure_markov.formats.states import check_rows, chosen_columns
from rnastructure_markov.formats.table.cells import (
    is_number,
    parse_positions,
    parse_values,
    splitter,
)
from rnastructure_markov.formats.table.columns import is_header
from rnastructure_markov.formats.table.reading import CellRow, split_lines
from rnastructure_markov.formats.table.runs import records_by_name
from rnastructure_markov.formats.tracks import ON_MINUS_STRAND, PREAMBLE

_HEADINGS = ("chrom", "start", "end", "name", "score", "strand")
_LABEL, _SCORE, _STRAND = 3, 4, 5
_DRAWING = range(6, 9)  # thickStart, thickEnd and itemRgb
_SAMPLE_ROWS = 200


def _is_interval(cells: list[str]) -> bool:
    return len(cells) > 2 and all(cell.isdecimal() and len(cell) < 11 for cell in cells[1:3])


def _is_bed_header(cells: list[str]) -> bool:
    return len(cells) > 2 and "start" in cells[1].lower() and not is_number(cells[2])


def _is_bed(sample: Sample) -> bool:
    split = splitter(sample.lines[-2:])
    table = [split(text[:200]) for text in sample.lines]
    rows = list(filter(_is_interval, table))
    if sample.source.ending == ".bed" or any(c[_STRAND:][:1] in (["+"], ["-"]) for c in rows):
        plausible = [cells for cells in rows if int(cells[2]) > int(cells[1])]
    else:
        plausible = [
            cells
            for cells in rows
            if len(cells) > _SCORE
            and int(cells[2]) == int(cells[1]) + 1
            and not is_number(cells[0])
        ]
    return 2 * len(plausible) > len(rows) and not any(
        len(cells) > 3 and is_header(cells) and not _is_bed_header(cells) for cells in table
    )


def bed_records(source: Source, column: str | None = None) -> Iterator[Record]:
    """Yield the scores on each sequence, or the values in `column`; a bad one carries its fault."""
    header: list[str] = []

    def read() -> Iterator[CellRow]:
        rows = split_lines(line for line in source.lines() if not PREAMBLE.match(line[1]))
        for row in rows:
            if _is_bed_header(row[1]):
                header[:] = row[1]
            elif _is_interval(row[1]) or sum(map(is_number, row[1][1:5])) > 1:  # else a title
                yield from chain([row], rows)

    if not (sample := list(islice(read(), _SAMPLE_ROWS))):
        raise source.error("this BED file has no rows")
    width = max(i + 1 for _, cells in sample[:3] for i, cell in enumerate(cells) if cell)
    header += [*_HEADINGS, *["extra"] * width][len(header) : width]
    value = _value_column(source, header[:width], sample, column)
    build = partial(_record, source, header[:width], value)
    yield from records_by_name(source, read, lambda row: row[1][0], build)


def _value_column(
    source: Source, header: list[str], sample: list[CellRow], column: str | None
) -> int:
    """Programs also put values in the label, or in columns of their own, beside a dummy score."""
    others = range(_LABEL, len(header))
    if column is not None and others:
        chosen = chosen_columns(source, header, others, column)
    else:
        chosen = [
            i
            for i in others
            if any(is_number(cells[i]) for _, cells in sample if i < len(cells))
            and not (i in _DRAWING and _is_drawing(sample))
        ]
    if not chosen and len(header) > _SCORE:
        return _SCORE  # the first rows may all be missing
    if not chosen:
        raise source.error("this BED file lists regions, and has no scores", sample[0][0])
    if len(chosen) > 1:
        listed = ", ".join(f"{i + 1} ({header[i]})" for i in chosen[:12])
        raise source.error(
            f"any of the columns {listed} of this BED file could be the reactivities; use --column",
            sample[0][0],
        )
    return chosen[0]


def _is_drawing(sample: list[CellRow]) -> bool:
    """Whether the columns after the strand only tell a browser how to draw the row."""
    return all(cells[6:8] in (cells[1:3], ["0", "0"]) for _, cells in sample)


def _record(
    source: Source, header: list[str], value: int, name: str, body: list[CellRow]
) -> Record:
    check_rows(source, body, len(header))
    lines = [line for line, _ in body]
    columns = list(zip(*(cells for _, cells in body), strict=False))
    starts, ends = (parse_positions(columns[i], source.name, lines) for i in (1, 2))
    rows = Rows(source.name, parse_values(columns[value], source.name, lines), ends, lines)
    rows.column = header[value] if header.count(header[value]) == 1 else str(value + 1)
    if (regions := ends - starts != 1).any():
        raise rows.error(
            "in a BED file of reactivities, each row is one nucleotide, so its end is its "
            "start + 1; for values that span more, use bedGraph",
            int(regions.argmax()),
        )
    strands = (cells for i, cells in enumerate(columns) if i > _LABEL and i != value)
    if strand := next(
        (cells for cells in strands if "-" in cells and set(cells) <= set("+-.")), ()
    ):
        raise rows.error(
            f"this BED row {ON_MINUS_STRAND}",
            strand.index("-"),
        )
    if set(columns[_LABEL]) <= set("ACGUTNacgutn"):
        rows.letters = "".join(columns[_LABEL])
    return Record(name, source.name, lines[0], rows=rows)


BED = Format(
    "bed",
    Holds.REACTIVITIES,
    (".bed",),
    _is_bed,
    bed_records,
    choices=("column",),
    preference=NOT_IN_FOLDERS,
)
