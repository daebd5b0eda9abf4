"""`rnamarkov sample`."""

from typing import Annotated, Unpack

import typer

from rnastructure_markov.cli.energy_options import Folding, SeedOption
from rnastructure_markov.cli.input_options import Inputs
from rnastructure_markov.cli.output_options import StructureOutput
from rnastructure_markov.cli.running import one_by_one
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.core.structure import Prediction
from rnastructure_markov.folding.ensemble import partition
from rnastructure_markov.folding.options import EnergyOptions


def command(
    inputs: Inputs,
    result: StructureOutput,
    folding: Folding,
    count: Annotated[int, typer.Option(min=1, metavar="N", help="Samples of each RNA.")] = 1000,
    seed: SeedOption = 0,
) -> None:
    """Draw nested structures from the Boltzmann ensemble."""

    def draw(profile: Profile, **options: Unpack[EnergyOptions]) -> list[Prediction]:
        return partition(profile, **options).sample(count, seed)

    result.write(one_by_one(draw, inputs.profiles(), folding.options()))
