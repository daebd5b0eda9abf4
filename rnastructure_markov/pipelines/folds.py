"""Ways of calling the folder that the pipelines and commands share."""

from typing import TypedDict, Unpack

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.errors import InputError, warn
from rnastructure_markov.core.profile import Profile, as_profile
from rnastructure_markov.core.progress import stage
from rnastructure_markov.core.structure import Prediction
from rnastructure_markov.folding.choices import choices_for, model_for
from rnastructure_markov.folding.confidence import nested_ensemble
from rnastructure_markov.folding.ensemble import Ensemble
from rnastructure_markov.folding.options import EnergyOptions, chosen_model, unpack
from rnastructure_markov.folding.predict import fold
from rnastructure_markov.folding.task import Task
from rnastructure_markov.probing.models import ModelLike, resolve_model
from rnastructure_markov.probing.terms import Conditions

# Of the time that a structure and its ensemble take together.
SHARE_OF_FOLD = 0.15
_SHARE_OF_SUMS = 0.85  # for a fold that itself needs the ensemble
IDLE_GAMMA = "--gamma applies only to --method mea"


class MethodOptions(TypedDict, total=False):
    """The options of `fold` that choose a structure, as against setting its energy."""

    method: str | None
    gamma: float | None
    pseudoknots: bool | None


def refuse_idle_gamma(profile: Profile, options: EnergyOptions, choice: MethodOptions) -> None:
    """Refuse γ if the method, which may be the model's own, has no use for it."""
    if choice.get("gamma") is not None and choices_for(profile, options, **choice).method != "mea":
        raise InputError(IDLE_GAMMA)


def warn_of_idle_options(profile: Profile, options: EnergyOptions) -> None:
    """Say so if the user set something that can't change this profile's result."""
    model = chosen_model(options | {"reagent": profile.reagent}, profile.reactivities)
    tuned = "slope" in options or "intercept" in options
    unused = profile.reactivities is None and model_for(profile, options).needs_profile
    if unused and (tuned or model != "none"):
        message = "the model has no effect without reactivities; give them with --shape"
    elif tuned and not _uses_slope(model, profile.reagent):
        message = "--slope and --intercept have no effect on this model; --model deigan has them"
    else:
        return
    warn(message)


def _uses_slope(model: ModelLike, reagent: str) -> bool:
    try:
        parts = resolve_model(model, reagent).parts
    except InputError:
        return True  # folding refuses it, with the record's name
    trials = (parts("GGGAAACCC", np.full(9, 0.5), Conditions(x, x, 1.0, False)) for x in (0, 1))
    low, high = ([part.values.tolist() for part in trial.values()] for trial in trials)
    return low != high


def _stage(options: EnergyOptions, start: float, end: float) -> EnergyOptions:
    """Return the options with their progress mapped to one stretch of the whole."""
    report = options.get("progress")
    return options | {"progress": stage(report, start, end)} if report else options


def fold_with_ensemble(
    sequence: str | Profile,
    reactivities: npt.ArrayLike | None = None,
    *,
    method: str | None = None,
    gamma: float | None = None,
    pseudoknots: bool | None = None,
    **options: Unpack[EnergyOptions],
) -> tuple[Prediction, Ensemble]:
    """Return what `fold` would, and the ensemble to show beside it; see `Ensemble.beside`."""
    sequence, reactivities = unpack(sequence, reactivities, options)
    profile = as_profile(sequence, reactivities, reagent=options["reagent"])
    options["model"] = model_for(profile, options)  # a file is read once
    job = choices_for(profile, options, method, gamma, pseudoknots).job
    share = SHARE_OF_FOLD if job == "fold" else _SHARE_OF_SUMS
    prediction = fold(
        sequence,
        reactivities,
        method=method,
        gamma=gamma,
        pseudoknots=pseudoknots,
        **_stage(options, 0, share),
    )
    progress = _stage(options, share, 1).get("progress")
    ensemble = nested_ensemble(Task.behind(prediction), prediction.pairing, progress)
    ensemble = ensemble.beside(prediction)
    if report := options.get("progress"):
        report(1.0)
    return prediction, ensemble
