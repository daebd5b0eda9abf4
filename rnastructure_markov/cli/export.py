"""rnamarkov export"""

from pathlib import Path
from typing import Annotated

import typer

from rnastructure_markov.cli.dataset_options import DatasetOptions, check_folder
from rnastructure_markov.cli.input_options import Inputs, Reading
from rnastructure_markov.cli.messages import note
from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.output import atomic_write, safe_file_names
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
    model: Annotated[str, typer.Option(help="A Markov model's name or file.")] = "markov",
    threshold: Annotated[
        float | None, typer.Option(help="t for the state files. [default: the model's]")
    ] = None,
) -> None:
    """Write a model's tables in the authors' layout, and each RNA's Low and High states."""
    if not (markov := as_markov(model)):
        raise InputError(f"only Markov models have tables, and {model} is none")
    if source is None and reading.shape:
        raise InputError("--shape needs its sequences too, as INPUT")
    check_folder(output)
    threshold = markov.threshold if threshold is None else threshold
    profiles = _reactivities(source, reading) if source else []
    states = [discretise(values, threshold) for _, values in profiles]

    note(f"{len(export_tables(markov.tables, output))} tables were written to {output}")
    if states:
        (output / "states").mkdir(parents=True, exist_ok=True)
        for stem, row in zip(safe_file_names(name for name, _ in profiles), states, strict=True):
            with atomic_write(output / "states" / f"{stem}.states") as handle:
                write_states(handle, row)
        note(f"States at t = {threshold:g} were written to {output / 'states'}")


def _reactivities(source: str, reading: Reading) -> list[tuple[str, FloatArray]]:
    if Path(source).is_dir():
        dataset = DatasetOptions(Path(source), normalise=reading.normalise, reagent=reading.reagent)
        return [(rna.name, rna.reactivities) for rna in dataset.load()]
    profiles = []
    for profile in Inputs(source, reading).profiles():
        if profile.reactivities is None:
            raise InputError(f"{profile.name} has no reactivities; give them with --shape", source)
        profiles.append((profile.name, profile.reactivities))
    return profiles
