"""The options with which files are read."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict, cast

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import REAGENTS
from rnastructure_markov.formats.description import Holds
from rnastructure_markov.formats.registry import Choices, format_named
from rnastructure_markov.formats.source import Readable
from rnastructure_markov.quality.scale import METHODS


class ReadOptions(TypedDict, total=False):
    """The keywords of `Reading`, for type checkers."""

    replicates: Sequence[Readable]
    input_format: str | None
    record: str | int | None
    column: str | int | None
    position_column: str | int | None
    sheet: str | int | None
    offset: int
    region: str | None
    mask: str | Sequence[str] | None
    normalise: str
    reagent: str | None
    any_scale: bool | None
    compared: bool
    keep_unit_scale: bool
    sequence_only: bool
    need_sequence: bool
    longest: int | None


@dataclass(frozen=True)
class Reading:
    """How to read; `load_profiles` describes the public options."""

    replicates: Sequence[Readable] = ()
    input_format: str | None = None
    record: str | int | None = None
    column: str | int | None = None
    position_column: str | int | None = None
    sheet: str | int | None = None
    offset: int = 0
    region: str | None = None
    mask: str | Sequence[str] | None = None
    normalise: str = "auto"
    reagent: str | None = None
    # Whether the model gives the same result on any scale, so that none is refused. The default
    # model does. None is for work with the paper's model: SHAPE needs its scale, and DMS doesn't.
    any_scale: bool | None = True
    compared: bool = False  # with a model that needs the usual scale, so any other is normalised
    keep_unit_scale: bool = False  # leave winsorised values from 0 to 1, for writing them out
    sequence_only: bool = False  # leave out the reactivities that the input holds
    need_sequence: bool = True  # if False, a file of values alone gets a sequence of N
    longest: int | None = None  # refuse a longer RNA before its reactivities are read

    def __post_init__(self) -> None:
        if self.normalise not in ("auto", "none", *METHODS):
            raise InputError(f"--normalise must be auto, none, {', '.join(METHODS)}")
        if self.reagent not in (None, *REAGENTS):
            raise InputError("--reagent must be shape, dms or dms4")
        if isinstance(self.replicates, str | os.PathLike):
            raise InputError("replicates must be a list of files, even if there is one")
        if self.region:
            parse_region(str(self.region))
        self.masks()

    def masks(self) -> list[tuple[int, int]]:
        """The first and last position of each stretch whose values are left out."""
        texts = [self.mask] if isinstance(self.mask, str) else self.mask or ()
        return [parse_region(str(text), "--mask") for text in texts]

    def choices(self, apart: bool) -> tuple[Choices, Choices]:
        """Those for the input, and for the reactivity files, which may be `apart` from it."""
        chosen = {key: getattr(self, key) for key in ("column", "position_column", "sheet")}
        table = cast(
            Choices, {key: str(value) for key, value in chosen.items() if value is not None}
        )
        named = Choices(format=self.input_format)
        if not apart:
            return named | table, table
        if self.input_format and format_named(self.input_format).holds is Holds.REACTIVITIES:
            return Choices(), named | table
        return named, table


def parse_region(region: str, option: str = "--region") -> tuple[int, int]:
    """Read START-END, as people type it."""
    found = re.fullmatch(r"(\d{1,10})(?:-|–|:|\.\.)(\d{1,10})", re.sub(r"[,\s]", "", region))
    if not found or int(found[1]) > int(found[2]):
        raise InputError(f"{option} must be START-END, such as 100-250, not {region!r}")
    return int(found[1]), int(found[2])
