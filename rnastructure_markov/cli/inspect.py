"""`rnamarkov inspect`: what a file holds, and how good its data are."""

import json
from collections.abc import Iterator
from typing import Annotated

import typer

from rnastructure_markov.cli.input_options import (
    ColumnOption,
    FormatOption,
    OffsetOption,
    PositionColumnOption,
    RecordOption,
    SheetOption,
)
from rnastructure_markov.cli.output_options import OutputOption
from rnastructure_markov.formats.output import atomic_write
from rnastructure_markov.inputs.inspection import Description, describe_file


def command(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A file of any supported format.")],
    sequence: Annotated[
        str | None, typer.Option(metavar="FILE", help="The sequences, if FILE has none.")
    ] = None,
    reference: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="A known structure to check the data against."),
    ] = None,
    input_format: FormatOption = None,
    record: RecordOption = None,
    column: ColumnOption = None,
    position_column: PositionColumnOption = None,
    sheet: SheetOption = None,
    offset: OffsetOption = 0,
    fold: Annotated[
        bool,
        typer.Option(help="With no reference, check the register against the unprobed ensemble."),
    ] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Write a JSON line a record.")] = False,
    output: OutputOption = None,
) -> None:
    """Say what a file holds and how good it is: coverage, scale, reagent and register."""
    descriptions = describe_file(
        file,
        sequence=sequence,
        reference=reference,
        input_format=input_format,
        record=record,
        column=column,
        position_column=position_column,
        sheet=sheet,
        offset=offset,
        fold=fold,
    )
    with atomic_write(output) as handle:
        for description in descriptions:
            lines = [json.dumps(description)] if as_json else _as_text(description)
            handle.writelines(f"{line}\n" for line in lines)


def _as_text(description: Description) -> Iterator[str]:
    yield description["name"]
    for key, value in description.items():
        label = key.replace("_", " ")
        if key == "name":
            continue
        if isinstance(value, dict):
            for section, positions in value.items():
                yield _line(section, " ".join(map(str, positions)) or "none")
        elif key == "shifted_stretch" and value:
            yield _line(label, "{}-{}".format(*value))
        elif isinstance(value, list):
            yield from (_line(label, sentence) for sentence in value)
        elif isinstance(value, bool):
            yield _line(label, "yes" if value else "no")
        elif isinstance(value, float):
            yield _line(label, f"{value:.0%}" if key == "coverage" else f"{value:.5g}")
        elif value is not None:
            yield _line(label, value)


def _line(label: str, value: object) -> str:
    return f"  {label:26}{value}"
