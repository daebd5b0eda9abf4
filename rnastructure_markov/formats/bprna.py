"""bpRNA's .st: a sequence and its structure, then a description of each stem and loop."""

import re
from collections.abc import Iterator
from itertools import pairwise

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.blocks import refuse_data_above
from rnastructure_markov.formats.description import Format, Holds, Sample
from rnastructure_markov.formats.dot_bracket import is_structure_line, structure_records
from rnastructure_markov.formats.pair_rows import titled
from rnastructure_markov.formats.records import Record
from rnastructure_markov.formats.source import Line, Source, excerpt

_NAME = re.compile(r"\s*(?:#Name:|>)(.*)", re.IGNORECASE)
_LOOP_KINDS = re.compile(r"[SHIBMXE]+", re.IGNORECASE)
_KNOTS = re.compile(r"[NK]+", re.IGNORECASE)
_ELEMENT = re.compile(r"([SHIBMXE]|PK|PKBP|NCBP|segment)\d+(\.\d+)?[\s,;]", re.IGNORECASE)


def _is_bprna(sample: Sample) -> bool:
    return any(
        _LOOP_KINDS.fullmatch(below) and len(text) == len(below) and is_structure_line(text)
        for text, below in pairwise(sample.lines[:6])
    )


def bprna_records(source: Source) -> Iterator[Record]:
    """Yield each structure. The lines under it only say the same in other ways."""
    for title, lines in _entries(source):
        try:
            patterns = (_LOOP_KINDS.fullmatch, _KNOTS.fullmatch, _ELEMENT.match)
            for index, (number, text) in enumerate(lines[2:]):
                if not patterns[min(index, 2)](text):
                    raise source.error(f"{excerpt(text)} is not bpRNA's annotation", number)
            if not lines:
                raise source.error(f"{title!r} has no sequence under it")
            yield from structure_records(source, title, lines[:1], lines[1:2])
        except InputError as error:
            yield titled(source, title, fault=error)


def _entries(source: Source) -> Iterator[tuple[str, list[Line]]]:
    title = ""
    lines: list[Line] = []
    for number, text in source.lines():
        if named := _NAME.match(text):
            if title or any(is_structure_line(text) for _, text in lines):
                yield title, lines
            else:
                refuse_data_above(source, lines, "#Name:")
            title, lines = named[1].strip(), []
        elif not text.lstrip().startswith("#"):
            lines.append((number, text.strip()))
    yield title, lines


BPRNA = Format("bprna", Holds.STRUCTURES, (".st",), _is_bprna, bprna_records)
