"""The JSON of DREEM and of `seismic export`: a sample's references, sections and clusters."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.description import Format, Holds, Sample
from rnastructure_markov.formats.json_lines import json_cells, read_json
from rnastructure_markov.formats.records import Record, Rows
from rnastructure_markov.formats.source import Source, excerpt
from rnastructure_markov.formats.table.cells import LAST_POSITION, parse_values

_OWN_KEY = re.compile(rb'"(pop_avg|#sample|#?section_start)"\s*:')
_RATES = "sub_rate"


def _is_dreem(sample: Sample) -> bool:
    return sample.lines[0].startswith("{") and bool(_OWN_KEY.search(sample.source.head))


def dreem_records(source: Source) -> Iterator[Record]:
    """Yield the raw rates of each section's average, and of each of its clusters.

    The file's structures were predicted from these rates, so they are no reference for them.
    """
    sample, found = read_json(source), False
    for name, reference in _children(sample):
        profiles = [
            (f"{name}_{part}_{state}", f"{name}_{part}", section, data)
            for part, section in _children(reference)
            for state, data in _children(section)
        ]
        for state_name, section_name, section, data in profiles:
            # No more of the name than tells it apart, so that it can match a sequence's.
            longer = section_name if len(_children(section)) == 1 else state_name
            record = Record(name if len(profiles) == 1 else longer.replace(" ", "-"), source.name)
            try:
                _fill(record, reference, section, data)
                assert record.rows is not None
                record.rows.reagent = _reagent(sample)
            except InputError as error:
                record.fault = source.error(f"{record.name!r}: {error}")
            found = True
            yield record
    if not found:
        raise source.error(f"this JSON has no reference with a section that has {_RATES}")


def _children(level: Any) -> list[tuple[str, dict[str, Any]]]:
    items = level.items() if isinstance(level, dict) else ()
    return [(key, value) for key, value in items if isinstance(value, dict) and key[:1] != "#"]


def _stated(level: dict[str, Any], key: str, default: Any = None) -> Any:
    """SEISMIC-RNA puts # before the keys of metadata."""
    return level.get(key, level.get(f"#{key}", default))


def _reagent(sample: dict[str, Any]) -> str | None:
    concentration = _stated(sample, "DMS_conc_mM")
    return "dms" if isinstance(concentration, int | float) and concentration > 0 else None


def _positions(values: list[Any]) -> list[int]:
    for value in values:
        if not (isinstance(value, int | float) and 0 < value <= LAST_POSITION and value % 1 == 0):
            raise InputError(f"{excerpt(str(value))} is not a position")
    return list(map(int, values))


def _fill(
    record: Record, reference: dict[str, Any], section: dict[str, Any], data: dict[str, Any]
) -> None:
    if not isinstance(data.get(_RATES), list):
        raise InputError(f"there is no list named {_RATES}")
    rates = parse_values(json_cells(data[_RATES]), _RATES, ())
    own = _stated(section, "sequence")
    if not isinstance(sequence := own or _stated(reference, "sequence"), str):
        raise InputError("there is no sequence")
    (record.start,) = _positions([_stated(section, "section_start", 1)])
    if not own:
        (end,) = _positions([_stated(section, "section_end", len(sequence))])
        if not 1 <= record.start <= end <= len(sequence):
            raise InputError(f"the section {record.start}-{end} is outside the sequence")
        sequence = sequence[record.start - 1 : end]
    listed = _stated(section, "positions")  # those that weren't masked
    every = range(record.start, record.start + len(sequence))
    positions = np.array(_positions(listed) if isinstance(listed, list) else every, np.int64)
    if len(rates) != len(positions):
        raise InputError(
            f"there are {len(rates)} values of {_RATES} for {len(positions)} positions"
        )
    if isinstance(reads := data.get("info"), list) and len(reads) == len(rates):
        rates[[count == 0 for count in reads]] = np.nan
    record.sequence = sequence
    record.rows = Rows(record.path, rates, positions, raw=True, column=_RATES)


DREEM = Format("dreem", Holds.REACTIVITIES, test=_is_dreem, read=dreem_records)
