"""The paper's Markov pseudoenergies, on top of Deigan's (Eq. 14–21)."""

import math
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.model_file import read_model_file
from rnastructure_markov.probing.deigan import deigan_energies, deigan_terms
from rnastructure_markov.probing.penalty import KnotPenalty, shipped_penalty
from rnastructure_markov.probing.states import (
    MISSING,
    SCHEMES,
    MarkovTables,
    StateArray,
    check_threshold,
    discretise,
)
from rnastructure_markov.probing.terms import (
    ARM_ROWS,
    BULGE,
    EACH,
    FIRST,
    HAIRPIN,
    INTERNAL,
    LAST,
    MULTILOOP,
    ROWS,
    SHORT_ARM,
    STACK_LINK,
    Conditions,
    EnergyTerms,
    ProbingModel,
)
from rnastructure_markov.probing.tetraloop import TetraloopTerm

SHIPPED_MARKOV = Path(__file__).with_name("markov.json")
VARIANTS = ("first-order", "dropend", "combined", "stacks-only", "likelihood-ratio")
DEFAULT_SCALE = 0.05
DEFAULT_THRESHOLD = 0.15
SHORTEST_SCORED_ARM = 3
_SAVED_SETTINGS = ("variant", "loops", "scale", "threshold")
_WITHOUT_LOOPS = ("stacks-only", "likelihood-ratio")

# Every term at column k depends only on the states of k-1 ... k+4. Read as a number in base 3,
# that window indexes a table of whole columns. Its link n joins k-1+n to k+n.
_WIDTH = SHORT_ARM + 2
_WINDOWS = np.indices([3] * _WIDTH).reshape(_WIDTH, -1)
_PLACE_VALUES = 3 ** np.arange(_WIDTH)[::-1]
_BEFORE, _AFTER = np.full(1, MISSING), np.full(SHORT_ARM, MISSING)


@dataclass(frozen=True)
class MarkovModel(ProbingModel):
    """The paper's model: Deigan's term, and scores for neighbouring Low and High states.

    Get one from `resolve_model` or `train`, and change it with `dataclasses.replace`.

    Args:
        tables: The trained scores, for each threshold.
        variant: "first-order", "dropend", "combined", "stacks-only" or "likelihood-ratio".
        loops: The scheme of the loop tables, "in" or "pu".
        scale: λ, the weight of the Markov terms.
        threshold: t, the reactivity from which a state is High.
        tetraloop: A `TetraloopTerm`, or None.

    Raises:
        InputError: A setting is out of range, or the tables don't cover it.

    Example:
        >>> import rnastructure_markov as rm
        >>> from dataclasses import replace
        >>> replace(rm.resolve_model("markov"), threshold=0.2).report_settings()
        {'scale': 0.05, 'threshold': 0.2, 'loops': 'in'}
    """

    kind = "markov"
    reagents = ("shape",)  # DMS reports on A and C alone, which leaves too few links

    tables: MarkovTables = field(repr=False)
    variant: str = "first-order"
    loops: str = "in"
    scale: float = DEFAULT_SCALE
    threshold: float = DEFAULT_THRESHOLD
    tetraloop: TetraloopTerm | None = None

    def __post_init__(self) -> None:
        if self.variant not in VARIANTS:
            raise InputError(f"unknown variant {self.variant!r}; choose {', '.join(VARIANTS)}")
        if self.loops not in SCHEMES:
            raise InputError(f"unknown loop scheme {self.loops!r}; choose {' or '.join(SCHEMES)}")
        if not (math.isfinite(self.scale) and self.scale >= 0):
            raise InputError(f"the scale λ must be a number from 0 up, not {self.scale:g}")
        check_threshold(self.threshold)
        # Refuse now if the variant reads a table that is missing.
        self.tables.table("pu", "first-order", self.threshold)
        if self.variant not in _WITHOUT_LOOPS:
            self.tables.table(self.loops, "first-order", self.threshold)
        if self.variant in ("dropend", "combined"):
            self.tables.table(self.loops, "dropend", self.threshold)

    @classmethod
    def named(cls) -> Mapping[str, Callable[[], ProbingModel]]:
        def shipped(**settings: Any) -> Callable[[], ProbingModel]:
            return lambda: cls.from_dict(read_model_file(SHIPPED_MARKOV), **settings)

        return {
            "markov": shipped(),
            **{name: shipped(variant=name) for name in ("dropend", "combined", "stacks-only")},
            # Eq. 3 has no λ: the ratio is the whole pseudoenergy.
            "likelihood-ratio": shipped(variant="likelihood-ratio", scale=1.0),
        }

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any], **settings: Any) -> Self:
        """Build a model from the fields of a model file. Keywords override its settings."""
        stored = {name: fields[name] for name in _SAVED_SETTINGS if name in fields}
        if fields.get("tetraloop") is not None:
            stored["tetraloop"] = TetraloopTerm(**fields["tetraloop"])
        return cls(MarkovTables.from_dict(fields), **(stored | settings))

    def to_dict(self) -> dict[str, Any]:
        stored = {name: getattr(self, name) for name in _SAVED_SETTINGS}
        tetraloop = asdict(self.tetraloop) if self.tetraloop else None
        return {**stored, "tetraloop": tetraloop, **self.tables.to_dict()}

    def report_settings(self) -> dict[str, object]:
        return {"scale": self.scale, "threshold": self.threshold, "loops": self.loops}

    def parts(
        self, sequence: str, reactivities: FloatArray, conditions: Conditions
    ) -> dict[str, EnergyTerms]:
        parts = {}
        if self.variant != "likelihood-ratio":
            parts["deigan"] = deigan_terms(reactivities, conditions)
        parts["markov"] = self.state_terms(discretise(reactivities, self.threshold), conditions.rt)
        if self.tetraloop:
            parts["tetraloop"] = self.tetraloop.terms(sequence, reactivities)
        return parts

    def knot_penalty(
        self, sequence: str, reactivities: FloatArray, conditions: Conditions
    ) -> KnotPenalty:
        # Without Deigan's term, as at a slope and intercept of 0, helices are rewarded far less.
        deigan = self.variant != "likelihood-ratio" and deigan_energies(reactivities, conditions)
        return shipped_penalty("deigan" if np.any(deigan) else "learned")

    def state_terms(self, states: StateArray, rt: float) -> EnergyTerms:
        """Return the Markov terms alone, for a state (LOW, HIGH or MISSING) at each position."""
        windows = np.correlate(np.concatenate((_BEFORE, states, _AFTER)), _PLACE_VALUES)
        return EnergyTerms(self._columns.take(windows, axis=1) * (self.scale * rt))

    @cached_property
    def _columns(self) -> FloatArray:
        """The column of terms for each window of states, in units of λ·RT."""
        columns = np.zeros((ROWS, _WINDOWS.shape[1]))
        columns[STACK_LINK] = self._link_scores("pu", "first-order")[1]
        if self.variant in _WITHOUT_LOOPS:
            return columns
        # Tables are positive for what looks like a loop, so loops subtract them.
        columns[MULTILOOP] = -self._link_scores(self.loops, "first-order")[1]
        arms = -self._arm_scores("first-order" if self.variant == "first-order" else "dropend")
        if self.variant == "combined":
            arms[:SHORT_ARM] = -self._arm_scores("first-order")[:SHORT_ARM]
        columns[HAIRPIN] = columns[INTERNAL] = columns[BULGE] = arms
        return columns

    def _link_scores(self, scheme: str, kind: str) -> FloatArray:
        """The score of each link (rows) of each window; 0 if either state is missing."""
        table = np.zeros((3, 3))
        table[:MISSING, :MISSING] = self.tables.table(scheme, kind, self.threshold)
        return table[_WINDOWS[:-1], _WINDOWS[1:]]

    def _arm_scores(self, kind: str) -> FloatArray:
        """The rows of an arm's block, for each window."""
        links = self._link_scores(self.loops, kind)
        # An arm of n unpaired has links 0..n. Under PU, those to the closing nucleotides are out.
        skip_first = int(self.loops == "pu")
        skip_last = skip_first + (kind == "dropend")
        block = np.zeros((ARM_ROWS, links.shape[1]))
        for unpaired in range(SHORTEST_SCORED_ARM, SHORT_ARM + 1):
            block[unpaired - 1] = links[skip_first : unpaired + 1 - skip_last].sum(axis=0)
        block[FIRST] = links[skip_first:1].sum(axis=0)
        block[EACH] = links[1]
        block[LAST] = -links[2 - skip_last : 2].sum(axis=0)
        return block
