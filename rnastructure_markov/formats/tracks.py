"""Genome-browser tracks: wig, bedGraph, BED and IGV's .bp arcs.

The writers take 0-based arrays. `start` is the number of the first nucleotide, from 1.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from operator import itemgetter
from typing import TextIO

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError, TooLargeError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.formats.description import Format, Holds, Sample
from rnastructure_markov.formats.records import Record, Rows
from rnastructure_markov.formats.source import Line, Source, excerpt
from rnastructure_markov.formats.table.cells import (
    is_number,
    is_value,
    parse_positions,
    parse_values,
    splitter,
)
from rnastructure_markov.formats.table.columns import is_header
from rnastructure_markov.formats.table.runs import records_by_name

WIG_DECLARATION = re.compile(r"\s*(fixed|variable)step\s", re.IGNORECASE)
_TRACK_START = re.compile(
    r"(fixed|variable)step\s|track\s.*type=(bedgraph|wig)|\w+\s+chrom=", re.IGNORECASE
)
MOST_POSITIONS = 10_000_000  # in one sequence of a track
# Each class of arc: its least probability, its colour and its label.
ARC_CLASSES = (
    (0.03, (190, 190, 190), "3-10%"),
    (0.10, (230, 190, 40), "10-30%"),
    (0.30, (60, 130, 210), "30-80%"),
    (0.80, (30, 150, 80), "80-100%"),
)

_DECLARATION_EXPECTED = (
    "expected fixedStep or variableStep, with chrom=, and a start, step and span from 1"
)
# Turning such rows round takes the length of the sequence, which a track doesn't give.
ON_MINUS_STRAND = (
    "is on the minus strand, so its value is not of the sequence that it names; "
    "keep only the + rows, or number the rows along the transcript itself"
)
_is_position = re.compile("[0-9]{1,9}").fullmatch
PREAMBLE = re.compile(r"\s*(#|(track|browser)(\s+\D|\s*$))", re.IGNORECASE)
# line, name, first position from 0, the position after the last, and the value or the line's fault
_Interval = tuple[int, str, int, int, str | InputError]


def is_bedgraph_row(cells: list[str]) -> bool:
    """Whether these are a name, a start, a later end and a value."""
    if len(cells) != 4 or not (_is_position(cells[1]) and _is_position(cells[2])):
        return False
    return int(cells[2]) > int(cells[1]) and is_value(cells[3])


def _is_bedgraph(sample: Sample) -> bool:
    headed = any(len(cells) > 3 and is_header(cells) for cells in sample.rows)
    return any(
        is_bedgraph_row(cells)
        and (sample.source.ending in BEDGRAPH.endings or not (is_number(cells[0]) or headed))
        for cells in (splitter([text])(text) for text in sample.lines[-2:])  # one may be damaged
    )


def track_records(source: Source) -> Iterator[Record]:
    """Yield the values on each sequence of a wig or bedGraph file; a bad one carries its fault."""
    read, build = partial(_intervals, source), partial(_record, source)
    records = records_by_name(source, read, itemgetter(1), build)
    if (first := next(records, None)) is None:
        raise source.error("the track has no values")
    yield first
    yield from records


def _record(source: Source, name: str, intervals: list[_Interval]) -> Record:
    lines, _, starts, ends, cells = zip(*intervals, strict=True)
    for cell in cells:
        if isinstance(cell, InputError):
            raise cell
    spans = np.subtract(ends, starts)
    if spans.sum() > MOST_POSITIONS:
        raise TooLargeError(
            f"{name!r} has values for over {MOST_POSITIONS:,} positions", source.name
        )
    within = np.arange(spans.sum()) - np.repeat(np.cumsum(spans) - spans, spans)
    values = np.repeat(parse_values(cells, source.name, lines), spans)
    positions = np.repeat(starts, spans) + within + 1
    rows = Rows(source.name, values, positions, np.repeat(lines, spans).tolist())
    return Record(name, source.name, lines[0], rows=rows)


def _intervals(source: Source) -> Iterator[_Interval]:
    name, fixed, position, step, span = "", False, 0, 1, 1
    above = ""  # the name of the latest declaration or bedGraph row
    damaged: list[Line] = []
    split = None
    for number, text in source.lines():
        if PREAMBLE.match(text):
            continue
        cells = text.split()
        if (declared := WIG_DECLARATION.match(text)) or "chrom=" in text:
            yield from _blamed(source, damaged, above)
            settings = {k.lower(): v.strip('"') for k, v in re.findall(r"(\w+)=(\S+)", text)}
            above = name = settings.get("chrom") or f"line {number}"
            numbers = [settings.get(key, "1") for key in ("start", "step", "span")]
            try:
                position, step, span = parse_positions(numbers, source.name, [number]).tolist()
                if not (declared and settings.get("chrom")) or min(position, step, span) < 1:
                    raise source.error(_DECLARATION_EXPECTED, number)
                fixed = declared[1].lower() == "fixed"
            except InputError as error:
                yield number, name, 0, 0, error
        elif name and len(cells) == (1 if fixed else 2):
            try:
                if not fixed and _is_position(cells[0]):  # far quicker, for a single cell
                    position = int(cells[0])
                elif not fixed:
                    position = int(parse_positions(cells[:1], source.name, [number])[0])
                yield number, name, position - 1, position - 1 + span, cells[-1]
            except InputError as error:
                yield number, name, 0, 0, error
            position += step
        elif is_bedgraph_row(cells := (split or splitter([text]))(text)[:4]) and cells[0]:
            if damaged:
                yield from _blamed(source, damaged, above, cells[0])
            above, split = cells[0], split or splitter([text])
            value: str | InputError = cells[3]
            if text.endswith("-") and len(split(text)) > 4:
                value = source.error(f"this row {ON_MINUS_STRAND}", number)
            yield number, above, int(cells[1]), int(cells[2]), value
        elif above or any(cell[:1].isdigit() for cell in cells[1:3]):
            damaged.append((number, text))
    yield from _blamed(source, damaged, above)


def _is_like_a_row(cells: list[str]) -> bool:
    """As against a title or a header."""
    positions = sum(cell[:1].isdigit() for cell in cells[1:3])
    return positions == 2 or (positions == 1 and len(cells) == 4)


def _blamed(
    source: Source, damaged: list[Line], above: str, below: str = ""
) -> Iterator[_Interval]:
    """Empty `damaged`, giving each line to the sequence that it names, or else to the one above."""
    for number, text in damaged:
        cells = splitter([text])(text) or [""]
        has_name = cells[0] == below or (above != below and _is_like_a_row(cells))
        if not (above or has_name or _is_like_a_row(cells)):
            continue  # a title
        error = source.error(f"{excerpt(text)} is not a row of a wig or bedGraph file", number)
        yield number, (has_name and cells[0]) or above or below or source.stem, 0, 0, error
    damaged.clear()


def track_name(name: str) -> str:
    """A browser knows a sequence by the first word of its name. Never a formula or a comment."""
    return re.sub(r'^[=+@#"-]', "_", (name.split() or ["unnamed"])[0])


def _write_track_line(handle: TextIO, kind: str, title: str | None) -> None:
    if title is not None:
        handle.write(f'track type={kind} name="{" ".join(title.replace(chr(34), "").split())}"\n')


def _present(values: FloatArray, start: int) -> Iterator[tuple[int, float]]:
    indices = np.flatnonzero(~np.isnan(values))
    return zip((indices + start).tolist(), (values[indices] + 0.0).tolist(), strict=True)


def write_wig(
    handle: TextIO, name: str, values: FloatArray, title: str | None = None, start: int = 1
) -> None:
    """Write one value a nucleotide; missing ones get no row. A title adds a track line."""
    _write_track_line(handle, "wiggle_0", title)
    handle.write(f"variableStep chrom={track_name(name)}\n")
    handle.writelines(f"{position}\t{value:.8g}\n" for position, value in _present(values, start))


def write_bedgraph(
    handle: TextIO, name: str, values: FloatArray, title: str | None = None, start: int = 1
) -> None:
    """Write one value a nucleotide; missing ones get no row. A title adds a track line."""
    _write_track_line(handle, "bedGraph", title)
    name = track_name(name)
    handle.writelines(
        f"{name}\t{position - 1}\t{position}\t{value:.8g}\n"
        for position, value in _present(values, start)
    )


def write_bed(
    handle: TextIO, name: str, regions: Iterable[tuple[int, int, str]], start: int = 1
) -> None:
    """Write (first index, index after the last, label) regions."""
    handle.writelines(
        f"{track_name(name)}\t{begin + start - 1}\t{end + start - 1}\t"
        f"{track_name('_'.join(label.split()))}\n"
        for begin, end, label in regions
    )


def write_bp(
    handle: TextIO,
    name: str,
    i: npt.ArrayLike,
    j: npt.ArrayLike,
    probabilities: npt.ArrayLike,
    start: int = 1,
) -> None:
    """Write IGV's arcs for the pairs of 3% or more, coloured by class, the likeliest on top."""
    classes = np.digitize(np.asarray(probabilities), [least for least, _, _ in ARC_CLASSES]) - 1
    arcs = np.column_stack([np.asarray(i) + start, np.asarray(j) + start, classes])[classes >= 0]
    if not len(arcs):  # IGV fails on an empty file, and on colours that no arc follows
        handle.write("# no pair has a probability of 3% or more\n")
        return
    for _, (red, green, blue), label in ARC_CLASSES:
        handle.write(f"color:\t{red}\t{green}\t{blue}\t{label}\n")
    name = track_name(name)
    handle.writelines(
        f"{name}\t{left}\t{left}\t{right}\t{right}\t{colour}\n"
        for left, right, colour in arcs[np.argsort(arcs[:, 2], kind="stable")].tolist()
    )


def _write_profiles(
    handle: TextIO, profiles: Iterable[Profile], write: Callable[..., None]
) -> None:
    for index, profile in enumerate(profiles):
        title = None if index else "reactivity"
        write(handle, profile.name, profile.values_or_missing(), title, profile.start)


WIG = Format(
    "wig",
    Holds.REACTIVITIES,
    (".wig",),
    lambda sample: sample.announces(_TRACK_START),
    track_records,
    partial(_write_profiles, write=write_wig),
)
BEDGRAPH = Format(
    "bedgraph",
    Holds.REACTIVITIES,
    (".bedgraph", ".bg"),
    _is_bedgraph,
    track_records,
    partial(_write_profiles, write=write_bedgraph),
)
