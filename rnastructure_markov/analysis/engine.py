"""Folding a dataset's RNAs under many models, on all cores.

Similar models get their exact minimum-energy structures from few folds.
Take a structure, and make a worst case for it out of several models: each term that it pays has
its highest value among them, and every other term its lowest. No rival does better against it
under any one model than it does there. So if the structure is the best in its worst case, one
fold has shown that it is the best under them all.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import TypeAlias

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.datasets.records import ReferenceRna
from rnastructure_markov.execution.mapping import ordered_map
from rnastructure_markov.execution.pool import stop_if_cancelled
from rnastructure_markov.execution.tasks import room_for, task_options
from rnastructure_markov.folding.external import ExternalFold, ExternalFoldError
from rnastructure_markov.folding.predict import fold
from rnastructure_markov.folding.task import Task
from rnastructure_markov.probing.models import as_markov
from rnastructure_markov.probing.paid_terms import times_paid
from rnastructure_markov.probing.terms import EnergyTerms, ProbingModel

Job: TypeAlias = tuple[ReferenceRna, Sequence[ProbingModel]]
# For fewer tasks than this, trying a worst case can't save a fold.
_FEWEST_SHARING = 3


@dataclass(frozen=True)
class Engine:
    """What folds for `benchmark` and `reproduce`, and where.

    Args:
        external: An `ExternalFold` to use in place of this package's kernel.
        threads: By default the cores that the process may use.
        scheduler: The address of a Dask scheduler, whose workers then fold.

    Example:
        >>> import rnastructure_markov as rm
        >>> known = rm.Structure.from_dot_bracket("((((....))))" * 2)
        >>> values = [0, 0, 0, 0.2, 1, 1, 0.1, 1, 0, 0, 0, 0] * 2
        >>> dataset = rm.Dataset(
        ...     rm.ReferenceRna(name, f"family {name}", "GGGCGAAAGCCC" * 2, values, known, known)
        ...     for name in "ab"
        ... )
        >>> scores = rm.benchmark(dataset, ["none"], engine=rm.Engine(threads=1))
    """

    external: ExternalFold | None = None
    threads: int | None = None
    scheduler: str | None = None

    def fold_all(self, jobs: Iterable[Job]) -> Iterator[list[Structure]]:
        """For each job in order, yield its RNA's structure under each model's defaults."""
        return ordered_map(self._fold, jobs, threads=self.threads, scheduler=self.scheduler)

    def _fold(self, job: Job) -> list[Structure]:
        rna, models = job
        if self.external:
            return [_fold_outside(self.external, rna, model) for model in models]
        options = task_options({"reagent": rna.reagent})
        structures: list[Structure] = []
        for _, alike in groupby(models, key=_likeness):
            chosen = [options | {"model": model} for model in alike]
            tasks = [Task.prepare(rna.sequence, rna.reactivities, **each) for each in chosen]
            if tasks[0].model.method != "mfe":
                with room_for("partition", rna.sequence, options):
                    structures += [
                        fold(rna.sequence, rna.reactivities, **each).pairing for each in chosen
                    ]
                continue
            with room_for("fold", rna.sequence, options):
                structures += fold_alike(tasks, structures[-1] if structures else None)
        return structures


def _likeness(model: ProbingModel) -> object:
    """Markov models that differ only in their tables or tetraloop term mostly fold alike."""
    markov = as_markov(model)
    return (markov.variant, markov.report_settings()) if markov else id(model)


def _fold_outside(program: ExternalFold, rna: ReferenceRna, model: ProbingModel) -> Structure:
    stop_if_cancelled()
    try:
        return program(rna.sequence, rna.reactivities, model)
    except ExternalFoldError as error:
        raise ExternalFoldError(f"folding {rna.name}: {error}") from None


def fold_alike(tasks: Sequence[Task], guess: Structure | None = None) -> list[Structure]:
    """Return each task's best structure. The tasks may differ in their probing terms only.

    A right `guess`, such as the best structure under another model, saves a fold.
    """
    if len(tasks) < _FEWEST_SHARING:
        return [task.minimise()[0] for task in tasks]
    terms = np.array([task.terms for task in tasks])
    # The most typical come first, so that those left out of a worst case are the outliers.
    order = np.abs(terms - terms.mean(axis=0)).sum(axis=(1, 2)).argsort(kind="stable").tolist()
    typical, terms = tasks[order[0]], terms[order]
    if guess is None or not (count := _count_settled(typical, terms, guess)):
        guess = typical.minimise()[0]
        count = _count_settled(typical, terms, guess) or 1
    # Outliers differ from each other too, so another worst case would cost more than it saves.
    settled = set(order[:count])
    return [guess if k in settled else task.minimise()[0] for k, task in enumerate(tasks)]


def _count_settled(task: Task, terms: FloatArray, candidate: Structure) -> int:
    """Return a number of leading `terms` under which `candidate` is proved to be the best."""
    paid = times_paid(candidate.partners[np.newaxis])[:, 0] > 0

    def worst_case(count: int) -> Task:
        values = np.where(paid, terms[:count].max(axis=0), terms[:count].min(axis=0))
        return replace(task, parts={"worst case": EnergyTerms(values)})

    def is_beaten(count: int) -> bool:
        case = worst_case(count)
        return case.energy(rival) <= case.energy(candidate)

    count = len(terms)
    while count >= _FEWEST_SHARING:
        rival = worst_case(count).minimise()[0]
        if rival == candidate:
            return count
        count = bisect_left(range(1, count), True, key=is_beaten)
    return 0
