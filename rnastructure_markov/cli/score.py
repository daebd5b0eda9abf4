"""rnamarkov score"""

from typing import Annotated

import typer

from rnastructure_markov.cli.dataset_options import TableOptions, titled


def command(
    predicted: Annotated[str, typer.Argument(help="Predicted structures: a file, a folder or -.")],
    reference: Annotated[str, typer.Argument(help="One reference, or several, matched by name.")],
    results: TableOptions,
    nested: Annotated[
        bool, typer.Option("--nested", help="Remove the references' pseudoknots first.")
    ] = False,
) -> None:
    """Give the sensitivity, PPV and F1 of predicted structures, flexible and exact."""
    from rnastructure_markov.interpret.file_scores import score_files

    output = results.claim("score", "scores")
    scores = score_files(predicted, reference, nested=nested)
    shown = scores.set_axis(
        [name.replace("sensitivity", "sens") for name in scores.columns], axis=1
    )
    title = "Scores (%); flexible lets one end of a pair slip by one nucleotide"
    output.emit({"scores": scores}, titled(title, shown, 2))
