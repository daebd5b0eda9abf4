"""Folding with pseudoknots: set each promising helix aside, refold the rest, and keep what pays."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from rnastructure_markov.core.errors import ConstraintError, TooLargeError
from rnastructure_markov.core.progress import stage
from rnastructure_markov.core.structure import UNPAIRED, Prediction, Structure
from rnastructure_markov.folding.ensemble import Ensemble
from rnastructure_markov.folding.pseudoknots.candidates import promising_helices
from rnastructure_markov.folding.pseudoknots.energy import CrossingEnergy, CrossingScorer
from rnastructure_markov.folding.pseudoknots.layers import Helix, main_layer
from rnastructure_markov.folding.pseudoknots.refolding import (
    Pairs,
    refold,
    set_aside,
    with_pairs,
)
from rnastructure_markov.folding.task import Rules, Task, tidy
from rnastructure_markov.probing.penalty import KnotPenalty

LONGEST = 10_000
_FEWEST_TRIALS = 30
_NUCLEOTIDES_A_TRIAL = 25
# A helix that comes this near to paying alone is tried again beside those that were kept.
_NEAR_MISS = 3.0  # kcal/mol
# The fraction of the work that is done after each stage.
_FOLDED, _RANKED, _TRIED, _COMBINED = 0.05, 0.35, 0.8, 0.85


@dataclass(frozen=True)
class Trial:
    """The best nested structure across the pairs set aside, and the energy of both together."""

    aside: Pairs
    nested: Structure
    energy: CrossingEnergy

    @property
    def structure(self) -> Structure:
        return self.energy.layers.structure


class KnotSearch:
    """`start` has only the crossings that are forced; each of `trials` adds one helix to it."""

    def __init__(self, task: Task) -> None:
        if len(task.codes) > LONGEST:
            raise TooLargeError(
                f"pseudoknots are predicted in up to {LONGEST:,} nucleotides, and this sequence "
                f"has {len(task.codes):,}; fold a part of it, or leave pseudoknots out"
            )
        task.reserve("partition")
        self._progress = task.settings.progress
        self.task, self.score = task, CrossingScorer(task)

        forced = Structure(np.maximum(task.restrictions.partners, UNPAIRED))
        aside = frozenset(forced.pairs) - set(main_layer(task.codes, forced).pairs)
        folding = set_aside(self._stage(0, _FOLDED), aside)
        try:
            nested, self._start_is_valid = folding.minimise()[0], True
        except ConstraintError:  # a nucleotide that must pair may yet do so in a crossing helix
            nested, self._start_is_valid = _without_demands(folding).minimise()[0], False
        self.start = Trial(aside, nested, self.score(with_pairs(nested, aside)))
        self._ensemble = _ensemble(_without_demands(self._stage(_FOLDED, _RANKED)), aside)

        count = max(_FEWEST_TRIALS, len(task.codes) // _NUCLEOTIDES_A_TRIAL)
        unpaired = np.where(task.restrictions.demands, 1, self._ensemble.unpaired)
        helices = promising_helices(task, unpaired, count)
        self.trials: list[tuple[Helix, Trial]] = []
        for helix, done in zip(helices, np.linspace(_RANKED, _TRIED, len(helices)), strict=True):
            if trial := self._add(self.start, helix, float(done)):
                self.trials.append((helix, trial))

    def best(self, penalty: KnotPenalty) -> Trial:
        """Go through the helices from the best on, and keep each one that lowers the energy."""
        best = self.start
        lowest = best.energy.total(penalty) if self._start_is_valid else np.inf
        limit = lowest + _NEAR_MISS
        for helix, alone in sorted(self.trials, key=lambda each: each[1].energy.total(penalty)):
            if alone.energy.total(penalty) > limit:
                break
            trial = alone if best is self.start else self._add(best, helix, _COMBINED)
            if trial and tidy(trial.energy.total(penalty) - lowest) < 0:
                best, lowest = trial, trial.energy.total(penalty)
        if np.isinf(lowest):
            raise ConstraintError(
                "no structure was found that satisfies all of the constraints; "
                "if they need a pseudoknot, force its pairs"
            )
        return best

    def predict(
        self, penalty: KnotPenalty, decode: Callable[[Ensemble], Prediction] | None = None
    ) -> Prediction:
        """The best structure, or its helices set aside with what `decode` makes of the rest."""
        best = self.best(penalty)
        structure = best.structure
        if decode:
            ensemble = self._ensemble
            if best is not self.start or self.task.restrictions.demands.any():
                ensemble = _ensemble(self._stage(_COMBINED, 1), best.aside)
            structure = ensemble.scored(with_pairs(decode(ensemble).pairing, best.aside)).pairing
        if self._progress:
            self._progress(1.0)
        energy = tidy(self.score(structure).total(penalty))
        return Prediction(self.task.sequence, structure, energy, self.task.confidence)

    def _add(self, trial: Trial, helix: Helix, done: float) -> Trial | None:
        """None if the helix clashes with the trial or the constraints, or would cross nothing."""
        if self._progress:
            self._progress(done)
        aside = trial.aside | set(helix)
        if aside == trial.aside or len({k for pair in aside for k in pair}) < 2 * len(aside):
            return None
        try:
            nested = refold(set_aside(self._stage(done, done), aside), trial.nested, helix)
            structure = with_pairs(nested, aside)
            self.task.restrictions.check(structure, self.task.codes)
        except ConstraintError:
            return None
        i, j = helix[0]
        inside = structure.partners[i : j + 1]
        if not ((inside != UNPAIRED) & ((inside < i) | (inside > j))).any():
            return None
        energy = self.score(structure)
        max_loop = self.task.settings.max_loop
        if max_loop is not None and energy.layers.largest_internal_loop > max_loop:
            return None
        return Trial(aside, nested, energy)

    def _stage(self, first: float, last: float) -> Task:
        """The task, with its progress mapped onto a part of the whole."""
        if (progress := self._progress) is None:
            return self.task
        staged = replace(self.task.settings, progress=stage(progress, first, last))
        return replace(self.task, settings=staged)


def _without_demands(task: Task) -> Task:
    demands = np.zeros_like(task.restrictions.demands)
    return replace(task, restrictions=replace(task.restrictions, demands=demands))


def _ensemble(task: Task, aside: Pairs) -> Ensemble:
    return Ensemble.of(set_aside(task.under(Rules.ENSEMBLE), aside))
