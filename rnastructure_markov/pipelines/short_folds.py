"""Minimum-energy structures of many short RNAs, with less Python for each than `fold` spends."""

from collections.abc import Iterator, Sequence

import numpy as np

from rnastructure_markov.core.prediction import Prediction
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.execution.cancellation import stop_if_cancelled
from rnastructure_markov.execution.turns import PYTHON_TURN
from rnastructure_markov.folding.options import EnergyOptions
from rnastructure_markov.folding.task import Task, predict_each
from rnastructure_markov.pipelines.folds import options_for
from rnastructure_markov.probing.deigan import DeiganModel
from rnastructure_markov.probing.markov import MarkovModel
from rnastructure_markov.probing.models import NoModel, resolve_model
from rnastructure_markov.probing.terms import SHORT_ARM

# With 64 or more, the allocator returns their arrays to the system each time, and each RNA then
# costs a few page faults.
RNAS_IN_STEP = 16
# Deigan's and the Markov terms look no farther than this, and take a gap as they take an end.
_GAP = np.full(SHORT_ARM, np.nan)


def fold_short(profiles: Sequence[Profile], options: EnergyOptions) -> list[Prediction]:
    """Return what `fold` would for each, on one thread."""
    return predict_each(_tasks(profiles, options), PYTHON_TURN, stop_if_cancelled)


def _tasks(profiles: Sequence[Profile], options: EnergyOptions) -> Iterator[Task]:
    joined = {
        reagent: _joined_tasks([p for p in profiles if _kind(p) == reagent], options)
        for reagent in set(map(_kind, profiles))
        if reagent and _can_be_joined(options, reagent)
    }
    for profile in profiles:
        if (kind := _kind(profile)) in joined:
            yield next(joined[kind])
        else:
            own = options_for(profile, options)
            yield Task.prepare(profile.sequence, profile.reactivities, **own)


def _kind(profile: Profile) -> str:
    """RNAs of one kind share their options. Those of none, "", have constraints of their own."""
    return "" if profile.case_matters else profile.reagent


def _can_be_joined(options: EnergyOptions, reagent: str) -> bool:
    """Whether nothing depends on positions, or on a profile as a whole."""
    if options.get("constraints") or options.get("offsets") or options.get("lowercase_unpaired"):
        return False
    model = resolve_model(options.get("model"), reagent)
    if isinstance(model, MarkovModel):
        return model.tetraloop is None
    return isinstance(model, DeiganModel | NoModel)


def _joined_tasks(profiles: list[Profile], options: EnergyOptions) -> Iterator[Task]:
    """Compute the terms of several at once, end to end with gaps of missing data."""
    options = options_for(profiles[0], options)
    for first in range(0, len(profiles), RNAS_IN_STEP):
        group = profiles[first : first + RNAS_IN_STEP]
        sequence = "".join(profile.sequence + "N" * len(_GAP) for profile in group)
        values = np.concatenate([part for p in group for part in (p.values_or_missing(), _GAP)])
        joined, start = Task.prepare(sequence, values, **options), 0
        for profile in group:
            yield joined.stretch(profile.sequence, start)
            start += len(profile.sequence) + len(_GAP)
