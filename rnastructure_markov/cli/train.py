"""rnamarkov train"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from rnastructure_markov.cli.dataset_options import DatasetOptions
from rnastructure_markov.cli.messages import note
from rnastructure_markov.cli.progress import progress_bar
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.probing.markov import DEFAULT_SCALE, DEFAULT_THRESHOLD
from rnastructure_markov.probing.models import save_model


def command(
    source: DatasetOptions,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The model file. [default: print it]")
    ] = None,
    model: Annotated[
        Literal["markov", "learned"],
        typer.Option(
            "--model", case_sensitive=False, help="The options below are the Markov model's."
        ),
    ] = "markov",
    threshold: Annotated[
        float,
        typer.Option(help="The model's t. It also gets tables for t = 0.10 to 0.59."),
    ] = DEFAULT_THRESHOLD,
    scale: Annotated[
        float, typer.Option("--lambda", "--scale", help="The model's λ.")
    ] = DEFAULT_SCALE,
    variant: Annotated[
        Literal["first-order", "dropend", "combined", "stacks-only", "likelihood-ratio"],
        typer.Option(help="How the model folds. Every kind of table is trained regardless."),
    ] = "first-order",
    loops: Annotated[
        Literal["in", "pu"],
        typer.Option(case_sensitive=False, help="The scheme of its loop terms."),
    ] = "in",
) -> None:
    """Train a model on RNAs of known structure, for `fold --model FILE`."""
    from rnastructure_markov.analysis.learned_training import train_learned
    from rnastructure_markov.analysis.training import train

    if model == "learned":
        defaults = (DEFAULT_THRESHOLD, DEFAULT_SCALE, "first-order", "in")
        if (threshold, scale, variant, loops) != defaults:
            raise InputError("t, λ, the variant and the loop scheme need --model markov")
        # The learned model needs no particular scale.
        rule = "none" if source.normalise.lower() == "auto" else source.normalise
        dataset = replace(source, normalise=rule).load()
        with progress_bar("Fitting") as progress:
            learned = train_learned(dataset, progress=progress)
        save_model(learned, output)
        note(
            "Trained on {profiles} profiles, {nucleotides:,} nucleotides".format(**learned.training)
        )
        return
    dataset = source.load()
    markov = replace(train(dataset, threshold=threshold), scale=scale, variant=variant, loops=loops)
    save_model(markov, output)
    note(f"Trained on {len(dataset)} RNAs, {sum(map(len, dataset)):,} nucleotides")
