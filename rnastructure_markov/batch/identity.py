"""What a batch's results depend on, once names and defaults have been resolved.

A name says too little: a shipped model may be retrained, and a default may change.
"""

import json
from collections.abc import Mapping
from typing import Any

from rnastructure_markov.folding.task import Task
from rnastructure_markov.inputs.fingerprints import describe
from rnastructure_markov.probing.models import DEFAULT_MODELS, ModelLike, as_model
from rnastructure_markov.probing.penalty import SHIPPED_PENALTIES, KnotPenalty, shipped_penalty

MODEL, PSEUDOKNOTS, VERSION = "--model", "--pseudoknots", "program version"
NO_PROFILE = "no profile"
_TRIAL = "GGGAAACCC"


def resolved_choices(
    model: ModelLike | None, pseudoknots: bool | KnotPenalty | None, reagent: str | None
) -> dict[str, Any]:
    """For each kind of record that may be met, the checksums of its weights and knot penalties."""
    reagents = [
        each
        for each in ([reagent] if reagent else DEFAULT_MODELS)
        if model is None or each in as_model(model).reagents
    ]
    # Folding's own code decides, so that this can't disagree with it.
    tasks = {
        each: Task.prepare(_TRIAL, [0.5] * 9, crossing=pseudoknots, model=model, reagent=each)
        for each in reagents
    }
    unprobed = Task.prepare(_TRIAL, None, crossing=pseudoknots, model=model, reagent=reagents[0])
    named = model is None or isinstance(model, str)
    return {
        MODEL: {each: describe(task.model if named else model) for each, task in tasks.items()},
        PSEUDOKNOTS: {
            each: _penalties(task.pseudoknots)
            for each, task in (tasks | {NO_PROFILE: unprobed}).items()
        },
    }


def _penalties(pseudoknots: bool | KnotPenalty) -> str | bool:
    if isinstance(pseudoknots, KnotPenalty):
        return str(describe(pseudoknots))
    if not pseudoknots:
        return False
    names = sorted(json.loads(SHIPPED_PENALTIES.read_bytes()))
    return str(describe({name: shipped_penalty(name) for name in names}))


def as_options(settings: Mapping[str, object]) -> dict[str, Any]:
    """Return settings under the names of their options, each as a JSON value."""
    return {f"--{key.replace('_', '-')}": describe(value) for key, value in settings.items()}


def differences(one: Mapping[str, Any], other: Mapping[str, Any]) -> list[str]:
    """Return the keys whose values differ. An option that one lacks counts as not given."""
    return [key for key in sorted(one.keys() | other.keys()) if one.get(key) != other.get(key)]
