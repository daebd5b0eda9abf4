"""The learned model's parameters: which features count in which contexts, and their priors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.probing.learned import ARMS, CONTEXTS, REAGENTS, Weights
from rnastructure_markov.probing.learned_features import PROFILE_TRACKS, SIGNAL_TRACKS, reads

DECIMALS = 3
# The fitted model and Deigan's go wrong on different RNAs, so the two are blended.
FITTED_SHARE, DEIGAN_SHARE = 0.75, 0.3
_HELIX = ("paired", "stacked")
_LOOPS = (*ARMS, "multiloop", "exterior")


@dataclass(frozen=True)
class Parameter:
    """A weight whose prior is normal, with a standard deviation of `spread` kcal/mol."""

    context: str
    feature: str
    spread: float
    reagents: tuple[str, ...] = REAGENTS


def _each(
    contexts: Sequence[str],
    features: Sequence[str],
    spread: float,
    reagents: tuple[str, ...] = REAGENTS,
) -> list[Parameter]:
    return [Parameter(*pair, spread, reagents) for pair in product(contexts, features)]


def _sequence_parameters() -> Iterator[Parameter]:
    """Corrections to the nearest-neighbour model, shared by all reagents."""
    sizes = [c for c in CONTEXTS if " of " in c and c not in ("hairpin of 1", "hairpin of 2")]
    yield from _each([*_HELIX, *_LOOPS, *sizes, *(f"{arm} first" for arm in ARMS)], ["one"], 0.5)
    yield from _each([*_HELIX, *_LOOPS], "ACGU", 0.3)
    for arm, letter in product(ARMS, "ACGU"):
        yield from _each([f"{arm} first"], [letter, f"{letter}[-1]"], 0.3)
        yield from _each([f"{arm} last"], [letter, f"{letter}[+1]"], 0.3)
    yield from _each(_HELIX, ["nearby_A", "nearby_GC", "overall_GC"], 0.3)


def _profile_parameters() -> Iterator[Parameter]:
    """DMS data is scarce, so it shares the weights of SHAPE and learns a few differences."""
    yield from _each(_HELIX, ["level", "rank"], 0.5)
    yield from _each(_HELIX, ["level", "measured"], 0.5, ("dms",))
    yield Parameter("stack link", "rank*rank[+1]", 0.3)
    around = ["level[-1]", "level", "level[+1]", "level[+2]", "level[+3]"]
    yield from _each(["hairpin of 4", "hairpin first"], around, 0.3)
    yield from _each(["internal first", "bulge first"], ["level[-1]"], 0.3)
    yield from _each([f"{arm} last" for arm in ARMS], ["level[+1]"], 0.3)


# The fit leaves this one at 0; it is for `blended`.
_DEIGAN = Parameter("stacked", "deigan", 1e-4)
PARAMETERS = (*_sequence_parameters(), *_profile_parameters(), _DEIGAN)
FEATURES = sorted({parameter.feature for parameter in PARAMETERS})
CONTEXT_INDEX = np.array([CONTEXTS.index(parameter.context) for parameter in PARAMETERS])
FEATURE_INDEX = np.array([FEATURES.index(parameter.feature) for parameter in PARAMETERS])
SPREADS = np.array([parameter.spread for parameter in PARAMETERS])
READS_SIGNAL = np.array([reads(parameter.feature, SIGNAL_TRACKS) for parameter in PARAMETERS])
APPLIES = {r: np.array([r in parameter.reagents for parameter in PARAMETERS]) for r in REAGENTS}


def blended(values: FloatArray, gain: float) -> FloatArray:
    """The values to predict with. `gain` multiplies the fitted ones that read reactivities."""
    blend = FITTED_SHARE * np.where(READS_SIGNAL, gain * values, values)
    blend[PARAMETERS.index(_DEIGAN)] = DEIGAN_SHARE
    return blend


def as_weights(values: FloatArray, reagents: Sequence[str]) -> Weights:
    """Sort a value for each of `PARAMETERS` into a model's groups."""
    weights: dict[str, dict[str, dict[str, float]]] = {}
    for parameter, value in zip(PARAMETERS, values.tolist(), strict=True):
        profile = reads(parameter.feature, PROFILE_TRACKS)
        groups = [r for r in reagents if r in parameter.reagents] if profile else ["sequence"]
        for group in groups:
            row = weights.setdefault(group, {}).setdefault(parameter.context, {})
            row[parameter.feature] = round(row.get(parameter.feature, 0.0) + value, DECIMALS)
    return weights
