"""Minimum-energy structures of many short RNAs, with less Python for each than `fold` spends."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from rnastructure_markov.core.prediction import Prediction
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.execution.cancellation import stop_if_cancelled
from rnastructure_markov.folding.options import EnergyOptions
from rnastructure_markov.folding.restrictions import Restrictions
from rnastructure_markov.folding.task import Task, predict_each
from rnastructure_markov.pipelines.folds import options_for
from rnastructure_markov.probing.deigan import DeiganModel
from rnastructure_markov.probing.markov import MarkovModel
from rnastructure_markov.probing.models import NoModel, resolve_model
from rnastructure_markov.probing.terms import SHORT_ARM, EnergyTerms

# With more, the allocator returns their arrays to the system each time, which is slow.
RNAS_IN_STEP = 16
# Deigan's and the Markov terms look no farther than this, and take a gap as they take an end.
_GAP = np.full(SHORT_ARM, np.nan)


def fold_short(profiles: Sequence[Profile], options: EnergyOptions) -> list[Prediction]:
    """Return what `fold` would for each, on one thread."""
    own = options | {"threads": 1, "progress": stop_if_cancelled}
    tasks = [task for group in _groups_of_tasks(profiles, own) for task in group]
    return predict_each(tasks) if tasks else []


def _groups_of_tasks(profiles: Sequence[Profile], options: EnergyOptions) -> Iterator[list[Task]]:
    for first in range(0, len(profiles), RNAS_IN_STEP):
        group = profiles[first : first + RNAS_IN_STEP]
        for own, alike in groupby(group, lambda profile: options_for(profile, options)):
            if _can_be_joined(own):
                yield _cut_from_one_task(list(alike), own)
            else:
                yield [Task.prepare(p.sequence, p.reactivities, **own) for p in alike]


def _can_be_joined(options: EnergyOptions) -> bool:
    """Whether nothing depends on positions, or on a profile as a whole."""
    if options.get("constraints") or options.get("offsets") or options.get("lowercase_unpaired"):
        return False
    model = resolve_model(options.get("model"), options["reagent"])
    if isinstance(model, MarkovModel):
        return model.tetraloop is None
    return isinstance(model, DeiganModel | NoModel)


def _cut_from_one_task(profiles: list[Profile], options: EnergyOptions) -> list[Task]:
    """Compute the terms of all at once, end to end with gaps of missing data."""
    sequence = "".join(profile.sequence + "N" * len(_GAP) for profile in profiles)
    values = np.concatenate([part for p in profiles for part in (p.values_or_missing(), _GAP)])
    joined = Task.prepare(sequence, values, **options)
    unrestricted = joined.restrictions
    tasks, start = [], 0
    for profile in profiles:
        length = len(profile.sequence)
        own = slice(start, start + length)
        terms = joined.terms[:, own]
        task = replace(
            joined,
            sequence=profile.sequence,
            reactivities=profile.reactivities,
            codes=joined.codes[own],
            span=min(joined.span, length),
            restrictions=Restrictions(unrestricted.partners[own], unrestricted.demands[own]),
            parts={"probing": EnergyTerms(terms)},
        )
        tasks.append(task)
        start += length + len(_GAP)
    return tasks
