"""The first learned model, `learned-1`: a weighted sum of features in each context."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.model_file import read_model_file
from rnastructure_markov.probing.linear_features import (
    Features,
    factors,
    length_factor,
    tracks_of,
    trust,
    usable_values,
)
from rnastructure_markov.probing.terms import (
    ARM_ROWS,
    BULGE,
    EACH,
    EXTERIOR,
    FIRST,
    HAIRPIN,
    INTERNAL,
    LAST,
    MULTILOOP,
    PAIRED,
    SHORT_ARM,
    Conditions,
    EnergyTerms,
    ProbingModel,
    arm_block,
)

SHIPPED_LINEAR = Path(__file__).with_name("linear.json")
ARMS = {"hairpin": HAIRPIN, "internal": INTERNAL, "bulge": BULGE}
_ARM_PLACES = (*(f" of {size}" for size in range(1, SHORT_ARM + 1)), "", " first", " last")
# In the order of the rows of `EnergyTerms`. But here an arm of any length pays its each, first
# and last rows, and a short one the row of its length as well.
CONTEXTS = (
    *("paired", "stacked", "stack link", "multiloop", "exterior"),
    *(arm + place for arm in ARMS for place in _ARM_PLACES),
)
REAGENTS = ("shape", "dms")
# Weights of the first group apply with either reagent, and don't read the profile.
GROUPS = ("sequence", *REAGENTS)
# Few loops come near this, and larger terms would send the partition function to slower sums.
LARGEST_LOOP_TERM = 2.5

# kcal/mol by group, context and feature
Weights: TypeAlias = Mapping[str, Mapping[str, Mapping[str, float]]]


def context_terms(energies: FloatArray) -> EnergyTerms:
    """Turn a row of energies for each of `CONTEXTS` into the kernel's terms."""
    return EnergyTerms(_kernel_rows(energies))


def context_parts(
    of_sequence: npt.ArrayLike, of_profile: FloatArray | None = None
) -> dict[str, EnergyTerms]:
    """As `context_terms`, in two parts. The limit on loop terms holds for their sum."""
    corrections = np.ascontiguousarray(of_sequence, float)
    parts = {"sequence": context_terms(corrections)}
    if of_profile is None:
        return parts
    return {
        "learned": EnergyTerms(_kernel_rows(of_profile + corrections) - parts["sequence"].values)
    } | parts


def _kernel_rows(energies: FloatArray) -> FloatArray:
    """Contexts are on the first axis, and positions on the last."""
    # Each nucleotide is in just one state. Measured from the exterior, no pairs means no energy.
    values, exterior = energies.copy(), energies[EXTERIOR]
    arms = values[HAIRPIN.start :].reshape(len(ARMS), ARM_ROWS, *exterior.shape).swapaxes(0, 1)
    for state in (values[PAIRED], values[MULTILOOP], values[EXTERIOR], arms[EACH]):
        state -= exterior
    arms[:SHORT_ARM] += arm_block(arms[EACH], arms[FIRST], arms[LAST])[:SHORT_ARM]
    loops = values[MULTILOOP:]
    np.minimum(np.maximum(loops, -LARGEST_LOOP_TERM), LARGEST_LOOP_TERM, out=loops)
    return values


@dataclass(frozen=True)
class LearnedModel(ProbingModel):
    """`reagent` says which group of weights reads the profile; `for_reagent` sets it."""

    kind = "learned"
    any_scale = True

    weights: Weights = field(repr=False)
    training: Mapping[str, Any] = field(default_factory=dict)  # how it was fitted, for the reader
    reagent: str = "shape"

    def __post_init__(self) -> None:
        if not self.reagents:
            raise InputError("the model has no weights for any reagent")

    @classmethod
    def named(cls) -> Mapping[str, Callable[[], ProbingModel]]:
        return {"learned-1": lambda: cls.from_dict(read_model_file(SHIPPED_LINEAR))}

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        """Read the fields of a model file, whose weights are under "GROUP: CONTEXT"."""
        weights: dict[str, dict[str, dict[str, float]]] = {}
        for key in fields.keys() - {"format", "version", "kind", "training"}:
            group, _, context = key.partition(": ")
            if group not in GROUPS or context not in CONTEXTS:
                raise InputError(f"unknown field {key!r}")
            row = {feature: float(weight) for feature, weight in dict(fields[key]).items()}
            for feature, weight in row.items():
                factors(feature)
                if not np.isfinite(weight):
                    raise InputError(f"the weight of {feature} in {key!r} must be finite")
            weights.setdefault(group, {})[context] = row
        return cls(weights, dict(fields.get("training", {})))

    def to_dict(self) -> dict[str, Any]:
        return {"training": dict(self.training)} | {
            f"{group}: {context}": dict(self.weights[group][context])
            for group in GROUPS
            for context in CONTEXTS
            if context in self.weights.get(group, {})
        }

    @cached_property
    def reagents(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(reagent for reagent in REAGENTS if reagent in self.weights)

    def for_reagent(self, reagent: str) -> Self:
        return self if reagent == self.reagent else self._by_reagent[reagent]

    @cached_property
    def _by_reagent(self) -> dict[str, Self]:
        return {reagent: replace(self, reagent=reagent) for reagent in REAGENTS}

    def parts(
        self, sequence: str, reactivities: FloatArray, conditions: Conditions
    ) -> dict[str, EnergyTerms]:
        values = usable_values(sequence, reactivities, self.reagent)
        if np.count_nonzero(np.isnan(values)) == len(values):
            # As if no profile were given.
            return {}
        tracks = tracks_of(sequence, values)
        strength = trust(sequence, tracks) * length_factor(len(sequence))
        features, of_reagent, of_sequence = self._tables
        matrix, split = features.matrix(tracks, strength), of_reagent.shape[1]
        return context_parts(of_sequence @ matrix[split:], of_reagent @ matrix[:split])

    @cached_property
    def _tables(self) -> tuple[Features, FloatArray, FloatArray]:
        """The reagent's features and then the sequence's, and each group's weights by context."""
        names, tables = [], []
        for group in (self.reagent, "sequence"):
            rows = self.weights.get(group, {})
            features = sorted({feature for row in rows.values() for feature in row})
            table = np.zeros((len(CONTEXTS), len(features)))
            for context, row in rows.items():
                table[CONTEXTS.index(context)] = [row.get(feature, 0.0) for feature in features]
            names += features
            tables.append(table)
        return Features(names), tables[0], tables[1]
