"""What the learned model's fit works on: its parameters and priors, and each RNA in their terms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np

from rnastructure_markov.core.arrays import FloatArray, IndexArray
from rnastructure_markov.core.structure import UNPAIRED
from rnastructure_markov.datasets.records import ReferenceRna
from rnastructure_markov.execution.pool import stop_if_cancelled
from rnastructure_markov.folding.parameters import thermal_energy
from rnastructure_markov.folding.summation import sum_ensemble
from rnastructure_markov.folding.task import Rules, Task
from rnastructure_markov.interpret.scoring import score
from rnastructure_markov.probing.linear import ARMS, CONTEXTS, REAGENTS, Weights, context_terms
from rnastructure_markov.probing.linear_features import (
    PROFILE_TRACKS,
    SIGNAL_TRACKS,
    Features,
    length_factor,
    reads,
    tracks_of,
    trust,
    usable_values,
)
from rnastructure_markov.probing.paid_terms import times_paid

# Known structures stray further from the minimum than RT allows. Fitted at RT, the weights would
# be spent on flattening the ensemble.
TEMPERING = 2.6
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


@dataclass(frozen=True)
class Slope:
    """Derivatives of a weighted negative log-likelihood. The Hessian is rootsᵀ·roots."""

    gradient: FloatArray
    roots: FloatArray


@dataclass(frozen=True, eq=False)
class Example:
    rna: ReferenceRna
    weight: float
    features: FloatArray  # as in a prediction
    # Without the length factor, and without the data of pseudoknots: their helices are loops in
    # the nested structure, but don't react like loops.
    fitted_features: FloatArray

    @classmethod
    def of(cls, rna: ReferenceRna, weight: float) -> Self:
        values = usable_values(rna.sequence, rna.reactivities, rna.reagent)
        tracks = tracks_of(rna.sequence, values)
        kept = (rna.reference.partners == UNPAIRED) | (rna.nested.partners != UNPAIRED)
        masked = tracks | {name: tracks[name] * kept for name in PROFILE_TRACKS}
        features, trusted = Features(FEATURES), trust(rna.sequence, tracks)
        return cls(
            rna,
            weight,
            features.matrix(tracks, trusted * length_factor(len(rna))),
            features.matrix(masked, trusted),
        )

    def slope(self, values: FloatArray, samples: int, seed: int) -> Slope:
        """The energy is linear in the parameters, so both derivatives are moments of its sums."""
        task = self._task(Rules.ENSEMBLE, values, self.fitted_features)
        task = replace(task, tempering=TEMPERING)
        drawn = sum_ensemble(task, samples=samples, seed=seed).samples
        sums = self._sums(np.vstack((self.rna.nested.partners, drawn)))
        sums /= TEMPERING * thermal_energy(task.settings.celsius)
        expected = sums[1:].mean(axis=0)
        roots = (sums[1:] - expected) * np.sqrt(self.weight / (samples - 1))
        return Slope(self.weight * (sums[0] - expected), roots)

    def f1(self, values: FloatArray) -> float:
        """Of the minimum-energy structure."""
        structure, _ = self._task(Rules.FOLDING, values, self.features).minimise()
        return score(structure, self.rna.reference).f1

    def _sums(self, partners: IndexArray) -> FloatArray:
        """The derivative of each structure's energy (rows) by each parameter."""
        counts = times_paid(partners, short_arms_too=True)
        totals = np.array([context @ self.fitted_features.T for context in counts])
        sums: FloatArray = totals[CONTEXT_INDEX, :, FEATURE_INDEX].T * APPLIES[self.rna.reagent]
        return sums

    def _task(self, rules: Rules, values: FloatArray, features: FloatArray) -> Task:
        table = np.zeros((len(CONTEXTS), len(FEATURES)))
        np.add.at(table, (CONTEXT_INDEX, FEATURE_INDEX), values * APPLIES[self.rna.reagent])
        return Task.prepare(
            self.rna.sequence,
            None,
            rules,
            model="none",
            offsets=context_terms(table @ features),
            threads=1,
            progress=stop_if_cancelled,
        )
