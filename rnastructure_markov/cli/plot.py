"""`rnamarkov plot`: one picture, as SVG, PDF or PNG."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from rnastructure_markov.cli.analyze import AgainstOption, ReferenceOption
from rnastructure_markov.cli.checked_command import CheckedCommand
from rnastructure_markov.cli.energy_options import Choice, Energy, Folding, Model
from rnastructure_markov.cli.input_options import Inputs
from rnastructure_markov.cli.messages import note
from rnastructure_markov.cli.model_scale import rival_needs_scale
from rnastructure_markov.cli.option_groups import expand_option_groups
from rnastructure_markov.cli.region_options import Regions
from rnastructure_markov.cli.running import one_by_one
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.folding.options import EnergyOptions
from rnastructure_markov.folding.predict import fold
from rnastructure_markov.formats.source import Source, legible
from rnastructure_markov.inputs.loading import load_profile
from rnastructure_markov.inputs.structures import (
    numbered_like,
    profile_with_structure,
    read_reference,
    structure_in_text,
)
from rnastructure_markov.pipelines.folds import MethodOptions, fold_with_ensemble
from rnastructure_markov.pipelines.genome import default_max_distance, fold_genome
from rnastructure_markov.probing.markov import DEFAULT_THRESHOLD

if TYPE_CHECKING:
    from rnastructure_markov.plots.figures import Picture

# matplotlib is imported inside each command, so that --help and refusals are quick.

Result = TypeVar("Result")
command = typer.Typer(help="Draw one picture, as SVG, PDF or PNG.", no_args_is_help=True)

StructureOption = Annotated[
    str | None,
    typer.Option(metavar="FILE|DOT-BRACKET", help="Show this structure instead of a prediction."),
]
ShowOption = Annotated[
    tuple[int, int] | None,
    typer.Option(metavar="FIRST LAST", help="Fold the whole RNA, but show only these positions."),
]


@dataclass(frozen=True)
class Canvas:
    """What is drawn, and where it goes."""

    inputs: Inputs
    output: Annotated[
        str,
        typer.Option("--output", "-o", metavar="FILE", help="NAME.svg, NAME.pdf, NAME.png or -."),
    ]
    title: Annotated[str | None, typer.Option(help="[default: the record's name]")] = None

    def profile(self) -> Profile:
        """Check the output's name, and read the input."""
        return self.profile_with(None)[0]

    def profile_with(
        self, structure: str | Source | None, compared: bool = False
    ) -> tuple[Profile, Structure | None]:
        """With the given structure, if any, which --record may choose among those of a file."""
        from rnastructure_markov.plots.figures import picture_format

        picture_format(self.output)
        input, reading = self.inputs.input, self.inputs.reading
        options = reading.options() | {"compared": compared}
        if structure and reading.record and not structure_in_text(structure):
            return profile_with_structure(input, structure, reading.shape, **options)
        profile = load_profile(input, reading.shape, **options)
        return profile, _given(profile, structure) if structure else None

    def draw(self, plot: Callable[..., "Picture"], *args: Any, **kw: Any) -> None:
        """Call a plotting function with the title, and save its picture."""
        plot(*args, title=self.title and legible(self.title), **kw).save(self.output)


def _subcommand(function: Callable[..., None]) -> Callable[..., None]:
    return command.command(function.__name__.lstrip("_"), cls=CheckedCommand)(
        expand_option_groups(function)
    )


def _run(
    work: Callable[..., Result],
    profile: Profile,
    options: EnergyOptions,
    method: MethodOptions,
    **kw: Any,
) -> Result:
    """Call a folding function, with the limit on distance that a long RNA gets."""
    if not options.get("max_distance") and (distance := default_max_distance(len(profile))):
        options["max_distance"] = distance
        note(f"pairs are limited to {distance} nt; --max-distance changes that")
    [(_, result)] = one_by_one(partial(work, **method, **kw), [profile], options, method)
    return result


def _given(profile: Profile, structure: str | Source) -> Structure:
    return structure_in_text(structure) or read_reference(profile, structure)


def _refuse_idle_options(folding: Folding, choice: Choice, advice: str) -> None:
    if choice != Choice() or folding != Folding(Energy(Model()), threads=folding.threads):
        raise InputError(f"folding options have no effect on a given structure; {advice}")


def _span(profile: Profile, show: tuple[int, int] | None) -> tuple[int, int] | None:
    if show is None:
        return None
    last = profile.start + len(profile) - 1
    if not profile.start <= show[0] <= show[1] <= last:
        raise InputError(f"--show needs two positions, in order, from {profile.start} to {last}")
    return show[0] - profile.start, show[1] - profile.start + 1


@_subcommand
def _structure(
    canvas: Canvas,
    choice: Choice,
    folding: Folding,
    structure: StructureOption = None,
    predict: Annotated[
        bool, typer.Option("--predict", help="Fold even if INPUT has a structure.")
    ] = False,
) -> None:
    """A secondary structure, coloured by reactivity.

    It is the one in --structure, or in INPUT, or else the prediction.
    """
    from rnastructure_markov.plots.drawing import draw_structure

    if structure and predict:
        raise InputError("give --structure or --predict, not both")
    # Its numbering is read too, and a pipe can be read once only.
    file = Source(structure) if structure and not structure_in_text(structure) else None
    profile, pairing = canvas.profile_with(file or structure)
    if pairing is not None:
        profile = numbered_like(profile, file) if file else profile
        _refuse_idle_options(folding, choice, "leave out --structure")
    elif profile.structure is not None and profile.structure.pairs and not predict:
        _refuse_idle_options(folding, choice, "INPUT has one, so add --predict")
        note("drawing the structure in the input file; --predict draws the prediction")
        pairing = profile.structure
    else:
        pairing = _run(fold, profile, folding.options(), choice.options()).pairing
    canvas.draw(draw_structure, profile, pairing)


@_subcommand
def _profile(
    canvas: Canvas,
    threshold: Annotated[
        float | None,
        typer.Option(help=f"From here a state is High. [default: {DEFAULT_THRESHOLD} for SHAPE]"),
    ] = None,
) -> None:
    """Reactivities, with their Low and High states."""
    from rnastructure_markov.plots.profile import plot_profile

    profile = canvas.profile()
    if profile.reactivities is None:
        raise InputError("there are no reactivities; give them with --shape", canvas.inputs.input)
    canvas.draw(plot_profile, profile, threshold="auto" if threshold is None else threshold)


@_subcommand
def _arcs(
    canvas: Canvas,
    choice: Choice,
    folding: Folding,
    structure: StructureOption = None,
    show: ShowOption = None,
) -> None:
    """Pair probabilities as arcs, over the structure."""
    from rnastructure_markov.plots.arcs import plot_arcs

    profile, given = canvas.profile_with(structure)
    span = _span(profile, show)
    prediction, ensemble = _run(fold_with_ensemble, profile, folding.options(), choice.options())
    pairing = prediction.pairing if given is None else given
    canvas.draw(plot_arcs, ensemble, profile, structure=pairing, span=span)


@_subcommand
def _comparison(
    canvas: Canvas,
    choice: Choice,
    folding: Folding,
    structure: StructureOption = None,
    reference: ReferenceOption = None,
    against: AgainstOption = None,
    drawing: Annotated[
        bool, typer.Option("--drawing", help="Mark the differences on a drawing, not as arcs.")
    ] = False,
) -> None:
    """The prediction against a reference or another model."""
    from rnastructure_markov.pipelines.comparison import NamedModel, Rival
    from rnastructure_markov.plots.arcs import plot_comparison

    if reference and against:
        raise InputError("give --reference or --against, not both")
    if structure and reference:
        _refuse_idle_options(folding, choice, "leave out --structure")
    compared = bool(against or not (structure or reference)) and rival_needs_scale(against)
    profile, given = canvas.profile_with(structure, compared)
    options, method = folding.options(), choice.options()
    model = NamedModel.of(profile, options, folding.energy.probing.model)
    # Against a given structure, the model that the options describe is the rival.
    rival = None if reference or (structure and not against) else Rival.of(profile, model, against)
    if not (reference or rival or structure):
        raise InputError("there is nothing to compare with; give --reference, or --shape")
    if given is not None:
        first, first_label = given, "given"
    else:
        first, first_label = _run(fold, profile, options, method).pairing, model.label
    if reference:
        second, second_label = _given(profile, reference), "reference"
    elif rival:
        second = _run(partial(rival.fold, method=method), profile, options, {})
        second_label = rival.named.label
    else:
        second, second_label = _run(fold, profile, options, method).pairing, model.label
    labels = first_label, second_label
    canvas.draw(plot_comparison, profile, first, second, labels=labels, drawing=drawing)


@_subcommand
def _tracks(
    canvas: Canvas, regions: Regions, choice: Choice, folding: Folding, show: ShowOption = None
) -> None:
    """A genome's median reactivity, entropy, regions and arcs."""
    from rnastructure_markov.plots.genome import plot_genome

    profile = canvas.profile()
    span = _span(profile, show)
    genome = _run(
        fold_genome, profile, folding.options(), choice.options(), criteria=regions.criteria()
    )
    canvas.draw(plot_genome, genome, span=span)
