"""Folding with pseudoknots: set each promising helix aside, refold the rest, and keep what pays."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rnastructure_markov.core.errors import ConstraintError, TooLargeError
from rnastructure_markov.core.progress import Progress, stage
from rnastructure_markov.core.structure import UNPAIRED, Prediction, Structure
from rnastructure_markov.folding.ensemble import Ensemble
from rnastructure_markov.folding.pseudoknots.candidates import promising_helices
from rnastructure_markov.folding.pseudoknots.energy import CrossingScorer
from rnastructure_markov.folding.pseudoknots.layers import Helix, main_layer
from rnastructure_markov.folding.pseudoknots.refolding import (
    NEAR,
    Pairs,
    pairs_within,
    part_of,
    refold_near,
    set_aside,
    with_pairs,
    with_part,
)
from rnastructure_markov.folding.pseudoknots.trial import Trial
from rnastructure_markov.folding.task import Rules, Task, tidy
from rnastructure_markov.probing.penalty import KnotPenalty

WIDEST = 10_000  # how far pairs may reach
# A trial refolds and scores a longer RNA only around its helix, so its cost stops growing.
REFOLDED_WHOLE, SCORED_WHOLE = 700, 3000
_FEWEST_TRIALS = 30
_NUCLEOTIDES_A_TRIAL = 25
# A helix that comes this near to paying alone is tried again beside those that were kept.
_NEAR_MISS = 3.0  # kcal/mol
# The fraction of the work that is done after each stage.
_FOLDED, _RANKED, _TRIED, _COMBINED = 0.05, 0.35, 0.8, 0.85


class KnotSearch:
    """`start` has only the crossings that are forced; each of `trials` adds one helix to it."""

    def __init__(self, task: Task) -> None:
        if task.span > WIDEST:
            raise TooLargeError(
                f"pseudoknots are predicted where pairs reach up to {WIDEST:,} nucleotides, and "
                f"here they can reach {task.span:,}; give --max-distance 600 (max_distance in "
                "Python), or leave pseudoknots out"
            )
        task.reserve("partition")
        self._progress = task.settings.progress
        self.task, self.score = task, CrossingScorer(task)

        forced = Structure(np.maximum(task.restrictions.partners, UNPAIRED))
        aside = frozenset(forced.pairs) - set(main_layer(task.codes, forced).pairs)
        folding = self._staged(set_aside(task, aside), 0, _FOLDED)
        try:
            nested, self._start_is_valid = folding.minimise()[0], True
        except ConstraintError:  # a nucleotide that must pair may yet do so in a crossing helix
            nested, self._start_is_valid = _without_demands(folding).minimise()[0], False
        energy = self.score(with_pairs(nested, aside))
        self.start = Trial(aside, nested, 0, nested, energy, energy, self.score)
        if aside or task.restrictions.demands.any():
            loose = self._ensemble(_without_demands(task), aside, _FOLDED, _RANKED)
        else:
            loose = task.ensemble(self._stage(_FOLDED, _RANKED))

        count = max(_FEWEST_TRIALS, len(task.codes) // _NUCLEOTIDES_A_TRIAL)
        if self._start_is_valid:
            count = round(count * task.model.knot_effort)
        unpaired = np.where(task.restrictions.demands, 1, loose.unpaired)
        helices = promising_helices(task, unpaired, count)
        self.trials: list[tuple[Helix, Trial]] = []
        for helix, done in zip(helices, np.linspace(_RANKED, _TRIED, len(helices)), strict=True):
            if trial := self._add(self.start, helix, float(done)):
                self.trials.append((helix, trial))

    def best(self, penalty: KnotPenalty) -> Trial:
        """Go through the helices from the best on, and keep each one that lowers the energy."""
        best, valid = self.start, self._start_is_valid
        for helix, alone in sorted(self.trials, key=lambda each: each[1].rise(penalty)):
            if self._start_is_valid and alone.rise(penalty) > _NEAR_MISS:
                break
            trial = alone if best is self.start else self._add(best, helix, _COMBINED)
            if trial and (not valid or tidy(trial.rise(penalty)) < 0):
                best, valid = trial, True
        if not valid:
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
            if best.aside:
                ensemble = self._ensemble(self.task, best.aside, _COMBINED, 1)
            else:
                ensemble = self.task.ensemble(self._stage(_COMBINED, 1))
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
        length = len(self.task.codes)
        if length <= SCORED_WHOLE:
            first, stop, task = 0, length, self.task
        else:
            first, stop = trial.around(helix[0][0] - NEAR, helix[0][1] + NEAR + 1)
            task = part_of(self.task, first, stop)
        helix, near = pairs_within(helix, first, stop), frozenset(pairs_within(aside, first, stop))
        rest = self._staged(set_aside(task, near), done, done)
        try:
            if length <= REFOLDED_WHOLE:
                nested = rest.minimise()[0]
            else:
                nested = refold_near(rest, trial.nested.within(first, stop), helix)
            structure = with_pairs(nested, near)
            task.restrictions.check(structure, task.codes)
            if not self._start_is_valid:  # the demand that it leaves unmet may lie elsewhere
                whole = with_part(trial.structure, first, structure)
                self.task.restrictions.check(whole, self.task.codes)
        except ConstraintError:
            return None
        i, j = helix[0]
        inside = structure.partners[i : j + 1]
        if not ((inside != UNPAIRED) & ((inside < i) | (inside > j))).any():
            return None
        if task is self.task:
            before, after = trial.energy, self.score(structure)
        else:
            score = CrossingScorer(task, length)
            before, after = score(trial.structure.within(first, stop)), score(structure)
        max_loop = self.task.settings.max_loop
        if max_loop is not None and after.layers.largest_internal_loop > max_loop:
            return None
        return Trial(aside, trial.nested, first, nested, before, after, self.score)

    def _ensemble(self, task: Task, aside: Pairs, first: float, last: float) -> Ensemble:
        return Ensemble.of(self._staged(set_aside(task.under(Rules.ENSEMBLE), aside), first, last))

    def _stage(self, first: float, last: float) -> Progress | None:
        return self._progress and stage(self._progress, first, last)

    def _staged(self, task: Task, first: float, last: float) -> Task:
        """The task, with its progress mapped onto a part of the whole."""
        if self._progress is None:
            return task
        return replace(task, settings=replace(task.settings, progress=self._stage(first, last)))


def _without_demands(task: Task) -> Task:
    demands = np.zeros_like(task.restrictions.demands)
    return replace(task, restrictions=replace(task.restrictions, demands=demands))
