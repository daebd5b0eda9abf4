"""The chance that each predicted pair is in the true structure; see docs/confidence.md."""

from dataclasses import replace

import numpy as np

from rnastructure_markov.core.arrays import BoolArray, FloatArray, Integers
from rnastructure_markov.core.errors import ConstraintError
from rnastructure_markov.core.loops import helices
from rnastructure_markov.core.progress import Progress
from rnastructure_markov.core.sequence import G, U
from rnastructure_markov.core.structure import UNPAIRED, Structure
from rnastructure_markov.folding.ensemble import Ensemble
from rnastructure_markov.folding.nesting import nested_by_pairs
from rnastructure_markov.folding.pseudoknots.refolding import set_aside
from rnastructure_markov.folding.task import Rules, Task
from rnastructure_markov.probing.calibration import (
    CALIBRATION_BY_PENALTY,
    PROBED,
    UNPROBED,
    Calibration,
    shipped_calibration,
)
from rnastructure_markov.probing.learned import NetworkModel
from rnastructure_markov.probing.penalty import shipped_penalty

# Probabilities nearer than these to 0 or 1 say no more.
_SUREST_PAIR, _SUREST_ROOM = 1e-4, 1e-2
_TYPICAL_HELIX = 5
# No trend is carried past the sizes of the RNAs with known structures.
_SPANS, _LENGTHS = (50, 1000), (100, 1500)


def pair_confidence(task: Task, structure: Structure) -> FloatArray:
    """One value for each of the structure's pairs, crossing ones too."""
    confidence = shipped_calibration(calibration_name(task))(pair_features(task, structure))
    forced = task.restrictions.partners == structure.partners
    confidence[forced[structure.starts]] = 1
    return confidence


def calibration_name(task: Task) -> str:
    """Which of the shipped calibrations suits the task's kind of terms."""
    if isinstance(task.model, NetworkModel):
        unprobed = task.reactivities is None or np.isnan(task.reactivities).all()
        return UNPROBED if unprobed else PROBED
    names = {shipped_penalty(kind): name for kind, name in CALIBRATION_BY_PENALTY.items()}
    return names.get(task.penalty(), CALIBRATION_BY_PENALTY["learned"])


def pair_features(task: Task, structure: Structure) -> FloatArray:
    """A row for each pair, and a column for each field of a `Calibration`."""
    starts = structure.starts
    if not len(starts):
        return np.zeros((0, len(Calibration._fields)))
    ends = structure.partners[starts]
    ensemble = nested_ensemble(task, structure)
    plain = unopposed = _probabilities(ensemble, structure)
    if (crossing := _crossing(structure)).any():
        # No nested ensemble holds both sides of a knot, so each is judged with the other set aside.
        across, nested = (
            _probabilities(_ensemble_without(task, structure, aside), structure)
            for aside in (_knotted(structure) & ~crossing, crossing)
        )
        unopposed = np.where(crossing, across, nested)

    firsts, sizes = helices(structure)
    helix = np.repeat(np.arange(len(sizes)), sizes)
    room = np.maximum(ensemble.unpaired[starts] * ensemble.unpaired[ends], plain)
    letters = task.codes[np.array([starts, ends])]
    columns = {
        "constant": np.ones(len(starts)),
        "log_odds": _log_odds(unopposed, _SUREST_PAIR),
        "probability": plain,
        "crossing": crossing,
        "room": crossing * (np.bincount(helix, _log_odds(room, _SUREST_ROOM)) / sizes)[helix],
        "log_helix": np.log(sizes / _TYPICAL_HELIX)[helix],
        "outermost": starts == firsts[helix],
        "wobble": ((letters == G) | (letters == U)).all(axis=0),
        "log_span": _log_size(ends - starts, *_SPANS),
        "log_length": _log_size(np.full(len(starts), len(structure)), *_LENGTHS),
    }
    return np.column_stack([np.asarray(columns[name], float) for name in Calibration._fields])


def nested_ensemble(task: Task, structure: Structure, progress: Progress | None = None) -> Ensemble:
    """The task's ensemble or, if only a knot meets its constraints, what can form around that."""
    try:
        return task.ensemble(progress)
    except ConstraintError:
        if structure.is_nested:
            raise
        return _ensemble_without(task, structure, _crossing(structure))


def _log_odds(probabilities: FloatArray, margin: float) -> FloatArray:
    return np.log((probabilities + margin) / (1 - probabilities + margin))


def _log_size(sizes: Integers, least: int, most: int) -> FloatArray:
    return np.asarray(np.log(np.clip(sizes, least, most) / least), float)


def _crossing(structure: Structure) -> BoolArray:
    """Which pairs are outside the largest nested set."""
    return np.asarray(nested_by_pairs(structure).partners[structure.starts] == UNPAIRED)


def _knotted(structure: Structure) -> BoolArray:
    """Which pairs cross any other: those around a nucleotide whose partner is outside."""
    starts, partners = structure.starts, structure.partners
    reach = np.where(partners == UNPAIRED, np.arange(len(partners)), partners)
    bounds = np.column_stack([starts, partners[starts]]).ravel()
    lowest, highest = (each.reduceat(reach, bounds)[::2] for each in (np.minimum, np.maximum))
    return np.asarray((lowest < starts) | (highest > partners[starts]))


def _ensemble_without(task: Task, structure: Structure, aside: BoolArray) -> Ensemble:
    """The ensemble with some of the structure's pairs set aside."""
    quiet = replace(task.under(Rules.ENSEMBLE), settings=replace(task.settings, progress=None))
    rest = set_aside(quiet, frozenset(structure.pairs[k] for k in np.flatnonzero(aside)))
    try:
        return Ensemble.of(rest)
    except ConstraintError:  # the pairs that are left and must form cross each other
        free = replace(rest.restrictions, demands=np.zeros_like(rest.restrictions.demands))
        return Ensemble.of(replace(rest, restrictions=free))


def _probabilities(ensemble: Ensemble, structure: Structure) -> FloatArray:
    """The probability of each of the structure's pairs."""
    starts, ends, probabilities = ensemble.pairs
    found = np.flatnonzero(structure.partners[starts] == ends)
    by_start = np.zeros(len(structure))
    by_start[starts[found]] = probabilities[found]
    return by_start[structure.starts]
