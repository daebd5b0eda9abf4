"""Describing a file as it was read, before any normalising."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.core.sequence import encode
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.formats.constraints import read_constraint_sections
from rnastructure_markov.formats.dp import read_dp
from rnastructure_markov.formats.records import Record
from rnastructure_markov.formats.registry import Choices, format_of, read_records
from rnastructure_markov.formats.source import Readable, Source, as_source
from rnastructure_markov.inputs.catalogue import FileCatalogue, peek, select
from rnastructure_markov.inputs.matching import fill_in_sequence
from rnastructure_markov.inputs.options import Reading, ReadOptions
from rnastructure_markov.inputs.placing import place_on
from rnastructure_markov.inputs.pooling import Pools
from rnastructure_markov.inputs.settling import evident_reagent, settle
from rnastructure_markov.quality.assessment import assess

Description = dict[str, Any]


def describe_file(
    path: Readable,
    *,
    sequence: Readable | None = None,
    reference: Readable | None = None,
    fold: bool = True,
    **options: Unpack[ReadOptions],
) -> Iterator[Description]:
    """Yield a description of each record. Positions count from 1.

    With `fold`, a profile that has no reference is checked against the unprobed ensemble.
    """
    source, reading = as_source(path), Reading(**options)
    kind = format_of(source, reading.input_format).name
    if kind in ("constraints", "dp"):
        yield {"name": source.stem, "format": kind, **_describe_whole(source, kind)}
        return
    choices = reading.choices(apart=False)[0] | {"format": kind}
    sequence, reference = (file and as_source(file) for file in (sequence, reference))
    pools = Pools([source, *filter(None, (sequence, reference))], reading, (Choices(), choices))
    records = read_records(source, **choices)
    if reading.record is not None:
        records = iter([select(records, str(reading.record))])
    only, records = peek(records)
    with ExitStack() as stack:
        sequences, references = (
            None if file is None else stack.enter_context(closing(_Companions(file, bool(only))))
            for file in (sequence, reference)
        )
        for entry in records:
            if entry.fault:
                raise entry.fault
            holder = sequences.find(entry) if sequences and entry.rows else entry
            if holder.sequence is None and references:
                holder = references.find(entry)
            has_letters = holder.sequence is not None
            fill_in_sequence(holder)
            description = {"name": entry.name, "format": kind, **_describe_record(entry, holder)}
            if entry.rows is not None:
                if has_letters:
                    pools.inform(holder, entry)
                known = _reference(holder, references.find(entry)) if references else None
                known = known or next(filter(_has_pairs, (entry.structure, holder.structure)), None)
                description |= _describe_data(entry, holder, known, reading, has_letters, fold)
            yield description


class _Companions:
    """The sequences or references that go with a file's records."""

    def __init__(self, path: Readable, alone: bool) -> None:
        self._source, self._alone = as_source(path), alone
        self._catalogue = FileCatalogue(read_records(self._source))
        self.close = self._catalogue.close

    def find(self, entry: Record) -> Record:
        found = self._catalogue.only or self._catalogue.find(entry.name)
        if found is None and self._alone:  # the first of many structures of one RNA
            first, *others = read_records(self._source)
            found = first if all(other.sequence == first.sequence for other in others) else None
        if found is None:
            raise self._source.error(f"no record is named {entry.name!r}")
        found.checked_sequence()
        return found


def _has_pairs(structure: Structure | None) -> bool:
    return structure is not None and bool(structure.pairs)


def _reference(holder: Record, reference: Record) -> Structure:
    if reference.structure is None:
        raise InputError("the reference holds no structure", reference.path)
    if not np.array_equal(encode(holder.checked_sequence()), encode(reference.checked_sequence())):
        raise InputError(f"the reference has another sequence than {holder.name!r}", reference.path)
    return reference.structure


def _describe_whole(source: Source, kind: str) -> Description:
    if kind == "constraints":
        return {"length": None, "constraints": read_constraint_sections(source)}
    plot = read_dp(source)
    return {
        "length": plot.length,
        "listed_pairs": len(plot.i),
        "probability_sum": float(plot.probabilities.sum()),
        "pairs_above_half": int(np.count_nonzero(plot.probabilities > 0.5)),
    }


def _describe_record(entry: Record, holder: Record) -> Description:
    letters = holder.checked_sequence()
    description: Description = {"length": len(letters)}
    if holder.start != 1:
        description["numbered_from"] = holder.start
    if lower_case := sum(map(str.islower, letters)):
        description["lower_case"] = lower_case
    if entry.structure is not None:
        description["pairs"] = len(entry.structure.pairs)
        description["has_crossing_pairs"] = not entry.structure.is_nested
    if entry.notes:
        description["when_read"] = list(entry.notes)
    if entry.energy is not None:
        description["energy"] = entry.energy
    return description


def _describe_data(
    entry: Record,
    holder: Record,
    reference: Structure | None,
    reading: Reading,
    has_letters: bool,
    fold: bool,
) -> Description:
    placed = place_on(holder, entry, reading.offset)
    values = placed.values
    measured = np.flatnonzero(~np.isnan(values))
    try:  # a rehearsal, to say what folding would do
        settle(placed, reading)
    except InputError as error:
        placed.notes.append(f"refused: {error}")
    assert placed.unscaled is not None
    reagent = evident_reagent(replace(placed, values=placed.unscaled))
    profile = Profile(
        entry.name,
        placed.sequence,
        placed.unscaled,
        reagent=placed.reagent,
        start=holder.start,
        primers=placed.primers,
    )
    quality = assess(profile, reference, fold=fold and has_letters, raw=placed.rows.raw)
    shift = quality.shift
    return {
        "column": placed.rows.column,
        "with_data": len(measured),
        "first_position_with_data": int(measured[0]) + 1 if len(measured) else None,
        "first_value": float(values[measured[0]]) if len(measured) else None,
        "value_sum": round(float(values[measured].sum()), 9),
        "coverage": quality.coverage,
        "median": quality.median,
        "level": quality.level,
        "scale": "raw" if placed.rows.raw else quality.scale.value,
        "reagent": reagent if has_letters or placed.rows.reagent else None,
        "four_base": placed.reagent == "dms4",
        "signal": quality.signal.value,
        "auc": quality.auc,
        "register_checked_against": quality.checked_against,
        "suggested_offset": shift.offset if shift and not shift.stretch else None,
        "shifted_stretch": [k + holder.start for k in shift.stretch]
        if shift and shift.stretch
        else None,
        "when_folded": [note for note in placed.notes if note not in entry.notes],
        "concerns": list(quality.concerns),
    }
