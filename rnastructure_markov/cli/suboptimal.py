"""`rnamarkov suboptimal`."""

from functools import partial
from typing import Annotated

import typer

from rnastructure_markov.cli.energy_options import Folding
from rnastructure_markov.cli.input_options import Inputs
from rnastructure_markov.cli.output_options import StructureOutput
from rnastructure_markov.cli.running import side_by_side
from rnastructure_markov.folding.suboptimal import suboptimal


def command(
    inputs: Inputs,
    result: StructureOutput,
    folding: Folding,
    count: Annotated[int, typer.Option(min=1, metavar="N", help="The most structures.")] = 20,
    percent: Annotated[
        float, typer.Option(min=0, help="How far above the minimum an energy may be.")
    ] = 10,
    window: Annotated[
        int | None,
        typer.Option(
            min=0, metavar="NT", help="Larger gives more diverse structures. [default: by length]"
        ),
    ] = None,
) -> None:
    """List distinct nested structures of low energy, best first."""
    predict = partial(suboptimal, count=count, percent=percent, window=window)
    results = side_by_side(predict, inputs.profiles(), folding.options(), lambda _: "suboptimal")
    result.write(results)
