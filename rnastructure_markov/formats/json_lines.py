"""JSON lines: an object a structure, with name, sequence, structure and energy."""

import json
from collections.abc import Iterable, Iterator
from typing import TextIO

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.sequence import check_sequence
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.formats.description import NOT_IN_FOLDERS, Format, Holds, Sample
from rnastructure_markov.formats.records import NamedStructure, Record
from rnastructure_markov.formats.source import Source


def _is_json(sample: Sample) -> bool:
    return sample.lines[0].startswith("{") or any(text.startswith('{"') for text in sample.lines)


def json_records(source: Source) -> Iterator[Record]:
    """Yield each structure; a damaged line carries its fault."""
    for number, text in source.lines():
        name = f"line {number}"
        try:
            fields = json.loads(text)
            name = str(fields.get("name", source.stem))
            sequence, energy = fields["sequence"], fields.get("energy")
            check_sequence(sequence)
            structure = Structure.from_dot_bracket(fields["structure"])
            if len(structure) != len(sequence):
                raise InputError("the structure and the sequence differ in length")
            record = Record(name, source.name, number, sequence, named=name != source.stem)
            record.structure, record.energy = structure, energy if energy is None else +energy
            yield record
        except InputError as error:
            yield Record(name, source.name, fault=source.error(error, number))
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            fault = "expected a JSON object on one line, with a sequence and a structure"
            yield Record(name, source.name, fault=source.error(fault, number))


def write_json_lines(handle: TextIO, structures: Iterable[NamedStructure]) -> None:
    """Write a line a structure. An unknown energy is null."""
    for entry in structures:
        fields = {
            "name": entry.name,
            "sequence": entry.sequence,
            "structure": entry.structure.dot_bracket,
            "energy": None if entry.energy is None else round(entry.energy, 6) + 0.0,
        }
        handle.write(json.dumps(fields) + "\n")


JSON_LINES = Format(
    "json",
    Holds.STRUCTURES,
    (".json", ".jsonl"),
    _is_json,
    json_records,
    write_json_lines,
    preference=NOT_IN_FOLDERS,
)
