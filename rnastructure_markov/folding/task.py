"""One sequence with its energies and constraints, ready for the kernel."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, Unpack, cast

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.arrays import FloatArray, IndexArray
from rnastructure_markov.core.constraints import Constraints
from rnastructure_markov.core.errors import ConstraintError, InputError
from rnastructure_markov.core.profile import Profile, as_reactivities
from rnastructure_markov.core.progress import Progress
from rnastructure_markov.core.sequence import encode
from rnastructure_markov.core.structure import Prediction, Structure
from rnastructure_markov.folding import native
from rnastructure_markov.folding.memory import check_memory
from rnastructure_markov.folding.options import (
    EnergyOptions,
    Settings,
    check_number,
    chosen_model,
    unpack,
)
from rnastructure_markov.folding.parameters import kernel_parameters, thermal_energy
from rnastructure_markov.folding.resources import available_cores
from rnastructure_markov.folding.restrictions import Codes, Restrictions
from rnastructure_markov.probing.models import resolve_model
from rnastructure_markov.probing.penalty import KnotPenalty, shipped_penalty
from rnastructure_markov.probing.terms import ROWS, Conditions, EnergyTerms, ProbingModel

if TYPE_CHECKING:
    from rnastructure_markov.folding.ensemble import Ensemble
    from rnastructure_markov.folding.native.interface import Kernel

LARGEST_TERM = 10_000.0  # kcal/mol
# A shorter RNA is folded before a second thread has started.
_SHORTEST_FOR_THREADS = 100


class Rules(IntEnum):
    """RNAstructure's ways to score a structure, as in kernel/energy/problem.hpp."""

    FOLDING = 0
    ENSEMBLE = 1
    EFN2 = 2


def unsatisfiable() -> ConstraintError:
    return ConstraintError("no structure satisfies all of the constraints")


@dataclass  # never changed, like `Settings`
class Task:
    """`parts` holds the probing terms by name, under `rules`."""

    sequence: str
    reactivities: FloatArray | None
    settings: Settings
    model: ProbingModel
    pseudoknots: bool | KnotPenalty
    rules: Rules
    codes: Codes
    span: int
    restrictions: Restrictions
    parts: dict[str, EnergyTerms]
    tempering: float = 1.0  # multiplies RT in Boltzmann weights, and changes no energy

    @classmethod
    def prepare(
        cls,
        sequence: str | Profile,
        reactivities: npt.ArrayLike | None,
        rules: Rules = Rules.FOLDING,
        crossing: bool | KnotPenalty | None = False,
        **options: Unpack[EnergyOptions],
    ) -> Self:
        """Check a caller's arguments. `crossing` is their `pseudoknots`."""
        if not EnergyOptions.__optional_keys__.issuperset(options):
            unknown = min(options.keys() - EnergyOptions.__optional_keys__)
            raise TypeError(f"unexpected option {unknown!r}; help() lists the options")
        sequence, reactivities = unpack(sequence, reactivities, options)
        settings = Settings(**options)
        codes = encode(sequence)
        length = len(sequence)
        span = int(min(length, settings.max_distance)) if settings.max_distance else length
        values = None if reactivities is None else as_reactivities(reactivities, length)
        model = resolve_model(chosen_model(options, values), str(settings.reagent))
        crossing = model.pseudoknots if crossing is None else crossing
        if values is None and not model.needs_profile:
            values = np.full(length, np.nan)
        constraints = settings.constraints and settings.constraints.fitted_to(sequence)
        if settings.lowercase_unpaired and not sequence.isupper():
            constraints = constraints or Constraints()
            lower = [k for k, letter in enumerate(sequence) if letter.islower()]
            constraints = replace(constraints, unpaired=[*constraints.unpaired, *lower])
        if constraints:
            limits = Restrictions.build(constraints, codes, span, bool(crossing))
        else:
            limits = Restrictions.none(length)
        task = cls(sequence, values, settings, model, crossing, rules, codes, span, limits, {})
        task.parts, task.tempering = task._probing_parts(rules), model.tempering
        return task

    def under(self, rules: Rules) -> Self:
        """The same task, scored by other rules."""
        parts = self._probing_parts(rules) if self.model.truncates else self.parts
        return replace(self, rules=rules, parts=parts)

    @classmethod
    def behind(cls, prediction: Prediction) -> Self:
        """The task that gave a prediction, and that gives its confidence."""
        task = getattr(prediction.assess, "__self__", None)
        assert isinstance(task, cls)
        return task

    def ensemble(self, progress: Progress | None = None) -> "Ensemble":
        """The Boltzmann ensemble of the nested structures, which is summed only once.

        The task's own progress display may have ended long before, so it isn't used.
        """
        if (known := vars(self).get("_ensemble")) is not None:
            return cast("Ensemble", known)
        from rnastructure_markov.folding.ensemble import Ensemble

        settings = replace(self.settings, progress=progress)
        ensemble = Ensemble.of(replace(self.under(Rules.ENSEMBLE), settings=settings))
        self.remember(ensemble)
        return ensemble

    def remember(self, ensemble: "Ensemble") -> None:
        """Keep what `ensemble` returns. It is no field, so neither copies nor pickles have it."""
        vars(self)["_ensemble"] = ensemble

    def penalty(self, pseudoknots: bool | KnotPenalty = True) -> KnotPenalty:
        """Return the penalty given, or else the model's."""
        if isinstance(pseudoknots, KnotPenalty):
            for name, weight in pseudoknots._asdict().items():
                check_number(f"the penalty's {name}", weight)
            return pseudoknots
        if pseudoknots not in (True, False):
            raise InputError(
                f"pseudoknots must be True, False or a KnotPenalty, not {pseudoknots!r}"
            )
        # A model whose terms are all zero leaves the sequence to decide, whatever the offsets.
        own = (part for part in self.parts.values() if part is not self.settings.offsets)
        if self.reactivities is None or not any(part.values.any() for part in own):
            return shipped_penalty("none")
        return self.model.knot_penalty(*self._evidence(self.reactivities, self.rules))

    def _evidence(self, values: FloatArray, rules: Rules) -> tuple[str, FloatArray, Conditions]:
        """The arguments of a model's methods."""
        settings, truncate = self.settings, rules is not Rules.ENSEMBLE
        rt = thermal_energy(settings.celsius)
        conditions = Conditions(settings.slope, settings.intercept, rt, truncate)
        return self.sequence.upper().replace("T", "U"), values, conditions

    def _probing_parts(self, rules: Rules) -> dict[str, EnergyTerms]:
        values, length = self.reactivities, len(self.sequence)
        parts = {} if values is None else dict(self.model.parts(*self._evidence(values, rules)))
        if self.settings.offsets is not None:
            parts["offsets"] = self.settings.offsets
        for name, part in parts.items():
            if part.values.shape != (ROWS, length):
                raise InputError(f"the {name} terms don't fit a sequence of {length}")
        return parts

    def __getstate__(self) -> dict[str, Any]:
        """The kernel's objects can't be pickled, and are made again when they are needed."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def kernel(self) -> "Kernel":
        return native.kernel()

    @cached_property
    def terms(self) -> FloatArray:
        """The sum of the parts."""
        terms = None
        for part in self.parts.values():
            terms = part.values if terms is None else terms + part.values
        if terms is None:
            return np.zeros((ROWS, len(self.codes)))
        return np.ascontiguousarray(terms, float)

    @cached_property
    def problem(self) -> "Kernel.Problem":
        """The kernel's view of the task."""
        kernel, settings, restrictions = self.kernel, self.settings, self.restrictions
        max_loop = settings.max_loop
        if max_loop is None:
            max_loop = 30 if self.rules is Rules.ENSEMBLE else 28
        problem = kernel.Problem(
            kernel_parameters(kernel, float(settings.celsius), self.tempering),
            int(self.rules),
            self.codes,
            self.terms,
            self.span,
            int(min(max_loop, self.span)),
            bool(settings.isolated),
            restrictions.partners,
            restrictions.demands,
            restrictions.forbidden,
        )
        position, largest, _, steps_per_kcal = problem.magnitudes
        if largest > LARGEST_TERM or not steps_per_kcal:
            raise InputError(
                f"the probing energies are too large to add up ({largest:,.0f} kcal/mol at "
                f"position {position + 1}); check the slope, the intercept and the model's scale"
            )
        return problem

    def reserve(self, job: str) -> int:
        """Check that the job fits in memory, and return its number of threads."""
        threads = 1
        if len(self.codes) >= _SHORTEST_FOR_THREADS:
            threads = int(min(self.settings.threads or available_cores(), len(self.codes)))
        check_memory(self.codes, self.span, job, threads)
        return threads

    def minimise(self) -> tuple[Structure, FloatArray]:
        """Return the best structure, and the minimum energy from each position on."""
        threads, progress = self.reserve("fold"), self.settings.progress
        partners, suffixes = self.kernel.minimise(self.problem, False, threads, progress)
        return _found(partners), suffixes

    def predict(self) -> Prediction:
        """Return the best structure and its energy."""
        threads, progress = self.reserve("fold"), self.settings.progress
        partners, loops = self.kernel.minimise(self.problem, True, threads, progress)
        return Prediction(self.sequence, _found(partners), total(loops), self.confidence)

    def confidence(self, structure: Structure) -> FloatArray:
        """For each pair of a predicted structure, the chance that it is right."""
        from rnastructure_markov.folding.confidence import pair_confidence

        return pair_confidence(self, structure)

    def loop_energies(self, structure: Structure) -> FloatArray:
        """Each loop's energy at its closing pair's start, then the exterior loop's.

        The structure must be nested, and its pairs possible.
        """
        energies: FloatArray = self.kernel.evaluate(self.problem, structure.partners)
        return energies

    def energy(self, structure: Structure) -> float:
        """The sum of `loop_energies`."""
        return total(self.loop_energies(structure))

    def scored(self, structures: Iterable[Structure]) -> list[Prediction]:
        """Give each of many structures its `energy`."""
        evaluate, problem = self.kernel.evaluate, self.problem
        return [
            Prediction(
                self.sequence,
                structure,
                total(evaluate(problem, structure.partners)),
                self.confidence,
            )
            for structure in structures
        ]


def _found(partners: IndexArray) -> Structure:
    if not len(partners):
        raise unsatisfiable()
    return Structure(partners, known_nested=True)


def total(energies: FloatArray) -> float:
    """Add up the energies of a structure's loops."""
    return tidy(np.add.reduce(energies))


def tidy(energy: float) -> float:
    """Drop the noise of floating-point sums, so that tenths print as tenths."""
    return round(float(energy), 8) + 0.0
