"""The learned model: two small networks whose energies add to Turner's; see docs/learned.md."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.model_file import read_model_file
from rnastructure_markov.probing.learned_features import (
    PROFILE_FEATURES,
    SEQUENCE_FEATURES,
    profile_features,
    sequence_features,
)
from rnastructure_markov.probing.linear import context_parts
from rnastructure_markov.probing.linear_features import length_factor
from rnastructure_markov.probing.network import Network
from rnastructure_markov.probing.penalty import KnotPenalty
from rnastructure_markov.probing.terms import ROWS, STACKED, Conditions, EnergyTerms, ProbingModel

SHIPPED_LEARNED = Path(__file__).with_name("learned.json")
REAGENTS = ("shape", "dms", "dms4")
LONGEST_FOR_KNOTS = 550  # of the RNAs that the penalty is fitted on
_CLEAR_CORRELATION = 0.35
_COST_OF_NOISE = 4.0  # kcal/mol for each crossing helix


@dataclass(frozen=True, eq=False)
class NetworkModel(ProbingModel):
    """`sequence` corrects the nearest-neighbour model, and `profile` reads the reactivities."""

    kind = "network"
    any_scale = pseudoknots = True
    needs_profile = truncates = False
    method, gamma = "mea", 2.0
    knot_effort = 0.4  # its terms rank helices well, and trying more gained no accuracy

    sequence: Network = field(repr=False)
    profile: Network = field(repr=False)
    deigan: float  # the share of Deigan's term that is added
    tempering: float = field()
    penalty: KnotPenalty
    unprobed_penalty: KnotPenalty
    reagents: tuple[str, ...] = REAGENTS
    training: Mapping[str, Any] = field(default_factory=dict)  # how it was fitted, for the reader
    reagent: str = "shape"  # that of the profiles that it is given; `for_reagent` sets it

    def __post_init__(self) -> None:
        if not np.isfinite(
            [self.deigan, self.tempering, *self.penalty, *self.unprobed_penalty]
        ).all():
            raise InputError("its numbers must be finite")
        if self.tempering < 1 or not self.reagents or set(self.reagents) - set(REAGENTS):
            raise InputError(f"it needs a tempering from 1 up, and some of {', '.join(REAGENTS)}")

    @classmethod
    def named(cls) -> Mapping[str, Callable[[], ProbingModel]]:
        return {"learned": shipped_learned}

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        return cls(
            Network.from_dict(fields["sequence"], SEQUENCE_FEATURES, ROWS),
            Network.from_dict(fields["profile"], PROFILE_FEATURES, ROWS),
            float(fields["deigan"]),
            float(fields["tempering"]),
            KnotPenalty(**fields["penalty"]),
            KnotPenalty(**fields["unprobed_penalty"]),
            tuple(fields["reagents"]),
            dict(fields.get("training", {})),
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "training": dict(self.training),
            "reagents": list(self.reagents),
            "deigan": self.deigan,
            "tempering": self.tempering,
            "penalty": self.penalty._asdict(),
            "unprobed_penalty": self.unprobed_penalty._asdict(),
            "sequence": self.sequence.to_dict(),
            "profile": self.profile.to_dict(),
        }

    def for_reagent(self, reagent: str) -> Self:
        return self if reagent == self.reagent else self._by_reagent[reagent]

    @cached_property
    def _by_reagent(self) -> dict[str, Self]:
        return {reagent: replace(self, reagent=reagent) for reagent in REAGENTS}

    def parts(
        self, sequence: str, reactivities: FloatArray, conditions: Conditions
    ) -> dict[str, EnergyTerms]:
        corrections = self.sequence(sequence_features(sequence)).T
        if (features := profile_features(sequence, reactivities, self.reagent)) is None:
            return context_parts(corrections)
        from_data = self.profile(features.matrix).T.astype(float)
        from_data[STACKED] += self.deigan * length_factor(len(sequence)) * features.deigan
        return context_parts(corrections, features.trust * from_data)

    def knot_penalty(
        self, sequence: str, reactivities: FloatArray, conditions: Conditions
    ) -> KnotPenalty:
        """Noise offers many false helices to choose from, so it makes the model cautious."""
        penalty = self.unprobed_penalty
        if features := profile_features(sequence, reactivities, self.reagent):
            clear = min(max(features.correlation / _CLEAR_CORRELATION, 0.0), 1.0)
            cautious = np.add(penalty, KnotPenalty(helix=_COST_OF_NOISE))
            mixed = clear * np.array(self.penalty) + (1 - clear) * cautious
            penalty = KnotPenalty(*mixed.tolist())
        # Carried on past the lengths that it was fitted on, it would forbid every knot in a genome.
        excess = penalty.log_length * max(math.log(len(sequence) / LONGEST_FOR_KNOTS), 0.0)
        return penalty._replace(helix=penalty.helix - excess)


def shipped_learned() -> NetworkModel:
    return NetworkModel.from_dict(read_model_file(SHIPPED_LEARNED))
