"""rnamarkov reproduce"""

from pathlib import Path
from typing import Annotated, cast

import typer

from rnastructure_markov.cli import benchmark, classify, stats, tetraloops
from rnastructure_markov.cli.dataset_options import (
    DatasetOptions,
    Families,
    Nesting,
    save_tables,
    table_files,
)
from rnastructure_markov.cli.energy_options import SeedOption, ThreadsOption
from rnastructure_markov.cli.input_options import NormaliseOption, ReagentOption
from rnastructure_markov.cli.messages import note
from rnastructure_markov.cli.progress import progress_bar
from rnastructure_markov.formats.model_file import format_model_file
from rnastructure_markov.formats.output_folder import OutputFolder

PAGE, MODEL = "report.html", "model.json"
TABLES = (
    *("table1", "table2", *stats.TABLES, *classify.TABLES, *tetraloops.TABLES),
    *(f"benchmark_{name}" for name in benchmark.TABLES),
)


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
    from rnastructure_markov.probing.markov import MarkovModel
    from rnastructure_markov.probing.models import as_markov
    from rnastructure_markov.probing.table_folders import table_writers
    from rnastructure_markov.report.paper import paper_page, paper_tables

    shipped = cast(MarkovModel, as_markov("markov"))  # a trained model has the same tables
    names = [PAGE, MODEL, *table_files(TABLES), *table_writers(shipped.tables)]
    folder = OutputFolder(output, "reproduce").claim(names)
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
    with folder:
        save_tables(paper_tables(results), folder)
        folder.write_each(table_writers(results.model.tables))
        with folder.write(MODEL) as handle:
            handle.write(format_model_file(results.model.kind, results.model.to_dict()))
        with folder.write(PAGE) as handle:
            handle.write(paper_page(results))
    print(output / PAGE)
