"""What a batch's results depend on, once names and defaults have been resolved.

A name says too little: a shipped model may be retrained, and a default may change.
"""

import json
from collections.abc import Callable, Mapping
from typing import Any

from rnastructure_markov.core.profile import REAGENTS, taken_as
from rnastructure_markov.folding.choices import Choices
from rnastructure_markov.folding.options import EnergyOptions
from rnastructure_markov.folding.task import Task
from rnastructure_markov.inputs.fingerprints import describe
from rnastructure_markov.pipelines.folds import MethodOptions
from rnastructure_markov.probing.calibration import (
    CALIBRATION_BY_PENALTY,
    NETWORK_CALIBRATIONS,
    shipped_calibration,
)
from rnastructure_markov.probing.learned import NetworkModel
from rnastructure_markov.probing.models import as_model
from rnastructure_markov.probing.penalty import SHIPPED_PENALTIES, KnotPenalty, shipped_penalty

MODEL, METHOD, GAMMA, PSEUDOKNOTS = "--model", "--method", "--gamma", "--pseudoknots"
VERSION, CALIBRATION = "program version", "calibration of confidence"
NO_PROFILE = "no profile"
_TRIAL, _TRIAL_VALUES = "GGGAAACCC", (0.1, 0.0, 0.2, 1.0, 1.5, 0.8, 0.3, 0.0, 0.4)


def resolved_choices(
    options_for: Callable[[str], EnergyOptions],
    choice: MethodOptions,
    reagent: str | None,
    *,
    confidence: bool = False,
    ensemble: bool = False,
) -> dict[str, Any]:
    """For each kind of record that may be met: its weights, method, γ and knot penalties.

    Calibrations count too if the batch writes `confidence`, or an `ensemble` that follows it.
    """
    options = {
        each: own
        for each in ([reagent] if reagent else REAGENTS)
        if _takes(own := options_for(each), each)
    }
    options[NO_PROFILE] = next(iter(options.values()))
    identity: dict[str, Any] = {MODEL: {}, METHOD: {}, GAMMA: {}, PSEUDOKNOTS: {}}
    for kind, own in options.items():
        # Folding's own code decides, so that this can't disagree with it.
        values = None if kind == NO_PROFILE else _TRIAL_VALUES
        task = Task.prepare(_TRIAL, values, **own | {"constraints": None, "offsets": None})
        method, gamma, pseudoknots, _ = Choices.of(task.model, len(_TRIAL), **choice)
        if task.reactivities is not None:  # or else the model has no say
            given = own.get("model")
            identity[MODEL][kind] = describe(task.model if isinstance(given, str | None) else given)
        identity[METHOD][kind] = method
        identity[GAMMA][kind] = gamma if method == "mea" else None
        identity[PSEUDOKNOTS][kind] = _penalties(task, pseudoknots)
        is_network = isinstance(task.model, NetworkModel)
        if confidence or (ensemble and (is_network or pseudoknots or method == "probknot")):
            # The data decide which of its model's calibrations a record gets.
            names = NETWORK_CALIBRATIONS if is_network else CALIBRATION_BY_PENALTY.values()
            used = [shipped_calibration(name) for name in names]
            identity.setdefault(CALIBRATION, {})[kind] = describe(used)
    return identity


def _takes(options: EnergyOptions, reagent: str) -> bool:
    if (model := options.get("model")) is None:
        return True
    accepted = as_model(model).reagents
    return taken_as(reagent, accepted) in accepted


def _penalties(task: Task, pseudoknots: bool | KnotPenalty) -> str | bool:
    if not pseudoknots:
        return False
    names = sorted(json.loads(SHIPPED_PENALTIES.read_bytes()))
    shipped, penalty = {name: shipped_penalty(name) for name in names}, task.penalty(pseudoknots)
    # A model that uses one of the shipped penalties may use another for other data.
    is_shipped = penalty is not pseudoknots and penalty in shipped.values()
    return str(describe(shipped if is_shipped else penalty))


def as_options(settings: Mapping[str, object]) -> dict[str, Any]:
    """Return settings under the names of their options, each as a JSON value."""
    return {f"--{key.replace('_', '-')}": describe(value) for key, value in settings.items()}


def differences(one: Mapping[str, Any], other: Mapping[str, Any]) -> list[str]:
    """Return the keys whose values differ. An option that one lacks counts as not given."""
    return [key for key in sorted(one.keys() | other.keys()) if one.get(key) != other.get(key)]
