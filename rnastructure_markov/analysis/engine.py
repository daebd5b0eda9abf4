"""Folding a dataset's RNAs under many models, on all cores."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TypeAlias

from rnastructure_markov.analysis.shared_folds import fold_alike
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.datasets.records import ReferenceRna
from rnastructure_markov.execution.mapping import ordered_map
from rnastructure_markov.execution.pool import stop_if_cancelled
from rnastructure_markov.execution.tasks import room_for, task_options
from rnastructure_markov.folding.external import ExternalFold, ExternalFoldError
from rnastructure_markov.folding.task import Task
from rnastructure_markov.probing.models import as_markov
from rnastructure_markov.probing.terms import ProbingModel

Job: TypeAlias = tuple[ReferenceRna, Sequence[ProbingModel]]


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
        """For each job in order, yield its RNA's minimum-energy structure under each model."""
        return ordered_map(self._fold, jobs, threads=self.threads, scheduler=self.scheduler)

    def _fold(self, job: Job) -> list[Structure]:
        rna, models = job
        if self.external:
            return [_fold_outside(self.external, rna, model) for model in models]
        options = task_options({"reagent": rna.reagent})
        structures: list[Structure] = []
        for _, alike in groupby(models, key=_likeness):
            tasks = [
                Task.prepare(rna.sequence, rna.reactivities, **options | {"model": model})
                for model in alike
            ]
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
