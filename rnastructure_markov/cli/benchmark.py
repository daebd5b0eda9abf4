"""rnamarkov benchmark"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from rnastructure_markov.cli.dataset_options import (
    DatasetOptions,
    TableOptions,
    titled,
)
from rnastructure_markov.cli.energy_options import SchedulerOption, SeedOption, ThreadsOption
from rnastructure_markov.cli.messages import note
from rnastructure_markov.cli.progress import progress_bar
from rnastructure_markov.core.errors import InputError

if TYPE_CHECKING:
    from rnastructure_markov.analysis.benchmarking import Benchmark
    from rnastructure_markov.folding.external import ExternalFold

TABLES = ("summary", "comparisons", "families", "parameters", "rnas")


@dataclass(frozen=True)
class ExternalOptions:
    flags: Annotated[
        list[str] | None, typer.Argument(help="After --: more arguments for the fold command.")
    ] = None
    fold_command: Annotated[
        str | None,
        typer.Option(help="Fold with this program, such as RNAstructure's Fold, and its flags."),
    ] = None
    markov_flags: Annotated[
        str | None,
        typer.Option(help="How that program is given a Markov model; see docs/paper.md."),
    ] = None

    def program(self) -> "ExternalFold | None":
        from rnastructure_markov.folding.external import MARKOV_FLAGS, ExternalFold, split_command

        if self.fold_command is None:
            if self.flags or self.markov_flags:
                extra = self.flags[0] if self.flags else "--markov-flags"
                raise InputError(f"{extra!r} has no use without --fold-command")
            return None
        markov = MARKOV_FLAGS if self.markov_flags is None else split_command(self.markov_flags)
        return ExternalFold(split_command(self.fold_command), self.flags or (), markov)


def command(
    source: DatasetOptions,
    external: ExternalOptions,
    results: TableOptions,
    model: Annotated[
        list[str] | None,
        typer.Option(
            help="A model to compare with Deigan's; repeatable. A name, which may end in +pu or "
            "+tetraloop; a file; or all. [default: markov]"
        ),
    ] = None,
    pretrained: Annotated[
        bool, typer.Option("--pretrained", help="Use the models as they are, with no training.")
    ] = False,
    threshold: Annotated[
        list[float] | None, typer.Option(help="A t to try; repeatable. [default: 0.1 to 0.3]")
    ] = None,
    scale: Annotated[
        list[float] | None,
        typer.Option("--lambda", "--scale", help="A λ to try; repeatable. [default: 0.05 to 0.25]"),
    ] = None,
    seed: SeedOption = 0,
    threads: ThreadsOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Score models against reference structures, training on the other families alone."""
    from rnastructure_markov.analysis.benchmarking import COLUMNS, benchmark
    from rnastructure_markov.analysis.cross_validation import Grid
    from rnastructure_markov.analysis.engine import Engine
    from rnastructure_markov.probing.models import DEFAULT_MODEL

    if pretrained and (threshold or scale):
        raise InputError("--threshold and --lambda are values to tune; --pretrained tunes nothing")
    engine = Engine(external.program(), threads, scheduler)
    output = results.claim("benchmark", *TABLES)
    dataset = source.load(compared=True)  # Deigan's model is always the baseline
    with progress_bar("Folding") as progress:
        scores = benchmark(
            dataset,
            model or ["markov" if rna.reagent == "shape" else DEFAULT_MODEL for rna in dataset],
            grid=Grid(threshold or Grid.thresholds, scale or Grid.scales),
            pretrained=pretrained,
            engine=engine,
            seed=seed,
            progress=progress,
        )
    if pretrained:
        note("Pretrained models were not cross-validated: they may have seen these families.")
    heading = f"F1 (%) of {len(dataset)} RNAs, averaged over {len(dataset.families)} families"
    output.emit(
        scores.tables,
        _as_text(scores, heading),
        models=scores.summary.set_index("model")[COLUMNS].to_dict("index"),
    )


def _as_text(scores: "Benchmark", heading: str) -> str:
    from rnastructure_markov.analysis.benchmarking import BASELINE

    by_family = scores.families.pivot(index="family", columns="model", values="exact_nested")
    by_family = by_family[scores.summary["model"]].rename_axis(columns=None)
    for name, chosen in scores.parameters.set_index("family").groupby("model"):
        settings = chosen["scale"].map("{:g}, ".format) + chosen["threshold"].map("{:g}".format)
        by_family.insert(list(by_family).index(name) + 1, "λ, t", settings, allow_duplicates=True)
    shown = [titled("Exact nested F1 (%) of each family", by_family.reset_index(), 2)]
    gains = scores.comparisons[scores.comparisons["model"] != BASELINE]
    if len(gains):
        title = "Gain over Deigan: 95% bootstrap intervals and one-sided Wilcoxon tests, by family"
        shown.append(titled(title, gains.drop(columns=["f1", "f1_low", "f1_high"]), 2))
    return "\n\n".join([*shown, titled(heading, scores.summary, 2)])
