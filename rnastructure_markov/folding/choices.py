"""Which structure is the prediction: the caller's choices, and the model's for those left open."""

from typing import NamedTuple

from rnastructure_markov.core.profile import Profile
from rnastructure_markov.folding.options import EnergyOptions, chosen_model
from rnastructure_markov.probing.models import as_model
from rnastructure_markov.probing.penalty import KnotPenalty
from rnastructure_markov.probing.terms import ProbingModel

# Past this reach of pairs an ensemble takes over 4 GB, five times what the minimum takes. The limit
# is fixed, so that no result depends on the memory that happens to be free.
WIDEST_BY_DEFAULT = 10_000


class Choices(NamedTuple):
    """`fold`'s options of these names, with none left open."""

    method: str
    gamma: float
    pseudoknots: bool | KnotPenalty
    note: str | None = None  # for the user, if the model's own choices were out of reach

    @classmethod
    def of(
        cls,
        model: ProbingModel,
        span: int,
        method: str | None = None,
        gamma: float | None = None,
        pseudoknots: bool | KnotPenalty | None = None,
    ) -> "Choices":
        """For an RNA whose pairs can reach over `span` nucleotides."""
        usual = cls(
            model.method if method is None else str(method).lower(),
            model.gamma if gamma is None else gamma,
            model.pseudoknots if pseudoknots is None else pseudoknots,
        )
        if span <= WIDEST_BY_DEFAULT:
            return usual
        lean = usual._replace(pseudoknots=pseudoknots or False)
        if method is None and gamma is None:
            lean = lean._replace(method="mfe")
        if lean == usual:
            return usual
        found = "nested structure" + " of minimum free energy" * (lean.method == "mfe")
        return lean._replace(
            note=f"pairs can reach over {span:,} nucleotides, so this is the {found}; for the "
            "model's usual prediction, give --max-distance 600 (max_distance in Python)"
        )

    @property
    def job(self) -> str:
        """The costliest job that `fold` runs with these, as for `memory_needed`."""
        return "fold" if self.method == "mfe" and not self.pseudoknots else "partition"


def span_of(length: int, options: EnergyOptions) -> int:
    """How far a pair can reach."""
    return max(1, min(length, options.get("max_distance") or length))


def model_for(profile: Profile, options: EnergyOptions) -> ProbingModel:
    """Return the model that folds this profile, unless it refuses the reagent."""
    return as_model(chosen_model(options | {"reagent": profile.reagent}, profile.reactivities))


def choices_for(
    profile: Profile,
    options: EnergyOptions,
    method: str | None = None,
    gamma: float | None = None,
    pseudoknots: bool | KnotPenalty | None = None,
) -> Choices:
    """Return what `fold` makes of these arguments."""
    model, span = model_for(profile, options), span_of(len(profile), options)
    return Choices.of(model, span, method, gamma, pseudoknots)
