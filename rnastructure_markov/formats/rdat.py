"""RDAT, the format of the RNA Mapping Database: one construct, with a row of data a lane."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.formats.description import Format, Holds
from rnastructure_markov.formats.placement import locate
from rnastructure_markov.formats.records import Positions, Record, Rows, reagent_kind
from rnastructure_markov.formats.source import Line, Source
from rnastructure_markov.formats.table.cells import parse_positions, parse_values

_VERSION = re.compile(r"(RDAT_)?VERSION\s+0\.\d", re.IGNORECASE)
_LINE = re.compile(r"\s*([A-Za-z_]+)(?::(\d{1,9}))?\s*(.*)")
_ROW_NUMBER = re.compile(r"(\d{1,9})(?:\s+|$)(.*)")
_MUTATION = re.compile(r"([ACGUT])(-?\d{1,9})([ACGUT])", re.IGNORECASE)
# What a row's line holds, under each name that versions of the format have used.
_PER_ROW = {
    **dict.fromkeys(["REACTIVITY", "AREA_PEAK", "DATA"], "values"),
    **dict.fromkeys(["REACTIVITY_ERROR", "AREA_PEAK_ERROR", "DATA_ERROR"], "errors"),
    **dict.fromkeys(["ANNOTATION_DATA", "DATA_ANNOTATION"], "annotation"),
}


def rdat_records(source: Source) -> Iterator[Record]:
    """Yield a record for each row of data, with that row's own sequence or mutations."""
    construct = _Construct(source)
    for number, text in source.lines():
        if not (found := _LINE.match(text)):
            continue
        keyword, row, rest = found[1].upper(), found[2], found[3].strip()
        if keyword == "NAME" and (
            construct.lanes or {"NAME", "SEQUENCE"} <= construct.fields.keys()
        ):
            yield from construct.records()
            construct = _Construct(source)
        if keyword in _PER_ROW:
            if row is None:
                if not (numbered := _ROW_NUMBER.match(rest)):
                    construct.fault = source.error(f"{keyword} needs the number of its row", number)
                    continue
                row, rest = numbered.groups()
            construct.lanes.setdefault(int(row), {})[_PER_ROW[keyword]] = (number, rest)
        else:
            first_line, earlier = construct.fields.get(keyword, (number, ""))
            construct.fields[keyword] = (first_line, f"{earlier}\t{rest}".strip())
    yield from construct.records()


@dataclass
class _Construct:
    source: Source
    fields: dict[str, Line] = field(default_factory=dict)
    lanes: dict[int, dict[str, Line]] = field(default_factory=dict)
    fault: InputError | None = None  # of a line that could belong to any row

    def text(self, keyword: str) -> str:
        return self.fields.get(keyword, (0, ""))[1]

    def records(self) -> Iterator[Record]:
        lanes = {row: lane for row, lane in sorted(self.lanes.items()) if "values" in lane}
        name = self.text("NAME") or self.source.stem
        line, stated = self.fields.get("OFFSET", (0, "0"))
        try:
            if self.fault or not lanes:
                raise self.fault or self.source.error(f"{name!r} has no REACTIVITY rows")
            offset = int(parse_positions([stated], self.source.name, [line])[0])
            positions = self._positions(offset)
        except InputError as error:
            yield Record(name, self.source.name, fault=error)
            return
        for row, lane in lanes.items():
            record = Record(f"{name} #{row}" if len(lanes) > 1 else name, self.source.name)
            record.line = lane["values"][0]
            try:
                self._fill(record, lane, positions, offset)
            except InputError as error:
                record.fault = error
            yield record

    def _positions(self, offset: int) -> Positions | None:
        """Read SEQPOS, and check any letters in it against SEQUENCE."""
        line, text = self.fields.get("SEQPOS", (0, ""))
        if not (cells := text.split()):
            return None
        numbers = [cell[cell[0].isalpha() :] for cell in cells]
        positions = parse_positions(numbers, self.source.name, [line]) - offset
        letters, sequence = "".join(cell[0] for cell in cells), self.text("SEQUENCE")
        if re.fullmatch("[ACGUTNX]+", letters + sequence, re.IGNORECASE) and sequence:
            blank = np.zeros(len(cells))
            locate(Rows(self.source.name, blank, positions, [line], letters), sequence)
        return positions

    def _numbers(self, line: Line, positions: Positions | None) -> FloatArray:
        values = parse_values(line[1].split(), self.source.name, [line[0]])
        if positions is not None and len(values) != len(positions):
            raise self.source.error(
                f"this row has {len(values)} values, but SEQPOS has {len(positions)}", line[0]
            )
        return values

    def _fill(
        self, record: Record, lane: dict[str, Line], positions: Positions | None, offset: int
    ) -> None:
        values = self._numbers(lane["values"], positions)
        rows = Rows(record.path, values, positions, [lane["values"][0]], any_scale=True)
        if "errors" in lane:
            rows.standard_errors = self._numbers(lane["errors"], np.arange(len(values)))
        words = f"{self.text('ANNOTATION')} {lane.get('annotation', (0, ''))[1]}".split()
        notes = [(key.lower(), value) for key, _, value in (w.partition(":") for w in words)]
        latest = dict(notes)
        rows.reagent = reagent_kind(latest.get("modifier", ""))
        sequence = latest.get("sequence") or "".join(self.text("SEQUENCE").split())
        if "sequence" not in latest:
            for mutation in _MUTATION.findall(" ".join(v for k, v in notes if k == "mutation")):
                sequence = self._mutated(sequence, mutation, offset, record.line)
                record.name += f" {''.join(mutation)}"
        record.sequence, record.rows = sequence or None, rows
        marks = latest.get("structure") or self.text("STRUCTURE")
        if marks and len(marks) == len(sequence):
            try:
                record.structure = Structure.from_dot_bracket(marks)
            except InputError as error:
                raise self.source.error(error, self.fields.get("STRUCTURE", (None,))[0]) from None

    def _mutated(
        self, sequence: str, mutation: tuple[str, str, str], offset: int, line: int | None
    ) -> str:
        old, position, new = mutation
        index = int(position) - offset - 1
        present = sequence[index : index + 1].upper().replace("T", "U") if index >= 0 else ""
        if not present or present not in (old + new).upper().replace("T", "U"):
            raise self.source.error(f"mutation {''.join(mutation)} doesn't fit the sequence", line)
        return sequence[:index] + new + sequence[index + 1 :]


RDAT = Format(
    "rdat",
    Holds.REACTIVITIES,
    (".rdat",),
    lambda sample: sample.announces(_VERSION),
    rdat_records,
    preference=4,
)
