"""rnamarkov data"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from rnastructure_markov.cli.checked_command import CheckedCommand
from rnastructure_markov.cli.messages import note
from rnastructure_markov.cli.progress import progress_bar
from rnastructure_markov.formats.output_folder import OutputFolder

command = typer.Typer(help="Get published datasets.", no_args_is_help=True)


@command.command(cls=CheckedCommand)
def fetch(
    name: Annotated[Literal["weeks"], typer.Argument(help="The paper's benchmark.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The dataset's folder. [default: one in the cache]"),
    ] = None,
    cache: Annotated[
        Path | None, typer.Option(help="Where downloads are kept. [default: your cache folder]")
    ] = None,
    base_url: Annotated[
        str | None, typer.Option(help="A mirror of the source repository, at the same commit.")
    ] = None,
) -> None:
    """Download a dataset, check its checksums, and print the folder that holds it."""
    from rnastructure_markov.datasets import weeks
    from rnastructure_markov.datasets.saving import COMMAND, dataset_file_names, save_dataset

    cache = cache or weeks.default_cache()
    output = output or cache / name
    # Files that the first release left in the cache can be told only from the download.
    names = [] if output == cache / name else dataset_file_names(weeks.weeks_lengths())
    OutputFolder(output, COMMAND).claim(names)
    note(weeks.LICENCE)
    with progress_bar("Downloading") as progress:
        dataset = weeks.fetch_weeks(
            cache=cache, base_url=base_url or weeks.BASE_URL, progress=progress
        )
    save_dataset(dataset, output)
    note(f"{len(dataset)} RNAs in {len(dataset.families)} families")
    print(output)
