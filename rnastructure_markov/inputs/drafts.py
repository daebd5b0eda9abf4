"""The steps from a record, and the records that hold its reactivities, to its profile."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypedDict

import numpy as np

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.formats.records import Record, Rows
from rnastructure_markov.formats.source import Readable
from rnastructure_markov.inputs import catalogue
from rnastructure_markov.inputs.preparation import (
    Placed,
    cut_region,
    drop_missing_marks,
    place,
    settle_reagent,
    settle_scale,
)
from rnastructure_markov.quality.scale import METHODS, average_replicates


class ReadOptions(TypedDict, total=False):
    """The keyword options of `load_profiles`."""

    replicates: Sequence[Readable]  # more reactivity files, normalised and then averaged in
    record: str | int | None  # one record, by name or by number from 1
    column: str | int | None  # the column of a table, by heading or by number from 1
    offset: int  # added to the positions in reactivity files
    region: str | None  # "START-END", counting from 1, both ends included
    normalise: str  # "auto", "none", "box-plot", "2-8" or "winsorise"
    reagent: str | None  # "shape" or "dms"; None tells them apart by the data
    keep_unit_scale: bool  # leave winsorised values from 0 to 1, for writing them out
    sequence_only: bool  # leave out the reactivities that `input` holds
    need_sequence: bool  # if False, a file of values alone gets a sequence of N


class Draft:
    """A profile in the making. Set `data`, and take the `STEPS` in order."""

    __slots__ = ("_options", "_parts", "data", "profile", "record")
    data: list[Record]  # one for each replicate
    profile: Profile

    def __init__(self, record: Record, options: ReadOptions) -> None:
        self.record, self._options = record, options

    def place(self) -> None:
        offset = self._options.get("offset", 0)
        self._parts = [place_on(self.record, data, offset) for data in self.data]

    def clean(self) -> None:
        if self._options.get("normalise") != "none":
            self._settle(drop_missing_marks)

    def identify(self) -> None:
        self._settle(settle_reagent, self._options.get("reagent"))

    def scale(self) -> None:
        method = self._options.get("normalise", "auto")
        self._settle(settle_scale, method, self._options.get("keep_unit_scale", False))

    def _settle(self, settle: Callable[..., None], *choices: object) -> None:
        for index, part in enumerate(self._parts):
            try:
                settle(part, *choices)
            except InputError as error:
                data = self.data[index]
                raise type(error)(f"{data.name!r}: {error}", data.path) from None

    def finish(self) -> None:
        record, parts, options = self.record, self._parts, self._options
        sequence = parts[0].sequence if parts else record.checked_sequence()
        notes = [note for part in parts for note in part.notes]
        values, errors = (parts[0].values, parts[0].errors) if parts else (None, None)
        primers = parts[0].primers if parts else ()
        if len(parts) > 1:
            primers = tuple(sorted(set(primers).intersection(*(part.primers for part in parts))))
            if len({part.reagent for part in parts}) > 1:
                message = f"the replicates of {record.name!r} mix SHAPE and DMS"
                raise InputError(message, record.path)
            values, errors = average_replicates(
                [part.values for part in parts], [part.errors for part in parts]
            )
            notes.append(f"{len(parts)} replicates were averaged")
        elif not parts and not record.rows:
            if options.get("offset") or options.get("column"):
                raise InputError("--offset and --column need reactivities; give them with --shape")
            if options.get("normalise") in METHODS:
                raise InputError("--normalise needs reactivities; give them with --shape")
        profile = Profile(
            record.name,
            sequence,
            values,
            errors,
            reagent=parts[0].reagent if parts else options.get("reagent") or "shape",
            notes=tuple(dict.fromkeys(notes)),
            start=record.start,
            structure=record.structure,
            case_matters=record.case_matters,
            primers=primers,
        )
        region = options.get("region")
        self.profile = cut_region(profile, region) if region else profile


STEPS = (Draft.place, Draft.clean, Draft.identify, Draft.scale, Draft.finish)


def rows_for(record: Record, data: Record) -> Rows:
    """Return the rows, with letters to check if their file has a sequence of its own."""
    rows = data.rows
    assert rows is not None
    if data is record or not data.sequence or rows.letters:
        return rows
    own = place(rows, data.checked_sequence(), data.start)
    return replace(
        rows,
        values=own.values,
        standard_errors=own.errors,
        positions=np.arange(len(own.values)) + data.start,
        letters=data.sequence,
        lines=rows.lines[:1],
    )


def place_on(record: Record, data: Record, offset: int = 0) -> Placed:
    """Lay one record's reactivities on another's sequence, checking all that can be checked."""
    rows = rows_for(record, data)
    placed = place(rows, record.checked_sequence(), record.start, offset)
    differ = record.named and data.named and not catalogue.same_name(record.name, data.name)
    if differ and not rows.letters:
        placed.notes.append(f"the profile has another name, {data.name!r}")
    return placed
