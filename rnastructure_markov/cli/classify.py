"""rnamarkov classify"""

from typing import Annotated

import typer

from rnastructure_markov.cli.dataset_options import DatasetOptions, Scheme, TableOptions, titled
from rnastructure_markov.cli.progress import progress_bar

TABLES = ("classifier", "classifier_folds")


def command(
    source: DatasetOptions,
    results: TableOptions,
    threshold: Annotated[
        list[float] | None, typer.Option(help="A t to test; repeatable. [default: 0.1 to 1]")
    ] = None,
    scheme: Scheme = "in",
    folds: Annotated[int, typer.Option(min=2, help="Groups of families to hold out.")] = 5,
) -> None:
    """Tell loops from stems by their states alone, cross-validated by family."""
    from rnastructure_markov.analysis.classification import classify, mean_over_folds
    from rnastructure_markov.analysis.transitions import THRESHOLD_SWEEP

    output = results.claim("classify", *TABLES)
    dataset = source.load()
    with progress_bar("Classifying") as progress:
        by_fold = classify(dataset, threshold or THRESHOLD_SWEEP, folds=folds, progress=progress)
    means = mean_over_folds(by_fold)
    title = f"Means over {folds} folds of held-out families, under the {scheme.upper()} scheme"
    shown = means[means["scheme"] == scheme].drop(columns="scheme")
    output.emit({"classifier": means, "classifier_folds": by_fold}, titled(title, shown))
