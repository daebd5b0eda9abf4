"""rnamarkov export"""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from rnastructure_markov.cli.dataset_options import DatasetOptions
from rnastructure_markov.cli.input_options import Inputs, Reading
from rnastructure_markov.cli.messages import note
from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.output import safe_file_names
from rnastructure_markov.formats.score_tables import write_states
from rnastructure_markov.probing.models import as_markov
from rnastructure_markov.probing.states import discretise
from rnastructure_markov.probing.table_folders import export_tables


def command(
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")],
    reading: Reading,
    source: Annotated[
        str | None,
        typer.Argument(metavar="[INPUT]", help="Profiles or a dataset, to write state files for."),
    ] = None,
    model: Annotated[
        str, typer.Option(metavar="NAME|FILE", help="A Markov model's name or file.")
    ] = "markov",
    threshold: Annotated[
        float | None, typer.Option(help="t for the state files. [default: the model's]")
    ] = None,
) -> None:
    """Write a model's tables in the authors' layout, and each RNA's Low and High states."""
    if not (markov := as_markov(model)):
        raise InputError(f"only Markov models have tables, and {model} is none")
    if source is None and reading.shape:
        raise InputError("--shape needs its sequences too, as INPUT")
    threshold = markov.threshold if threshold is None else threshold
    profiles = _reactivities(source, reading) if source else []
    stems = safe_file_names(name for name, _ in profiles)
    states = {
        f"states/{stem}.states": partial(write_states, states=discretise(values, threshold))
        for stem, (_, values) in zip(stems, profiles, strict=True)
    }
    note(f"{len(export_tables(markov.tables, output, states))} tables were written to {output}")
    if states:
        note(f"States at t = {threshold:g} were written to {output / 'states'}")


def _reactivities(source: str, reading: Reading) -> list[tuple[str, FloatArray]]:
    if Path(source).is_dir():
        dataset = DatasetOptions(
            Path(source),
            normalise=reading.normalise,
            reagent=reading.reagent,
            any_scale=reading.any_scale,
        )
        return [(rna.name, rna.reactivities) for rna in dataset.load()]
    profiles = []
    for profile in Inputs(source, reading).profiles():
        if profile.reactivities is None:
            raise InputError(f"{profile.name} has no reactivities; give them with --shape", source)
        profiles.append((profile.name, profile.reactivities))
    return profiles
