"""Choosing a Markov model for each family from the other families alone."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TypeAlias

import numpy as np

from rnastructure_markov.analysis.engine import Engine, Job
from rnastructure_markov.analysis.training import train_tables
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.progress import Progress, no_progress
from rnastructure_markov.datasets.records import Dataset, ReferenceRna
from rnastructure_markov.interpret.scoring import score
from rnastructure_markov.probing.markov import MarkovModel
from rnastructure_markov.probing.states import MarkovTables

Setting: TypeAlias = tuple[float, float]  # λ, t


@dataclass(frozen=True)
class Grid:
    """The settings that `benchmark` chooses from for a Markov model.

    Args:
        thresholds: The values of t.
        scales: The values of λ.

    Raises:
        InputError: One of them is empty.

    Example:
        >>> import rnastructure_markov as rm
        >>> rm.Grid(thresholds=[0.15]).scales
        (0.05, 0.1, 0.15, 0.2, 0.25)
    """

    thresholds: Sequence[float] = (0.10, 0.15, 0.20, 0.25, 0.30)
    scales: Sequence[float] = (0.05, 0.10, 0.15, 0.20, 0.25)

    def __post_init__(self) -> None:
        if not len(self.thresholds) or not len(self.scales):
            raise InputError("the grid needs at least one threshold and one scale")

    def settings(self, template: MarkovModel) -> list[Setting]:
        """Each (λ, t), in order of preference. The likelihood ratio keeps its own λ."""
        scales = [template.scale] if template.variant == "likelihood-ratio" else self.scales
        return sorted(set(product(scales, self.thresholds)))


@dataclass(frozen=True)
class Choice:
    """The model for a held-out family, and its exact nested F1 (%) on the training families."""

    model: MarkovModel
    training_f1: float  # NaN if there was nothing to choose


def choose_models(
    dataset: Dataset,
    templates: Mapping[str, MarkovModel],
    grid: Grid,
    engine: Engine,
    progress: Progress = no_progress,
) -> dict[str, dict[str, Choice]]:
    """Return each template's choice for each family. Templates give the variant, not the tables."""
    families = dataset.families
    if len(families) < 2:
        raise InputError(
            f"every RNA ({', '.join(rna.name for rna in dataset)}) is in the single family "
            f"{families[0]}, so leaving it out leaves nothing to train on; "
            "add another family, or use --pretrained"
        )
    tables = {family: train_tables(dataset.without(family), grid.thresholds) for family in families}
    settings = {name: grid.settings(template) for name, template in templates.items()}
    # The variants that share a setting are folded together, each from the last one's structure.
    trials: dict[Setting, dict[str, MarkovModel]] = {}
    for name, template in templates.items():
        for setting in settings[name] if len(settings[name]) > 1 else ():
            trials.setdefault(setting, {})[name] = template
    f1 = _training_f1(dataset, trials, tables, engine, progress)

    choices: dict[str, dict[str, Choice]] = {name: {} for name in templates}
    for name, family in product(templates, families):
        scores = [f1.get((setting, name, family), np.nan) for setting in settings[name]]
        # The first of equal scores has the smallest λ, and then t.
        best = int(np.argmax(np.round(scores, 9)))
        model = _candidate(templates[name], settings[name][best], tables[family])
        choices[name][family] = Choice(model, scores[best])
    return choices


def _candidate(template: MarkovModel, setting: Setting, tables: MarkovTables) -> MarkovModel:
    return replace(template, tables=tables, scale=setting[0], threshold=setting[1])


def _training_f1(
    dataset: Dataset,
    trials: Mapping[Setting, Mapping[str, MarkovModel]],
    tables: Mapping[str, MarkovTables],
    engine: Engine,
    progress: Progress,
) -> dict[tuple[Setting, str, str], float]:
    """By setting, template and held-out family: the other families' mean F1 under its tables."""

    def cases(setting: Setting, rna: ReferenceRna) -> list[tuple[str, str]]:
        return [(name, held) for name in trials[setting] for held in tables if held != rna.family]

    def jobs() -> Iterator[Job]:
        for setting, templates in trials.items():
            models = {
                (name, held): _candidate(templates[name], setting, tables[held])
                for name, held in product(templates, tables)
            }
            for rna in dataset:
                yield rna, [models[case] for case in cases(setting, rna)]

    sizes = Counter(rna.family for rna in dataset)
    means: dict[tuple[Setting, str, str], float] = defaultdict(float)
    folded = zip(engine.fold_all(jobs()), product(trials, dataset), strict=True)
    for done, (structures, (setting, rna)) in enumerate(folded, start=1):
        weight = 100 / sizes[rna.family] / (len(sizes) - 1)
        f1 = {structure: score(structure, rna.nested).f1 for structure in set(structures)}
        for (name, held), structure in zip(cases(setting, rna), structures, strict=True):
            means[setting, name, held] += weight * f1[structure]
        progress(done / len(trials) / len(dataset))
    return means
