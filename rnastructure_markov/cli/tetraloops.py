"""rnamarkov tetraloops"""

from typing import Annotated

import typer

from rnastructure_markov.cli.dataset_options import DatasetOptions, TableOptions, titled
from rnastructure_markov.cli.energy_options import ThreadsOption
from rnastructure_markov.cli.progress import progress_bar
from rnastructure_markov.core.errors import InputError

TABLES = ("tetraloop_tests", "tetraloop_profiles", "tetraloop_grid")


def command(
    source: DatasetOptions,
    results: TableOptions,
    grid: Annotated[bool, typer.Option(help="Fold the dataset at each α and β.")] = True,
    model: Annotated[
        str,
        typer.Option(
            metavar="NAME|FILE",
            help="The Markov model that the term is added to: a name or a file.",
        ),
    ] = "markov",
    alpha: Annotated[
        list[float] | None, typer.Option(help="An α to try; repeatable. [default: -1 to 1]")
    ] = None,
    beta: Annotated[
        list[float] | None, typer.Option(help="A β to try; repeatable. [default: -3 to 1]")
    ] = None,
    threads: ThreadsOption = None,
) -> None:
    """Test reactivity by position in tetraloops, and try the tetraloop term's α and β."""
    from rnastructure_markov.analysis.engine import Engine
    from rnastructure_markov.analysis.tetraloop_grid import ALPHAS, BETAS, tetraloop_grid
    from rnastructure_markov.analysis.tetraloops import position_profiles, position_tests
    from rnastructure_markov.probing.models import as_markov

    if not (base := as_markov(model)):
        raise InputError(f"the tetraloop term needs a Markov model, not {model}")
    output = results.claim("tetraloops", *TABLES[: 3 if grid else 2])
    dataset = source.load()
    tests, profiles = position_tests(dataset), position_profiles(dataset)
    tables = {"tetraloop_tests": tests, "tetraloop_profiles": profiles}
    shown = [
        titled("Reactivity by position, clipped to 0–3", profiles),
        titled("Two-sided paired Wilcoxon tests between positions", tests),
    ]
    if grid:
        with progress_bar("Folding") as progress:
            scores = tables["tetraloop_grid"] = tetraloop_grid(
                dataset,
                base,
                alpha or ALPHAS,
                beta or BETAS,
                engine=Engine(threads=threads),
                progress=progress,
            )
        shown.append(titled("F1 (%) with the term α + β·diff; no family is held out", scores, 2))
    output.emit(tables, "\n\n".join(shown))
