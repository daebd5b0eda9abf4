"""`rnamarkov support`."""

from functools import partial
from typing import Annotated

import typer

from rnastructure_markov.cli.energy_options import Choice, Folding, SeedOption
from rnastructure_markov.cli.input_options import Inputs
from rnastructure_markov.cli.messages import note
from rnastructure_markov.cli.output_options import OutputOption
from rnastructure_markov.cli.running import one_by_one
from rnastructure_markov.formats.output import atomic_write
from rnastructure_markov.formats.table.writing import write_tsv
from rnastructure_markov.interpret.support import DEFAULT_NOISE, NOISE_FLOOR, helix_support

COLUMNS = ("name", "i", "j", "length", "support", "pair_frequency")


def command(
    inputs: Inputs,
    choice: Choice,
    folding: Folding,
    output: OutputOption = None,
    count: Annotated[int, typer.Option(min=1, metavar="N", help="Noisy copies to fold.")] = 100,
    seed: SeedOption = 0,
    noise: Annotated[
        float,
        typer.Option(
            min=0,
            help=f"Where the file has no standard error, assume {NOISE_FLOOR} plus this share "
            "of the reactivity.",
        ),
    ] = DEFAULT_NOISE,
) -> None:
    """Say how often each helix survives noise in the profile."""
    method = choice.options()
    resample = partial(helix_support, replicates=count, seed=seed, noise=noise, **method)
    header: tuple[str, ...] | None = COLUMNS
    with atomic_write(output) as handle:
        for profile, found in one_by_one(resample, inputs.profiles(), folding.options(), method):
            if found.assumed_errors:
                note(
                    f"{profile.name}: {found.assumed_errors} reactivities have no standard error; "
                    f"assumed {NOISE_FLOOR} + {noise:g} × reactivity (--noise)"
                )
            name, start = profile.name, profile.start
            rows = (
                (name, h.i + start, h.j + start, h.length, h.support, h.pair_frequency)
                for h in found.helices
            )
            write_tsv(handle, header, rows)
            header = None
