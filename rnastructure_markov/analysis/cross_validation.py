"""Choosing a Markov model for each family from the other families alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from rnastructure_markov.analysis.engine import Engine, Job, Progress, no_progress
from rnastructure_markov.analysis.scoring import score
from rnastructure_markov.analysis.training import train_tables
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.datasets.records import Dataset
from rnastructure_markov.probing.markov import MarkovModel
from rnastructure_markov.probing.tables import MarkovTables


@dataclass(frozen=True)
class Grid:
    """The values of t and λ to choose from."""

    thresholds: Sequence[float] = (0.10, 0.15, 0.20, 0.25, 0.30)
    scales: Sequence[float] = (0.05, 0.10, 0.15, 0.20, 0.25)

    def __post_init__(self) -> None:
        if not len(self.thresholds) or not len(self.scales):
            raise InputError("the grid needs at least one threshold and one scale")

    def settings(self, template: MarkovModel) -> list[tuple[float, float]]:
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
    trials = [(name, s) for name in templates if len(settings[name]) > 1 for s in settings[name]]
    candidates = [(templates[name], setting) for name, setting in trials]
    f1 = dict(zip(trials, _training_f1(dataset, candidates, tables, engine, progress), strict=True))

    choices: dict[str, dict[str, Choice]] = {name: {} for name in templates}
    for name, family in product(templates, families):
        scores = [f1.get((name, setting), {}).get(family, np.nan) for setting in settings[name]]
        # The first of equal scores has the smallest λ, and then t.
        best = int(np.argmax(np.round(scores, 9)))
        model = _candidate(templates[name], settings[name][best], tables[family])
        choices[name][family] = Choice(model, scores[best])
    return choices


def _candidate(
    template: MarkovModel, setting: tuple[float, float], tables: MarkovTables
) -> MarkovModel:
    return replace(template, tables=tables, scale=setting[0], threshold=setting[1])


def _training_f1(
    dataset: Dataset,
    candidates: Sequence[tuple[MarkovModel, tuple[float, float]]],
    tables: Mapping[str, MarkovTables],
    engine: Engine,
    progress: Progress,
) -> list[dict[str, float]]:
    """For each candidate and held-out family, the other families' mean F1 under its tables."""
    # The held-out families whose training sets hold each RNA.
    trained_for = {rna.name: [held for held in tables if held != rna.family] for rna in dataset}
    sizes = {family: len(dataset.only(family)) for family in tables}

    def jobs() -> Iterator[Job]:
        for template, setting in candidates:
            models = {held: _candidate(template, setting, tables[held]) for held in tables}
            for rna in dataset:
                yield rna, [models[held] for held in trained_for[rna.name]]

    means = [dict.fromkeys(tables, 0.0) for _ in candidates]
    places = product(means, dataset)
    for done, (structures, (mean, rna)) in enumerate(
        zip(engine.fold_all(jobs()), places, strict=True), start=1
    ):
        weight = 100 / sizes[rna.family] / (len(tables) - 1)
        f1 = {structure: score(structure, rna.nested).f1 for structure in set(structures)}
        for held, structure in zip(trained_for[rna.name], structures, strict=True):
            mean[held] += weight * f1[structure]
        progress(done / len(candidates) / len(dataset))
    return means
