"""Choosing the pseudoknot penalty from RNAs of known structure."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from rnastructure_markov.core.arrays import BoolArray, FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.datasets.records import ReferenceRna
from rnastructure_markov.execution.mapping import ordered_map
from rnastructure_markov.folding.options import EnergyOptions
from rnastructure_markov.folding.pseudoknots.search import KnotSearch
from rnastructure_markov.folding.task import Task
from rnastructure_markov.interpret.scoring import score
from rnastructure_markov.probing.penalty import KnotPenalty
from rnastructure_markov.probing.terms import ProbingModel

RIDGES = (0.5, 2.0, 8.0)
# kcal/mol added to every helix. The likelihood alone is lenient: it strains to reach real knots
# that no penalty could make the best structure.
MARGINS = (0.0, 0.5, 1.0, 1.5)
_COST_OF_A_FALSE_KNOT = 0.05  # in F1, beyond the pairs that it gets wrong
_INNER_FOLDS = 5
# Three points of F1 make a structure about e times as desirable as another.
_PREFERENCE = 30.0
# The ridge pulls toward this. It barely holds `helix`, but keeps it finite if no RNA has a knot.
_PRIOR = KnotPenalty(helix=10.0)
_HOLD_ON_HELIX = 0.001


@dataclass(frozen=True)
class KnotExample:
    """The structures that the search weighs for one RNA, a row each, the nested one first."""

    family: str
    energies: FloatArray  # without the penalty
    features: FloatArray
    f1: FloatArray
    invented: BoolArray  # whether a crossing helix is no part of a real knot

    @property
    def targets(self) -> FloatArray:
        """The probabilities that the structures should have."""
        wanted = np.exp(_PREFERENCE * self.f1) * ~self.invented
        return np.asarray(wanted / wanted.sum())

    def worth(self, penalty: FloatArray) -> float:
        """Of the structure that this penalty picks."""
        best = (self.energies + self.features @ penalty).argmin()
        return float(self.f1[best] - _COST_OF_A_FALSE_KNOT * self.invented[best])


def knot_search(rna: ReferenceRna, **options: Unpack[EnergyOptions]) -> KnotSearch:
    """The costly part of folding an RNA with pseudoknots, which is the same for every penalty."""
    options["reagent"] = rna.reagent
    return KnotSearch(Task.prepare(rna.sequence, rna.reactivities, **options))


def knot_example(rna: ReferenceRna, search: KnotSearch) -> KnotExample:
    """Compare each structure of a search with the RNA's reference."""
    real = crossing_pairs(rna.reference)
    trials = {trial.structure: trial.energy for _, trial in search.trials}
    energies = [search.start.energy, *trials.values()]
    invented = [
        any(2 * len(real.intersection(helix)) < len(helix) for helix in each.layers.helices)
        for each in energies
    ]
    return KnotExample(
        rna.family,
        np.array([each.unpenalised.sum() for each in energies]),
        np.array([each.features.sum(axis=0) for each in energies]),
        np.array([score(each.layers.structure, rna.reference).f1 for each in energies]),
        np.array(invented),
    )


def knot_examples(
    rnas: Iterable[ReferenceRna], model: ProbingModel | str, threads: int | None
) -> list[KnotExample]:
    def example(rna: ReferenceRna) -> KnotExample:
        return knot_example(rna, knot_search(rna, model=model, threads=1))

    return list(ordered_map(example, rnas, threads=threads))


def crossing_pairs(structure: Structure) -> set[tuple[int, int]]:
    """The pairs that cross another."""
    pairs = np.array(structure.pairs, dtype=int).reshape(-1, 2)
    i, j = pairs.T
    crosses = (i[:, None] < i) & (i < j[:, None]) & (j[:, None] < j)
    return {(a, b) for a, b in pairs[crosses.any(axis=0) | crosses.any(axis=1)].tolist()}


def choose_penalty(rnas: Iterable[ReferenceRna], **options: Unpack[EnergyOptions]) -> KnotPenalty:
    """Fit the penalty for the model and other options given. Pass it as `pseudoknots=`."""
    return fit_penalty([knot_example(rna, knot_search(rna, **options)) for rna in rnas])


def fit_penalty(examples: Sequence[KnotExample]) -> KnotPenalty:
    """Fit by conditional likelihood. The ridge and the margin are chosen on families left out."""
    if not examples:
        raise InputError("a pseudoknot penalty needs RNAs to be fitted on")
    families = sorted({example.family for example in examples})
    groups = [set(families[k::_INNER_FOLDS]) for k in range(min(_INNER_FOLDS, len(families)))]
    splits = [
        (
            _Likelihood([example for example in examples if example.family not in group]),
            _Likelihood([example for example in examples if example.family in group]),
        )
        for group in groups
        if len(groups) > 1
    ]

    fits = {ridge: [(training.fit(ridge), test) for training, test in splits] for ridge in RIDGES}
    # Ties go to the more cautious value.
    ridge = min(RIDGES[::-1], key=lambda r: sum(test.loss(fit)[0] for fit, test in fits[r]))
    margins = [np.array(KnotPenalty(helix=margin)) for margin in MARGINS[::-1]]
    margin = max(margins, key=lambda m: sum(test.worth(fit + m) for fit, test in fits[ridge]))
    weights = _Likelihood(examples).fit(ridge) + margin
    return KnotPenalty(*weights.round(2).tolist())


class _Likelihood:
    """Cross-entropy of the targets against probabilities ∝ exp(-energy in kcal/mol)."""

    def __init__(self, examples: Sequence[KnotExample]) -> None:
        sizes = [len(example.energies) for example in examples]
        self._firsts = np.cumsum([0, *sizes[:-1]])
        self._example_of = np.repeat(np.arange(len(examples)), sizes)
        self._energies = np.concatenate([example.energies for example in examples])
        self._features = np.concatenate([example.features for example in examples])
        self._targets = np.concatenate([example.targets for example in examples])
        # Profiles of one family are far from independent.
        profiles = Counter(example.family for example in examples)
        weights = np.array([profiles[example.family] ** -0.5 for example in examples])
        self._weights = (weights / weights.mean())[self._example_of]
        self._examples = examples

    def worth(self, penalty: FloatArray) -> float:
        worths = [example.worth(penalty) for example in self._examples]
        return float(self._weights[self._firsts] @ worths)

    def loss(self, penalty: FloatArray) -> tuple[float, FloatArray]:
        """With its gradient."""
        logs = -(self._energies + self._features @ penalty)
        logs -= np.logaddexp.reduceat(logs, self._firsts)[self._example_of]
        excess = self._weights * (self._targets - np.exp(logs))
        return -float((self._weights * self._targets) @ logs), excess @ self._features

    def fit(self, ridge: float) -> FloatArray:
        from scipy.optimize import minimize

        prior = np.array(_PRIOR)
        holds = ridge * np.maximum(self._features.var(axis=0), 0.25)
        holds[0] = _HOLD_ON_HELIX

        def objective(penalty: FloatArray) -> tuple[float, FloatArray]:
            loss, gradient = self.loss(penalty)
            pull = holds * (penalty - prior)
            return loss + float(pull @ (penalty - prior)) / 2, gradient + pull

        return np.asarray(minimize(objective, prior, jac=True, method="L-BFGS-B").x, dtype=float)
