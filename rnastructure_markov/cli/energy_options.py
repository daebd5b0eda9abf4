"""The options that set energies and choose a structure, for every command that folds."""

from dataclasses import dataclass
from typing import Annotated, Literal, cast

import typer

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.folding.options import EnergyOptions
from rnastructure_markov.formats.constraints import read_constraints
from rnastructure_markov.pipelines.folds import IDLE_GAMMA, MethodOptions
from rnastructure_markov.probing.models import NAMED_MODELS, adjust_model, load_model
from rnastructure_markov.probing.terms import ProbingModel

ThreadsOption = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="[default: the cores that this process may use]"),
]
SchedulerOption = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Fold on the workers of this Dask scheduler."),
]
SeedOption = Annotated[
    int, typer.Option(min=0, metavar="N", help="The same seed gives the same result.")
]


@dataclass(frozen=True)
class Model:
    """How reactivities become energies."""

    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|FILE",
            help=f"{', '.join(NAMED_MODELS)}, or a model file. [default: learned with "
            "reactivities, and none without; markov with --slope, --intercept or a Markov option]",
        ),
    ] = None
    scale: Annotated[
        float | None,
        typer.Option("--lambda", "--scale", help="λ, the weight of the Markov terms."),
    ] = None
    threshold: Annotated[
        float | None, typer.Option(help="t, the reactivity from which a state is High.")
    ] = None
    loops: Annotated[
        str | None, typer.Option(metavar="in|pu", help="The scheme of the loop tables.")
    ] = None
    tetraloop: Annotated[
        bool, typer.Option("--tetraloop", help="Add the tetraloop term, α + β·diff.")
    ] = False
    alpha: Annotated[float | None, typer.Option(help="α; implies --tetraloop. [default: 0]")] = None
    beta: Annotated[float | None, typer.Option(help="β; implies --tetraloop. [default: -1]")] = None
    slope: Annotated[float | None, typer.Option(help="Of Deigan's term. [default: 1.8]")] = None
    intercept: Annotated[float | None, typer.Option(help="Of Deigan's term. [default: -0.6]")] = (
        None
    )

    def resolved(self) -> str | ProbingModel | None:
        """The library's `model`. None and names stay so, for each profile to settle."""
        settings = {name: getattr(self, name) for name in ("scale", "threshold", "alpha", "beta")}
        settings["loops"] = self.loops and self.loops.lower()
        if self.tetraloop or any(setting is not None for setting in settings.values()):
            return adjust_model(self.model or "markov", self.tetraloop, **settings)
        if self.model is None or self.model.lower() in NAMED_MODELS:
            return self.model and self.model.lower()
        return load_model(self.model)


@dataclass(frozen=True)
class Energy:
    """All that decides the energy of a given structure."""

    probing: Model
    celsius: Annotated[float, typer.Option(help="The temperature in °C.")] = 37.0

    def options(self) -> EnergyOptions:
        """The library's options."""
        return _given(
            model=self.probing.resolved(),
            slope=self.probing.slope,
            intercept=self.probing.intercept,
            celsius=self.celsius,
        )


@dataclass(frozen=True)
class Folding:
    """The energies, and which structures are allowed."""

    energy: Energy
    constraints: Annotated[
        str | None, typer.Option(metavar="FILE", help="RNAstructure's format, or dot-bracket.")
    ] = None
    max_distance: Annotated[
        int | None,
        typer.Option(metavar="NT", help="Allow no pair of more distant nucleotides; try 600."),
    ] = None
    max_loop: Annotated[
        int | None,
        typer.Option(
            metavar="NT",
            help="The most unpaired nucleotides in an internal loop or bulge. "
            "[default: 28, or 30 in an ensemble]",
        ),
    ] = None
    isolated: Annotated[bool, typer.Option("--isolated", help="Allow isolated pairs.")] = False
    lowercase_unpaired: Annotated[
        bool, typer.Option("--lowercase-unpaired", help="Keep lower-case nucleotides unpaired.")
    ] = False
    threads: ThreadsOption = None

    def options(self) -> EnergyOptions:
        """The library's options."""
        return self.energy.options() | _given(
            constraints=None if self.constraints is None else read_constraints(self.constraints),
            max_distance=self.max_distance,
            max_loop=self.max_loop,
            isolated=self.isolated,
            lowercase_unpaired=self.lowercase_unpaired,
            threads=self.threads,
        )


PseudoknotsOption = Annotated[
    bool | None,
    typer.Option(
        "--pseudoknots/--no-pseudoknots",
        help="Allow crossing helices. [default: on for the learned model, or else off]",
    ),
]


@dataclass(frozen=True)
class Choice:
    """Which structure is the prediction."""

    method: Annotated[
        Literal["mfe", "mea", "centroid", "probknot"] | None,
        typer.Option(
            case_sensitive=False,
            help="Minimum free energy, or from the ensemble: maximum expected accuracy, "
            "centroid or ProbKnot. [default: mea for the learned model, or else mfe]",
        ),
    ] = None
    gamma: Annotated[
        float | None,
        typer.Option(
            help="For mea: higher gives more pairs. [default: 2 for the learned model, or else 1]"
        ),
    ] = None
    pseudoknots: PseudoknotsOption = None

    def options(self) -> MethodOptions:
        """The library's options."""
        if self.gamma is not None and self.method not in (None, "mea"):
            raise InputError(IDLE_GAMMA)
        return MethodOptions(method=self.method, gamma=self.gamma, pseudoknots=self.pseudoknots)


def _given(**options: object) -> EnergyOptions:
    return cast(EnergyOptions, {key: value for key, value in options.items() if value is not None})
