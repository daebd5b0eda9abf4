"""The options with which every command reads its input."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, cast

import typer

from rnastructure_markov.cli.model_scale import AnyScale
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.formats.records import reagent_kind
from rnastructure_markov.formats.registry import FORMATS
from rnastructure_markov.inputs.loading import load_profile, load_profiles
from rnastructure_markov.inputs.options import ReadOptions

FormatOption = Annotated[
    str | None,
    typer.Option(
        metavar="FORMAT",
        help=f"One of {', '.join(sorted(format.name for format in FORMATS if format.read))}. "
        "With --shape, a format of reactivities is that file's. [default: told by the content]",
    ),
]
ReagentOption = Annotated[
    str | None,
    typer.Option(
        metavar="shape|dms|dms4",
        parser=lambda name: "dms4" if name.strip().lower() == "dms4" else reagent_kind(name),
        help="The probing reagent: dms goes by A and C, and dms4 by all four letters. "
        "[default: told by the data]",
    ),
]
NormaliseOption = Annotated[
    str,
    typer.Option(
        "--normalise",
        "--normalize",
        metavar="RULE",
        parser=lambda rule: rule.lower().replace("xp", "x-p").replace("rize", "rise").rstrip("%"),
        help="box-plot, 2-8, winsorise or none. auto normalises raw rates, rescales 0-1 "
        "profiles, and refuses any other that is too far off scale for the model.",
    ),
]
RecordOption = Annotated[
    str | None,
    typer.Option(metavar="NAME|NUMBER", help="Read only this record of a file that has many."),
]
ColumnOption = Annotated[
    str | None,
    typer.Option(metavar="NAME|NUMBER", help="The column of a table that has the reactivities."),
]
PositionColumnOption = Annotated[
    str | None,
    typer.Option(metavar="NAME|NUMBER", help="The column of a table that has the positions."),
]
SheetOption = Annotated[
    str | None, typer.Option(metavar="NAME|NUMBER", help="The sheet of a workbook to read.")
]
OffsetOption = Annotated[
    int, typer.Option(metavar="N", help="Add N to each position in the reactivity file.")
]


@dataclass(frozen=True)
class Reading:
    """How reactivities are read."""

    shape: Annotated[
        str | None,
        typer.Option(
            "--shape",
            "--reactivities",
            metavar="FILE",
            help="Reactivities in any supported format, or a folder with a file for each RNA.",
        ),
    ] = None
    replicate: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="More reactivities, to average in. May be repeated."),
    ] = None
    reagent: ReagentOption = None
    normalise: NormaliseOption = "auto"
    input_format: FormatOption = None
    record: RecordOption = None
    column: ColumnOption = None
    position_column: PositionColumnOption = None
    sheet: SheetOption = None
    offset: OffsetOption = 0
    region: Annotated[
        str | None, typer.Option(metavar="START-END", help="Keep only these positions.")
    ] = None
    mask: Annotated[
        list[str] | None,
        typer.Option(
            metavar="START-END",
            help="Ignore the reactivities here, as under a primer. May be repeated.",
        ),
    ] = None
    any_scale: AnyScale = None

    def options(self) -> ReadOptions:
        """The keyword options of `load_profiles`."""
        options = vars(self) | {"replicates": tuple(self.replicate or ())}
        del options["shape"], options["replicate"]
        return cast(ReadOptions, options)


@dataclass(frozen=True)
class Inputs:
    """The INPUT argument, and how to read it."""

    input: Annotated[
        str,
        typer.Argument(
            metavar="INPUT",
            help="Sequences, a file with both sequence and reactivities, or - for standard input.",
        ),
    ]
    reading: Reading

    def profiles(self) -> Iterator[Profile]:
        """Yield each profile; raise at the first bad one."""
        return load_profiles(self.input, self.reading.shape, **self.reading.options())

    def profile(self) -> Profile:
        """Return the one profile, for a command that takes a single RNA."""
        return load_profile(self.input, self.reading.shape, **self.reading.options())
