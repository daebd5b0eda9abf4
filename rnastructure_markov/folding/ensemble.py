"""`partition`: the Boltzmann ensemble of structures, and what follows from it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self, Unpack

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.arrays import BoolArray, FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.core.structure import UNPAIRED, Prediction, Structure
from rnastructure_markov.folding import decoding
from rnastructure_markov.folding.options import (
    EnergyOptions,
    check_count,
    check_number,
    with_shared_help,
)
from rnastructure_markov.folding.pseudoknots.energy import crossing_energy
from rnastructure_markov.folding.summation import PairValues, sum_ensemble
from rnastructure_markov.folding.task import Rules, Task, tidy, total
from rnastructure_markov.probing.learned import NetworkModel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

DECODERS = ("mea", "centroid", "probknot")
# Samples times nucleotides: about 4 GB of structures.
MOST_SAMPLED_NUCLEOTIDES = 1_000_000_000


@dataclass(frozen=True, eq=False)
class Ensemble:
    """All structures of a sequence, each with its Boltzmann weight. `partition` makes one.

    `mea`, `centroid`, `probknot` and `sample` give predictions, each with the energy that
    `evaluate` gives it.

    Attributes:
        energy: The ensemble free energy in kcal/mol.
        pairs: Three arrays, i, j and the probability, for each possible pair i < j, in order.
            `probabilities` is the same as a sparse matrix.
        unpaired, entropy: A value for each nucleotide.
        adjusted: Whether `beside` has changed the probabilities to agree with a prediction.
        task: The sequence with its energies, for the methods' use.

    Example:
        >>> import rnastructure_markov as rm
        >>> rm.partition("GGGAAAUCCC").centroid().structure
        '(((....)))'
    """

    task: Task = field(repr=False)
    energy: float
    pairs: PairValues = field(repr=False)
    adjusted: bool = field(default=False, repr=False)

    @classmethod
    def of(cls, task: Task) -> Self:
        """Sum over the structures of a task that is under the ensemble's rules."""
        sums = sum_ensemble(task, probabilities=True)
        # The caller's progress display ends with this call.
        if task.settings.progress is not None:
            task = replace(task, settings=replace(task.settings, progress=None))
        return cls(task, tidy(sums.suffix_energies[0]), sums.pairs)

    @property
    def sequence(self) -> str:
        return self.task.sequence

    @cached_property
    def probabilities(self) -> "csr_array":
        """The pair probabilities as a sparse matrix: 0-based, upper triangle."""
        from scipy.sparse import csr_array

        starts, ends, probabilities = self.pairs
        length = len(self.sequence)
        rows = np.searchsorted(starts, np.arange(length + 1, dtype=np.int32)).astype(np.int32)
        return csr_array((probabilities, ends, rows), shape=(length, length), copy=True)

    @cached_property
    def unpaired(self) -> FloatArray:
        """The probability that each nucleotide is unpaired."""
        return np.maximum(1 - self._per_nucleotide(self.pairs[2]), 0)

    @cached_property
    def entropy(self) -> FloatArray:
        """Shannon entropy of each nucleotide: -Σ p·log10 p over its pairs."""
        probabilities = self.pairs[2]
        return self._per_nucleotide(-probabilities * np.log10(probabilities))

    def beside(self, prediction: Prediction) -> Self:
        """The ensemble to show next to a prediction of the same RNA and model.

        If the prediction has crossing pairs or the model is the learned one, each predicted pair
        gets its `confidence`, and its rivals shrink to make room; `unpaired` and `entropy` follow,
        and `energy` stays. Any other prediction leaves the ensemble as it is.
        """
        if len(prediction.sequence) != len(self.sequence):
            raise InputError("the prediction and the ensemble have different sequences")
        if prediction.pairing.is_nested and not isinstance(self.task.model, NetworkModel):
            return self
        pairs = self._pairs_with(prediction.pairing, prediction.confidence)
        return replace(self, pairs=pairs, adjusted=True)

    def _pairs_with(self, structure: Structure, confidence: FloatArray) -> PairValues:
        starts, ends, probabilities = self.pairs
        rivals = np.where(structure.partners[starts] == ends, 0.0, probabilities)
        firsts = structure.starts
        seconds = structure.partners[firsts]
        room = np.ones(len(structure))
        room[firsts] = room[seconds] = 1 - confidence
        # A nucleotide's other partners and its being unpaired shrink alike, to fit what is left.
        wanted = self._per_nucleotide(rivals) + self.unpaired
        share = np.divide(room, wanted, out=np.ones_like(room), where=wanted > room)
        rivals *= np.minimum(share[starts], share[ends])

        length = np.int64(len(structure))
        places = np.searchsorted(starts * length + ends, firsts * length + seconds)
        values = np.insert(rivals, places, confidence)
        kept = values > 0
        starts, ends = np.insert(starts, places, firsts), np.insert(ends, places, seconds)
        return starts[kept], ends[kept], values[kept]

    def mea(self, gamma: float | None = None) -> Prediction:
        """The structure of maximum expected accuracy; a larger γ gives more pairs."""
        gamma = self.task.model.gamma if gamma is None else gamma
        check_number("gamma", gamma, 0)
        return self.scored(
            decoding.maximum_expected_accuracy(self.pairs, self.unpaired, gamma, self._must_pair)
        )

    def centroid(self) -> Prediction:
        """The structure of the pairs that are more likely than not."""
        return self.scored(decoding.centroid(self.pairs, self._must_pair))

    def probknot(self, min_helix: int = 3, iterations: int = 1) -> Prediction:
        """The ProbKnot structure, whose pairs may cross."""
        check_count("min_helix", min_helix, 1)
        check_count("iterations", iterations, 1)
        return self.scored(decoding.probknot(self.pairs, min_helix, iterations, self._must_pair))

    def decode(self, method: str, gamma: float | None = None) -> Prediction:
        """The structure that one of the `DECODERS` gives; γ is for "mea"."""
        if method not in DECODERS:
            raise InputError(f"unknown method {method!r}; choose {', '.join(DECODERS)}")
        prediction: Prediction = self.mea(gamma) if method == "mea" else getattr(self, method)()
        return prediction

    def sample(self, count: int, seed: int = 0) -> list[Prediction]:
        """Draw structures with their Boltzmann probabilities. A seed gives the same draws."""
        if self.adjusted:
            raise InputError(
                "these probabilities were adjusted to a prediction, and samples wouldn't follow "
                "them; sample from the ensemble that partition() returns"
            )
        check_count("count", count, 0, MOST_SAMPLED_NUCLEOTIDES // len(self.sequence))
        check_count("seed", seed, 0, 2**64 - 1)
        rows = sum_ensemble(self.task, samples=int(count), seed=int(seed)).samples
        structures = [Structure(row, known_nested=True) for row in rows]
        return self._folding_task.scored(structures)

    def scored(self, structure: Structure) -> Prediction:
        """Give a structure of this ensemble's pairs its energy."""
        task = self._folding_task
        while True:
            nested = structure.is_nested
            energies = task.loop_energies(structure) if nested else crossing_energy(task, structure)
            impossible = np.flatnonzero(np.isinf(energies))
            if not len(impossible):
                return Prediction(self.sequence, structure, total(energies), task.confidence)
            # Pairs from different structures can put an N in a 1×1, 1×2 or 2×2 loop. Open it.
            partners = structure.partners.copy()
            partners[partners[impossible]] = partners[impossible] = UNPAIRED
            structure = Structure(partners)

    @cached_property
    def _folding_task(self) -> Task:
        task = self.task.under(Rules.FOLDING)
        if not self.adjusted:
            task.remember(replace(self))  # a copy, since a cycle would keep the arrays in memory
        return task

    @property
    def _must_pair(self) -> BoolArray:
        return self.task.restrictions.demands.astype(bool)

    def _per_nucleotide(self, values: FloatArray) -> FloatArray:
        starts, ends, _ = self.pairs
        length = len(self.sequence)
        sums = np.bincount(starts, values, length) + np.bincount(ends, values, length)
        return np.asarray(sums, dtype=float)

    def _repr_svg_(self) -> str | None:
        from rnastructure_markov.plots.notebook import ensemble_svg

        return ensemble_svg(self)


@with_shared_help
def partition(
    sequence: str | Profile,
    reactivities: npt.ArrayLike | None = None,
    **options: Unpack[EnergyOptions],
) -> Ensemble:
    """Compute the partition function and the probability of every pair.

    Returns:
        The `Ensemble` of the nested structures.

    Raises:
        InputError: The RNA or an option can't be used, or a profile comes with reactivities or
            another reagent.
        ConstraintError: No structure satisfies the constraints.
        TooLargeError: The job won't fit in memory.

    Example:
        >>> import rnastructure_markov as rm
        >>> round(rm.partition("GGGAAAUCCC").probabilities[0, 9].item(), 2)
        0.63
    """
    return Ensemble.of(Task.prepare(sequence, reactivities, Rules.ENSEMBLE, **options))
