"""Fitting the learned model by regularised conditional likelihood; see docs/learned.md."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from rnastructure_markov.analysis.learned_design import SPREADS, Example, Slope, as_weights, blended
from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.progress import Progress, no_progress, stage
from rnastructure_markov.datasets.records import ReferenceRna
from rnastructure_markov.execution.mapping import ordered_map
from rnastructure_markov.probing.linear import REAGENTS, LearnedModel
from rnastructure_markov.probing.linear_features import usable_values

# Structures drawn for each RNA in each Newton step. The last step decides the precision.
SAMPLES = (*[16] * 7, 96)
# Factors on the weights that read reactivities. The first wins ties.
GAINS = (1.0, 0.8, 1.25)
# With few RNAs, each needs more samples for the Hessian to be of full rank.
_FEWEST_DRAWS = 1000
# Far from the optimum, a step may change the ensembles by this many standard deviations.
_LONGEST_STEP = 1.5
_DAMPING = 0.8
_USUAL_LENGTH = 150
_SAME_PROFILE = 0.97  # correlation


@dataclass(frozen=True)
class _Quadratic:
    """The objective near `centre`."""

    centre: FloatArray
    gradient: FloatArray
    hessian: FloatArray

    def adding(self, slopes: Sequence[Slope], sign: int = 1) -> "_Quadratic":
        roots = np.concatenate([slope.roots for slope in slopes])
        gradient = self.gradient + sign * sum(slope.gradient for slope in slopes)
        return _Quadratic(self.centre, gradient, self.hessian + sign * roots.T @ roots)

    def descend(self, total_weight: float, damping: float = 1.0) -> FloatArray:
        step = np.linalg.solve(self.hessian, self.gradient)
        length = float(np.sqrt(abs(step @ self.gradient) / total_weight))
        lower: FloatArray = self.centre - step * min(damping, _LONGEST_STEP / (length + 1e-9))
        return lower


def train_learned(
    rnas: Iterable[ReferenceRna], *, threads: int | None = None, progress: Progress = no_progress
) -> LearnedModel:
    """Fit a model for the reagents of these RNAs. Nothing else enters it, and it is repeatable."""
    examples = _examples(list(rnas))
    total_weight = sum(example.weight for example in examples)
    values = np.zeros(len(SPREADS))
    for step, samples in enumerate(SAMPLES):
        slopes = _slopes(examples, values, samples, step, threads)
        objective = _Quadratic(values, values / SPREADS**2, np.diag(SPREADS**-2)).adding(slopes)
        values = objective.descend(total_weight, _DAMPING)
        progress(0.8 * (step + 1) / len(SAMPLES))
    gain = _choose_gain(examples, objective, slopes, threads, stage(progress, 0.8, 1))
    reagents = [r for r in REAGENTS if any(example.rna.reagent == r for example in examples)]
    training = {
        "profiles": len(examples),
        "nucleotides": sum(len(example.rna) for example in examples),
        "gain": gain,
        "families": sorted({example.rna.family for example in examples}),
    }
    return LearnedModel(as_weights(blended(values, gain), reagents), training, reagents[0])


def _examples(rnas: Sequence[ReferenceRna]) -> list[Example]:
    """Large families and long RNAs count for more, but less than in proportion."""
    distinct = list(_distinct_profiles(rnas))
    if not any(rna.nested.pairs for rna in distinct):
        names = ", ".join(rna.name for rna in rnas)
        raise InputError(f"nothing to train on in {names}: no RNA has both reactivities and pairs")
    sizes = Counter(rna.family for rna in distinct)
    return [
        Example.of(rna, sizes[rna.family] ** -0.5 * (len(rna) / _USUAL_LENGTH) ** -0.3)
        for rna in distinct
    ]


def _distinct_profiles(rnas: Iterable[ReferenceRna]) -> Iterator[ReferenceRna]:
    """Collections republish each other's profiles. Those without data are left out too."""
    seen: dict[tuple[str, str], list[FloatArray]] = {}
    for rna in rnas:
        values = np.nan_to_num(usable_values(rna.sequence, rna.reactivities, rna.reagent))
        if values.std() > 0:
            values = (values - values.mean()) / values.std()
            earlier = seen.setdefault((rna.sequence, rna.reagent), [])
            if all((values * other).mean() < _SAME_PROFILE for other in earlier):
                earlier.append(values)
                yield rna


def _slopes(
    examples: Sequence[Example], values: FloatArray, samples: int, step: int, threads: int | None
) -> list[Slope]:
    samples = max(samples, _FEWEST_DRAWS // len(examples))
    return list(
        ordered_map(
            lambda k: examples[k].slope(values, samples, seed=k * len(SAMPLES) + step),
            range(len(examples)),
            threads=threads,
        )
    )


def _choose_gain(
    examples: Sequence[Example],
    objective: _Quadratic,
    slopes: Sequence[Slope],
    threads: int | None,
    progress: Progress,
) -> float:
    """The gain with the best F1 when each family is left out, by one Newton step from the fit."""
    families: dict[str, list[Slope]] = {}
    for example, slope in zip(examples, slopes, strict=True):
        families.setdefault(example.rna.family, []).append(slope)
    if len(families) < 2:
        return GAINS[0]
    total_weight = sum(example.weight for example in examples)
    without = {f: objective.adding(own, -1).descend(total_weight) for f, own in families.items()}

    def weighted_f1(trial: tuple[float, Example]) -> float:
        gain, example = trial
        return example.weight * example.f1(blended(without[example.rna.family], gain))

    scores = []
    for value in ordered_map(weighted_f1, product(GAINS, examples), threads=threads):
        scores.append(value)
        progress(len(scores) / len(GAINS) / len(examples))
    return GAINS[np.reshape(scores, (len(GAINS), -1)).sum(axis=1).argmax()]
