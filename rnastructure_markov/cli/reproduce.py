"""rnamarkov reproduce"""

from pathlib import Path
from typing import Annotated

import typer

from rnastructure_markov.cli.dataset_options import (
    DatasetOptions,
    Families,
    Nesting,
    check_folder,
    save_tables,
)
from rnastructure_markov.cli.energy_options import SeedOption, ThreadsOption
from rnastructure_markov.cli.input_options import NormaliseOption, ReagentOption
from rnastructure_markov.cli.messages import note
from rnastructure_markov.cli.progress import progress_bar
from rnastructure_markov.formats.output import atomic_write


def command(
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A folder for report.html and its tables.")
    ],
    dataset: Annotated[
        Path | None, typer.Argument(help="A dataset. [default: download the Weeks set]")
    ] = None,
    families: Families = None,
    nesting: Nesting = None,
    normalise: NormaliseOption = "auto",
    reagent: ReagentOption = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Use coarse grids, and don't tune λ and t.")
    ] = False,
    seed: SeedOption = 0,
    threads: ThreadsOption = None,
) -> None:
    """Run every analysis of the paper, and show the results beside the paper's on one page."""
    from rnastructure_markov.analysis.engine import Engine
    from rnastructure_markov.analysis.reproduction import reproduce
    from rnastructure_markov.datasets import weeks
    from rnastructure_markov.datasets.saving import save_dataset
    from rnastructure_markov.probing.models import save_model
    from rnastructure_markov.probing.table_folders import export_tables
    from rnastructure_markov.report.paper import paper_page, paper_tables

    check_folder(output)
    if dataset is None:
        note(weeks.LICENCE)
        dataset = weeks.default_cache() / "weeks"
        with progress_bar("Downloading") as progress:
            save_dataset(weeks.fetch_weeks(progress=progress), dataset)
    rnas = DatasetOptions(dataset, families, nesting, normalise, reagent).load()
    with progress_bar("Reproducing") as progress:
        results = reproduce(
            rnas, quick=quick, seed=seed, engine=Engine(threads=threads), progress=progress
        )
    save_tables(paper_tables(results), output)
    save_model(results.model, output / "model.json")
    export_tables(results.model.tables, output)
    page = paper_page(results)
    with atomic_write(output / "report.html") as handle:
        handle.write(page)
    print(output / "report.html")
