"""Running one computation on every record of the input."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from typing import TypeAlias, TypeVar

from rnastructure_markov.cli.progress import progress_bar
from rnastructure_markov.core.errors import naming
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.execution.mapping import ordered_map
from rnastructure_markov.execution.tasks import chunks_of_work, room_for, task_options
from rnastructure_markov.folding.options import EnergyOptions
from rnastructure_markov.pipelines.folds import (
    MethodOptions,
    refuse_idle_gamma,
    warn_of_idle_options,
)

Result = TypeVar("Result")
Work: TypeAlias = Callable[..., Result]  # takes a profile, and the options as keywords


def one_by_one(
    work: Work[Result],
    profiles: Iterable[Profile],
    options: EnergyOptions,
    choice: MethodOptions | None = None,
) -> Iterator[tuple[Profile, Result]]:
    """Give each record all the threads, and a progress bar of its own.

    `choice` is the one that `work` folds with, to be checked.
    """
    for profile in profiles:
        refuse_idle_gamma(profile, options, choice or {})
        warn_of_idle_options(profile, options)
        with naming(profile.name), progress_bar(profile.name[:40]) as report:
            result = work(profile, **options | {"progress": report})
        yield profile, result


def side_by_side(
    work: Work[Result],
    profiles: Iterator[Profile],
    options: EnergyOptions,
    job_of: Callable[[Profile], str],
    choice: MethodOptions | None = None,
) -> Iterator[tuple[Profile, Result]]:
    """Give each of many records one thread, and yield their results in order."""
    head = list(islice(profiles, 2))
    if len(head) < 2:
        yield from one_by_one(work, head, options, choice)
        return
    refuse_idle_gamma(head[0], options, choice or {})
    warn_of_idle_options(head[0], options)

    def run(profile: Profile) -> tuple[Profile, Result]:
        with naming(profile.name), room_for(job_of(profile), profile.sequence, options):
            return profile, work(profile, **task_options(options))

    chunks = chunks_of_work(chain(head, profiles), lambda rna: (job_of(rna), len(rna)), options)
    results = ordered_map(lambda chunk: [*map(run, chunk)], chunks, threads=options.get("threads"))
    with closing(results), progress_bar("records", total=None) as report:
        for done, result in enumerate(chain.from_iterable(results), 1):
            yield result
            report(done)
