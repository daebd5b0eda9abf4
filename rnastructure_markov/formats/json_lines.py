"""JSON lines: an object an RNA, with name, sequence, and structure, energy or reactivities."""

import json
import math
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.description import NOT_IN_FOLDERS, Format, Holds, Sample
from rnastructure_markov.formats.records import NamedStructure, Record
from rnastructure_markov.formats.source import Source
from rnastructure_markov.formats.table.headings import REAGENTS, heading_key, reagent_named
from rnastructure_markov.formats.whole_rna import (
    add_structure,
    add_values,
    is_value_list,
    names_values,
    passed_over,
    value_cells,
    value_heading,
)

_EXPECTED = "expected a JSON object with a sequence, and a structure or a list of reactivities"


def _is_json(sample: Sample) -> bool:
    return _is_one_document(sample.lines) or (
        sample.lines[0].startswith("{") or any(text.startswith('{"') for text in sample.lines)
    )


def _is_one_document(lines: list[str]) -> bool:
    """As against an object on each line: a list of objects, or one that is laid out for reading."""
    return lines[0] == "{" or "".join("".join(text[:20] for text in lines[:2]).split())[:2] == "[{"


def read_json(source: Source) -> Any:
    """Return a file's one JSON document."""
    try:
        return json.loads("".join(source.chunks()))
    except json.JSONDecodeError as error:
        raise source.error(f"the JSON is damaged: {error.msg}", error.lineno) from None
    except RecursionError:
        raise source.error("the JSON is nested too deeply") from None


def json_cells(values: list[Any]) -> list[str]:
    """Return a JSON list as a table's cells, so that it is checked as they are."""
    return list(map(str, values))


def json_records(source: Source, column: str | None = None) -> Iterator[Record]:
    """Yield each object's RNA; a damaged one carries its fault. `column` is the values' key."""
    if _is_one_document(Sample(source).lines):
        document = read_json(source)
        for number, fields in enumerate(document if isinstance(document, list) else [document], 1):
            yield _record(source, fields, f"object {number}", None, column)
        return
    for number, text in source.lines():
        try:
            fields = json.loads(text)
        except (ValueError, RecursionError):
            fields = None
        yield _record(source, fields, f"line {number}", number, column)


def _record(source: Source, fields: Any, name: str, line: int | None, column: str | None) -> Record:
    record = Record(name, source.name, line)
    try:
        record.name = str(fields.get("name", fields.get("id", source.stem)))
        record.named = record.name != source.stem
        energy = fields.get("energy")
        record.sequence, record.energy = (
            fields["sequence"] or "",
            energy if energy is None else +energy,
        )
        record.checked_sequence()
        if fields.get("structure") is not None:
            add_structure(record, fields["structure"], line)
        _add_reactivities(source, record, fields, column)
        if record.structure is None and record.rows is None:
            raise source.error(_EXPECTED, line)
    except InputError as error:
        return Record(record.name, source.name, fault=error)
    except (ValueError, TypeError, KeyError, AttributeError):
        return Record(record.name, source.name, fault=source.error(_EXPECTED, line))
    return record


def _add_reactivities(
    source: Source, record: Record, fields: dict[str, Any], column: str | None
) -> None:
    lists = {
        key: json_cells(value) if isinstance(value, list) else value_cells(value)
        for key, value in fields.items()
        if isinstance(value, list) or (isinstance(value, str) and is_value_list(value))
    }
    length = len(fields["sequence"])
    if not (column or any(map(names_values, lists))):
        unread = [key for key, cells in lists.items() if len(cells) == length]
        record.notes = passed_over(unread) if unread else ()
        return
    key = value_heading(source, record.line, list(lists), column)
    cells = lists[key]
    if fields.get("seq_scored") == len(cells):  # OpenVaccine's: the 3' end has no values
        cells += [""] * (length - len(cells))
    add_values(record, cells, record.line, key)
    assert record.rows is not None
    stated = (fields[key] for wanted in REAGENTS for key in fields if heading_key(key) == wanted)
    record.rows.reagent = record.rows.reagent or reagent_named(str(next(stated, "")))


def write_json_lines(handle: TextIO, structures: Iterable[NamedStructure]) -> None:
    """Write a line a structure. An unknown energy or confidence is null."""
    for entry in structures:
        fields: dict[str, object] = {
            "name": entry.name,
            "sequence": entry.sequence,
            "structure": entry.structure.dot_bracket,
            "energy": None if entry.energy is None else round(entry.energy, 6) + 0.0,
        }
        if entry.confidence is not None:
            chances = entry.confidence.tolist()
            fields["confidence"] = [None if math.isnan(p) else round(p, 6) for p in chances]
        handle.write(json.dumps(fields) + "\n")


JSON_LINES = Format(
    "json",
    Holds.STRUCTURES,
    (".json", ".jsonl"),
    _is_json,
    json_records,
    write_json_lines,
    choices=("column",),
    preference=NOT_IN_FOLDERS,
)
