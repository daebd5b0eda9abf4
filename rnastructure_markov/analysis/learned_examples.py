"""One RNA as the fit of the learned model sees it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rnastructure_markov.analysis.contexts import context_counts
from rnastructure_markov.analysis.learned_design import (
    APPLIES,
    CONTEXT_INDEX,
    FEATURE_INDEX,
    FEATURES,
)
from rnastructure_markov.core.arrays import FloatArray, IndexArray
from rnastructure_markov.core.structure import UNPAIRED
from rnastructure_markov.datasets.records import ReferenceRna
from rnastructure_markov.execution.cancellation import stop_if_cancelled
from rnastructure_markov.folding.parameters import thermal_energy
from rnastructure_markov.folding.summation import sum_ensemble
from rnastructure_markov.folding.task import Rules, Task
from rnastructure_markov.interpret.scoring import score
from rnastructure_markov.probing.learned import CONTEXTS, context_terms
from rnastructure_markov.probing.learned_features import (
    PROFILE_TRACKS,
    Features,
    length_factor,
    tracks_of,
    trust,
    usable_values,
)

# Known structures stray further from the minimum than RT allows. Fitted at RT, the weights would
# be spent on flattening the ensemble.
TEMPERING = 2.6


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
        totals = np.array([c @ self.fitted_features.T for c in context_counts(partners)])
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
