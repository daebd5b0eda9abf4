"""The options with which every command reads its input."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import typer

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
RecordOption = Annotated[
    str | None,
    typer.Option(metavar="NAME|NUMBER", help="Read only this record of a file that has many."),
]
ColumnOption = Annotated[
    str | None,
    typer.Option(metavar="NAME|NUMBER", help="The column of a table that has the reactivities."),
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
    reagent: Annotated[
        str | None,
        typer.Option(metavar="shape|dms", help="The probing reagent. [default: told by the data]"),
    ] = None
    normalise: Annotated[
        str,
        typer.Option(
            "--normalise",
            "--normalize",
            metavar="RULE",
            help="box-plot, 2-8, winsorise or none. auto normalises raw rates, rescales 0-1 "
            "profiles, and refuses any other that is far off scale.",
        ),
    ] = "auto"
    input_format: FormatOption = None
    record: RecordOption = None
    column: ColumnOption = None
    offset: OffsetOption = 0
    region: Annotated[
        str | None, typer.Option(metavar="START-END", help="Keep only these positions.")
    ] = None

    def options(self) -> ReadOptions:
        """The keyword options of `load_profiles`."""
        rule = self.normalise.lower().replace("boxplot", "box-plot").replace("rize", "rise")
        return ReadOptions(
            replicates=tuple(self.replicate or ()),
            input_format=self.input_format,
            record=self.record,
            column=self.column,
            offset=self.offset,
            region=self.region,
            normalise=rule.removesuffix("%"),
            reagent=self.reagent and reagent_kind(self.reagent),
        )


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
