"""Every analysis of the paper, on one dataset."""

from dataclasses import dataclass, replace

import pandas as pd

from rnastructure_markov.analysis import classification, tetraloops, transitions
from rnastructure_markov.analysis.benchmarking import PAPER_MODELS, Benchmark, benchmark
from rnastructure_markov.analysis.cross_validation import Grid
from rnastructure_markov.analysis.engine import Engine
from rnastructure_markov.analysis.tetraloop_grid import ALPHAS, BETAS, tetraloop_grid
from rnastructure_markov.analysis.training import train
from rnastructure_markov.core.progress import Progress, no_progress, stage
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.datasets.records import Dataset, ReferenceRna
from rnastructure_markov.interpret.scoring import score
from rnastructure_markov.probing.markov import DEFAULT_SCALE, DEFAULT_THRESHOLD, MarkovModel
from rnastructure_markov.probing.tetraloop import REACTIVE_POSITIONS, TetraloopTerm

# The RNA of the paper's Figure 6.
EXAMPLE_RNA = "23S_ecoli_domain4"


@dataclass(frozen=True)
class Effort:
    grid: Grid
    thresholds: tuple[float, ...]
    permutations: int
    alphas: tuple[float, ...]
    betas: tuple[float, ...]


FULL = Effort(Grid(), transitions.THRESHOLD_SWEEP, 1000, ALPHAS, BETAS)
QUICK = Effort(
    Grid([DEFAULT_THRESHOLD], [DEFAULT_SCALE]), (0.1, 0.3, 0.5, 1.0), 200, (0.0,), (-2.0, -1.0, 0.0)
)


@dataclass(frozen=True)
class TetraloopExample:
    """One of the target loops, in an RNA folded without the tetraloop term and with it."""

    rna: ReferenceRna
    start: int
    without_term: Structure
    with_term: Structure


@dataclass(frozen=True, eq=False)
class Reproduction:
    dataset: Dataset
    quick: bool
    seed: int
    model: MarkovModel  # trained on the whole dataset
    tables: dict[str, pd.DataFrame]
    benchmark: Benchmark
    example: TetraloopExample | None

    @property
    def effort(self) -> Effort:
        return QUICK if self.quick else FULL


def reproduce(
    dataset: Dataset,
    *,
    quick: bool = False,
    seed: int = 0,
    engine: Engine | None = None,
    progress: Progress = no_progress,
) -> Reproduction:
    """Run all of the paper's analyses on a dataset.

    Args:
        dataset: RNAs of known structure, as from `load_dataset` or `fetch_weeks`.
        quick: Use coarse grids, and the default λ and t instead of tuning them.
        seed: Of the permutations and bootstrap intervals.
        engine: An `Engine`, to say what folds and where.
        progress: A function that is given the fraction done.

    Returns:
        The pandas `tables` by name, the `benchmark`, and the `model` trained on the whole dataset.

    Raises:
        InputError: The data aren't SHAPE, or have too few families.

    Example:
        >>> import rnastructure_markov as rm
        >>> known = rm.Structure.from_dot_bracket("((((....))))" * 2)
        >>> values = [0, 0, 0, 0.2, 1, 1, 0.1, 1, 0, 0, 0, 0] * 2
        >>> dataset = rm.Dataset(
        ...     rm.ReferenceRna(name, f"family {name}", "GGGCGAAAGCCC" * 2, values, known, known)
        ...     for name in "ab"
        ... )
        >>> "benchmark_summary" in rm.reproduce(dataset, quick=True).tables
        True
    """
    effort, engine = QUICK if quick else FULL, engine or Engine()
    tuning_from, tuning_to = (0.2, 0.8) if quick else (0.03, 0.97)
    model = train(dataset)
    testable = sum(not classification.ALWAYS_TRAINING.search(name) for name in dataset.families)
    folds = classification.classify(
        dataset,
        effort.thresholds,
        folds=max(2, min(classification.FOLDS, testable)),
        progress=stage(progress, 0, tuning_from),
    )
    tables = {
        "transitions": transitions.transition_probabilities(dataset),
        "positions": transitions.transitions_by_position(dataset),
        "permutations": transitions.permutation_tests(
            dataset, permutations=effort.permutations, seed=seed
        ),
        "classifier": classification.mean_over_folds(folds),
        "classifier_folds": folds,
        "tetraloop_profiles": tetraloops.position_profiles(dataset),
        "tetraloop_tests": tetraloops.position_tests(dataset),
    }
    scores = benchmark(
        dataset,
        PAPER_MODELS,
        grid=effort.grid,
        engine=engine,
        seed=seed,
        progress=stage(progress, tuning_from, tuning_to),
    )
    tables["tetraloop_grid"] = tetraloop_grid(
        dataset,
        model,
        effort.alphas,
        effort.betas,
        engine=engine,
        progress=stage(progress, tuning_to, 1),
    )
    tables |= {f"benchmark_{name}": table for name, table in scores.tables.items()}
    example = _tetraloop_example(dataset, model, engine)
    return Reproduction(dataset, quick, seed, model, tables, scores, example)


def _tetraloop_example(
    dataset: Dataset, model: MarkovModel, engine: Engine
) -> TetraloopExample | None:
    """The paper's RNA if it is there; otherwise the one that the term changes most."""
    rnas = [dataset[EXAMPLE_RNA]] if EXAMPLE_RNA in dataset else list(dataset)
    models = [model, replace(model, tetraloop=TetraloopTerm())]
    folded = engine.fold_all((rna, models) for rna in rnas)
    examples = [
        TetraloopExample(rna, start, *structures)
        for structures, rna in zip(folded, rnas, strict=True)
        for start in tetraloops.tetraloop_starts(rna.nested)
        if rna.sequence[start : start + tetraloops.SIZE] in REACTIVE_POSITIONS
    ]

    def interest(example: TetraloopExample) -> tuple[bool, float]:
        missed = example.start not in tetraloops.tetraloop_starts(example.without_term)
        return missed, -score(example.with_term, example.without_term).f1

    return max(examples, key=interest, default=None)
