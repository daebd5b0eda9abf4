"""rnamarkov stats"""

from typing import Annotated

import typer

from rnastructure_markov.cli.dataset_options import (
    DatasetOptions,
    Scheme,
    TableOptions,
    titled,
)
from rnastructure_markov.cli.energy_options import SeedOption
from rnastructure_markov.cli.progress import progress_bar

TABLES = ("transitions", "positions", "permutations")


def command(
    source: DatasetOptions,
    results: TableOptions,
    threshold: Annotated[
        float, typer.Option(help="t for the permutation tests and the estimates by position.")
    ] = 0.3,
    scheme: Scheme = "in",
    permutations: Annotated[int, typer.Option(min=1, help="Shuffles for each test.")] = 1000,
    seed: SeedOption = 0,
) -> None:
    """Estimate how states depend on their neighbours, by motif, threshold and position."""
    from rnastructure_markov.analysis import transitions

    output = results.claim("stats", *TABLES)
    dataset = source.load()
    thresholds = sorted({*transitions.THRESHOLD_SWEEP, threshold})
    tables = {
        "transitions": transitions.transition_probabilities(dataset, thresholds),
        "positions": transitions.transitions_by_position(dataset, threshold),
    }
    with progress_bar("Shuffling") as progress:
        tables["permutations"] = transitions.permutation_tests(
            dataset, threshold, permutations=permutations, seed=seed, progress=progress
        )
    titles = {
        "transitions": f"Probabilities at t = {threshold:g} (-o and --json: every t and position)",
        "permutations": "P(High|High) - P(High|Low), against states shuffled within each motif",
    }
    shown = []
    for name, title in titles.items():
        rows = tables[name].set_index(["scheme", "threshold"])
        shown.append(titled(title, rows[rows.index.isin([(scheme, threshold)])]))
    output.emit(tables, "\n\n".join(shown))
