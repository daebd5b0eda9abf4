"""Ways of calling the folder that the pipelines and commands share."""

import os
import warnings
from typing import TypedDict, Unpack

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.constraints import Constraints
from rnastructure_markov.core.errors import ConstraintError, InputError, InputWarning
from rnastructure_markov.core.prediction import Prediction
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.core.progress import stage
from rnastructure_markov.folding.ensemble import DECODERS, Ensemble, partition
from rnastructure_markov.folding.options import EnergyOptions
from rnastructure_markov.folding.predict import fold
from rnastructure_markov.probing.models import resolve_model
from rnastructure_markov.probing.terms import Conditions, ProbingModel

# Of the time that a structure and its ensemble take together.
SHARE_OF_FOLD = 0.15


class MethodOptions(TypedDict, total=False):
    """The options of `fold` that choose a structure, as against setting its energy."""

    method: str
    gamma: float
    pseudoknots: bool


def options_for(profile: Profile, options: EnergyOptions) -> EnergyOptions:
    """Add what a profile knows of itself: its reagent, its letter case and its numbering."""
    own = options | {"reagent": profile.reagent}
    if profile.case_matters:
        own["lowercase_unpaired"] = True
    if profile.start != 1 and (constraints := options.get("constraints")):
        own["constraints"] = _renumbered(constraints, profile)
    return own


def warn_of_idle_options(profile: Profile, options: EnergyOptions) -> None:
    """Say so if the user set something that can't change this profile's result."""
    model, tuned = options.get("model"), "slope" in options or "intercept" in options
    if profile.reactivities is None and (tuned or model not in (None, "none")):
        message = "the model has no effect without reactivities; give them with --shape"
    elif tuned and not _has_deigan_term(model, profile.reagent):
        message = "--slope and --intercept have no effect on this model; --model deigan has them"
    else:
        return
    warnings.warn(message, InputWarning, stacklevel=1)


def _has_deigan_term(model: str | os.PathLike[str] | ProbingModel | None, reagent: str) -> bool:
    try:
        resolved = resolve_model(model, reagent)
    except InputError:
        return True  # folding refuses it, with the record's name
    conditions = Conditions(slope=1.0, intercept=0.0, rt=1.0, truncate=False)
    return "deigan" in resolved.parts("GGGAAACCC", np.full(9, 0.5), conditions)


def _renumbered(constraints: Constraints, profile: Profile) -> Constraints:
    """Constraints count as the input does, which may start past 1, as a region does."""

    def index(position: int) -> int:
        if not 0 <= (within := position + 1 - profile.start) < len(profile):
            raise ConstraintError(
                f"the constraint at position {position + 1} is outside the sequence, which runs "
                f"from {profile.start} to {profile.start + len(profile) - 1}"
            )
        return within

    return Constraints(
        unpaired=[index(k) for k in constraints.unpaired],
        paired=[index(k) for k in constraints.paired],
        pairs=[(index(i), index(j)) for i, j in constraints.pairs],
        forbidden=[(index(i), index(j)) for i, j in constraints.forbidden],
        wobble=[index(k) for k in constraints.wobble],
    )


def _stage(options: EnergyOptions, start: float, end: float) -> EnergyOptions:
    """Return the options with their progress mapped to one stretch of the whole."""
    report = options.get("progress")
    return options | {"progress": stage(report, start, end)} if report else options


def fold_with_ensemble(
    sequence: str,
    reactivities: npt.ArrayLike | None = None,
    *,
    method: str = "mfe",
    gamma: float = 1.0,
    pseudoknots: bool = False,
    **options: Unpack[EnergyOptions],
) -> tuple[Prediction, Ensemble]:
    """Return what `fold` and `partition` would, computing the ensemble once."""
    if method in DECODERS and not pseudoknots:
        ensemble = partition(sequence, reactivities, **options)
        return ensemble.decode(method, gamma), ensemble
    prediction = fold(
        sequence,
        reactivities,
        method=method,
        gamma=gamma,
        pseudoknots=pseudoknots,
        **_stage(options, 0, SHARE_OF_FOLD),
    )
    return prediction, partition(sequence, reactivities, **_stage(options, SHARE_OF_FOLD, 1))
