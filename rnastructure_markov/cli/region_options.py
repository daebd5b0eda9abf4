"""The options that say what counts as a well-determined region."""

from dataclasses import dataclass
from typing import Annotated

import typer

from rnastructure_markov.interpret.regions import RegionCriteria


@dataclass(frozen=True)
class Regions:
    """Thresholds on the rolling medians, and how regions are cut."""

    window: Annotated[int, typer.Option(metavar="NT", help="The width of the centred medians.")] = (
        RegionCriteria.window
    )
    max_reactivity: Annotated[
        float | None,
        typer.Option(help="A region's highest median reactivity. [default: the RNA's median]"),
    ] = None
    max_entropy: Annotated[
        float | None,
        typer.Option(help="A region's highest median entropy. [default: the RNA's median]"),
    ] = None
    min_length: Annotated[int, typer.Option(metavar="NT", help="The shortest region.")] = (
        RegionCriteria.min_length
    )
    max_gap: Annotated[
        int, typer.Option(metavar="NT", help="Join regions across gaps of up to this length.")
    ] = RegionCriteria.max_gap
    whole_pairs: Annotated[
        bool, typer.Option("--whole-pairs", help="Widen each region until no pair leaves it.")
    ] = False

    def criteria(self) -> RegionCriteria:
        return RegionCriteria(**vars(self))
