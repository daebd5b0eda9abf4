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
_MUTATION = re.compile(  # G2C, or GG(2:3)CC
    r"(?P<old>[ACGUT]+)"
    r"(?:(?P<at>-?\d{1,9})|\((?P<first>-?\d{1,9})(?:[:-](?P<last>-?\d{1,9}))?\))"
    r"(?P<new>[ACGUT]+)",
    re.IGNORECASE,
)
_WILD_TYPE = re.compile(r"wt|wild[-_]?type|none", re.IGNORECASE)
_MUTATION_KEYS = ("mutation", "mutations", "mutant", "deletion", "insertion")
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
            construct.add_to_lane(int(row), keyword, (number, rest))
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

    def add_to_lane(self, row: int, keyword: str, line: Line) -> None:
        lane, part = self.lanes.setdefault(row, {}), _PER_ROW[keyword]
        first_line, earlier = lane.setdefault(part, line)
        if earlier != line[1] and part == "annotation":
            lane[part] = (first_line, f"{earlier}\t{line[1]}")
        elif earlier != line[1]:
            lane["repeated"] = (line[0], keyword)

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
                self._fill(record, row, positions, offset)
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

    def _fill(self, record: Record, row: int, positions: Positions | None, offset: int) -> None:
        lane = self.lanes[row]
        if "repeated" in lane:
            line, keyword = lane["repeated"]
            raise self.source.error(f"row {row} has a second {keyword} line", line)
        values = self._numbers(lane["values"], positions)
        rows = Rows(record.path, values, positions, [lane["values"][0]], any_scale=True)
        if "errors" in lane:
            rows.standard_errors = self._numbers(lane["errors"], np.arange(len(values)))
        shared = _annotations(self.text("ANNOTATION"))
        line, text = lane.get("annotation", (lane["values"][0], ""))
        own = _annotations(text)
        latest = dict(shared + own)
        rows.reagent = reagent_kind(latest.get("modifier", ""))
        record.rows = rows
        record.sequence = latest.get("sequence") or "".join(self.text("SEQUENCE").split()) or None
        if "sequence" not in latest:
            for label in (value for key, value in shared if key in _MUTATION_KEYS):
                if _is_spelled_out(label):
                    self._mutate(record, label, offset, self.fields["ANNOTATION"][0])
                else:  # it describes the construct, whose sequence the file gives
                    record.notes += (f"SEQUENCE is taken to include mutation:{label} already",)
            labels = [value for key, value in own if key in _MUTATION_KEYS]
            for label in labels:
                self._mutate(record, label, offset, line)
            if not labels:
                self._check_unmutated(row)
        self._add_structure(record, latest.get("structure"), line)

    def _mutate(self, record: Record, label: str, offset: int, line: int) -> None:
        if not _is_spelled_out(label):
            raise self.source.error(
                f"mutation:{label} doesn't say what this row's sequence is; write it as "
                "mutation:G2C or mutation:GG(2:3)CC, or give the row a sequence: annotation",
                line,
            )
        for found in _MUTATION.finditer(label):
            old, new, sequence = found["old"], found["new"], record.sequence or ""
            first = int(found["at"] or found["first"])
            begin, end = first - offset - 1, first - offset - 1 + len(old)
            if (
                begin < 0
                or len(new) != len(old)
                or (found["last"] and int(found["last"]) != first + len(old) - 1)
                or _as_rna(sequence[begin:end]) not in (_as_rna(old), _as_rna(new))
            ):
                raise self.source.error(f"mutation {found[0]} doesn't fit the sequence", line)
            record.sequence = sequence[:begin] + new + sequence[end:]
            record.name += f" {found[0]}"

    def _check_unmutated(self, row: int) -> None:
        """Older files list the mutated position of each row, but not the new letter."""
        line, text = self.fields.get("MUTPOS", (0, ""))
        if (position := "".join(text.split()[row - 1 : row])).lstrip("-").isdecimal():
            raise self.source.error(
                f"MUTPOS says that row {row} is mutated at {position}, but not to what; "
                "give the row an annotation such as mutation:G2C",
                line,
            )

    def _add_structure(self, record: Record, own: str | None, own_line: int) -> None:
        line, text = (own_line, own) if own else self.fields.get("STRUCTURE", (0, ""))
        marks, length = "".join(text.split()), len(record.sequence or "")
        if marks and len(marks) != length:
            record.notes += (
                f"the structure on line {line} was left out: "
                f"it has {len(marks)} marks for {length} nucleotides",
            )
        elif marks:
            try:
                record.structure = Structure.from_dot_bracket(marks)
            except InputError as error:
                raise self.source.error(error, line) from None


def _annotations(text: str) -> list[tuple[str, str]]:
    words = re.sub(r"(?<=[:,;])\s+(?=[^\s:]+(\s|$))", "", text).split()  # "mutation: G2C, C9G"
    return [(key.lower(), value) for key, _, value in (word.partition(":") for word in words)]


def _is_spelled_out(label: str) -> bool:
    """Whether a mutation's label is the wild type, or nothing but substitutions."""
    return bool(
        _WILD_TYPE.fullmatch(label) or (label and not _MUTATION.sub("", label).strip(":,;+/_&-"))
    )


def _as_rna(letters: str) -> str:
    return letters.upper().replace("T", "U")


RDAT = Format(
    "rdat",
    Holds.REACTIVITIES,
    (".rdat",),
    lambda sample: sample.announces(_VERSION),
    rdat_records,
    preference=4,
)
