"""Ways of calling the folder that the pipelines and commands share."""

from collections.abc import Callable
from typing import Unpack

import numpy.typing as npt

from rnastructure_markov.core.prediction import Prediction
from rnastructure_markov.folding.ensemble import Ensemble, partition
from rnastructure_markov.folding.options import EnergyOptions
from rnastructure_markov.folding.predict import fold

# Of the time that a structure and its ensemble take together.
SHARE_OF_FOLD = 0.15


def _stage(options: EnergyOptions, start: float, end: float) -> EnergyOptions:
    """Return the options with their progress mapped to one stretch of the whole."""
    report: Callable[[float], None] | None = options.get("progress")
    if report is None:
        return options
    return options | {"progress": lambda done: report(start + done * (end - start))}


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
    decoders: dict[str, Callable[[Ensemble], Prediction]] = {
        "mea": lambda ensemble: ensemble.mea(gamma),
        "centroid": Ensemble.centroid,
        "probknot": Ensemble.probknot,
    }
    if method in decoders and not pseudoknots:
        ensemble = partition(sequence, reactivities, **options)
        return decoders[method](ensemble), ensemble
    prediction = fold(
        sequence,
        reactivities,
        method=method,
        gamma=gamma,
        pseudoknots=pseudoknots,
        **_stage(options, 0, SHARE_OF_FOLD),
    )
    return prediction, partition(sequence, reactivities, **_stage(options, SHARE_OF_FOLD, 1))
