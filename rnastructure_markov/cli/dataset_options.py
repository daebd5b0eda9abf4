"""The options of the commands that analyse a dataset, and their tables of results."""

import json
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from rnastructure_markov.cli.input_options import NormaliseOption, ReagentOption
from rnastructure_markov.cli.model_scale import AnyScale
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.output_folder import OutputFolder
from rnastructure_markov.formats.table.writing import write_tsv

if TYPE_CHECKING:
    import pandas as pd

    from rnastructure_markov.datasets.records import Dataset

Families = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="A table of name and family. [default: the folder's families.tsv]"
    ),
]
Nesting = Annotated[
    Literal["energy", "pairs"] | None,
    typer.Option(
        help="Remove pseudoknots by minimum energy or by most pairs. "
        "[default: as in the folder's nested/, or else by energy]"
    ),
]
Scheme = Annotated[
    Literal["in", "pu"],
    typer.Option(case_sensitive=False, help="The scheme to print. Files and JSON hold both."),
]


@dataclass(frozen=True)
class DatasetOptions:
    dataset: Annotated[
        Path,
        typer.Argument(
            help="A folder with NAME.fa, NAME.shape and NAME.ct for each RNA; or a FASTA file "
            "beside .dot and .shape files of the same records."
        ),
    ]
    families: Families = None
    nesting: Nesting = None
    normalise: NormaliseOption = "auto"
    reagent: ReagentOption = None
    any_scale: AnyScale = None

    def load(self, compared: bool = False) -> "Dataset":
        from rnastructure_markov.datasets.loading import load_dataset

        return load_dataset(
            self.dataset,
            families=self.families,
            nesting=self.nesting,
            normalise=self.normalise,
            reagent=self.reagent,
            any_scale=self.any_scale,
            compared=compared,
        )


@dataclass(frozen=True)
class TableOptions:
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A folder for every table, as TSV.")
    ] = None
    as_json: Annotated[bool, typer.Option("--json", help="Print every table as JSON.")] = False
    as_tsv: Annotated[bool, typer.Option("--tsv", help="Print the main table as TSV.")] = False

    def __post_init__(self) -> None:
        if self.as_json and self.as_tsv:
            raise InputError("choose --json or --tsv")

    def claim(self, command: str, *tables: str) -> "TableOutput":
        """Refuse, before the work, a folder in which these tables can't be saved."""
        names = table_files(tables)
        folder = OutputFolder(self.output, command).claim(names) if self.output else None
        return TableOutput(folder, self.as_json, self.as_tsv)


@dataclass(frozen=True)
class TableOutput:
    folder: OutputFolder | None
    as_json: bool
    as_tsv: bool

    def emit(self, tables: Mapping[str, "pd.DataFrame"], text: str, **fields: Any) -> None:
        """Save the tables; print `text`, the first table, or JSON with `fields` and every table."""
        if self.folder:
            with self.folder:
                save_tables(tables, self.folder)
        if self.as_json:
            print(json.dumps(fields | {name: _records(table) for name, table in tables.items()}))
        elif self.as_tsv:
            main = next(iter(tables.values()))
            write_tsv(sys.stdout, list(main.columns), main.itertuples(index=False))
        else:
            print(text)


def table_files(tables: Iterable[str]) -> list[str]:
    return [f"{name}.tsv" for name in tables]


def save_tables(tables: Mapping[str, "pd.DataFrame"], folder: OutputFolder) -> None:
    for name, table in zip(table_files(tables), tables.values(), strict=True):
        with folder.write(name) as handle:
            write_tsv(handle, list(table.columns), table.itertuples(index=False))


def titled(title: str, table: "pd.DataFrame", decimals: int = 3) -> str:
    """Lay a table out for the terminal, under its title."""
    formats = {"p_value": "{:.3g}".format} if "p_value" in table else {}
    body = table.to_string(
        index=False, na_rep="NA", float_format=f"{{:.{decimals}f}}".format, formatters=formats
    )
    return f"{title}\n{body}"


def _records(table: "pd.DataFrame") -> list[dict[Any, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")
