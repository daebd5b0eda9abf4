"""The model that a prediction is compared with, and what pictures call each of the two."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self, Unpack

import numpy as np

from rnastructure_markov.core.profile import Profile
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.folding.options import EnergyOptions, chosen_model
from rnastructure_markov.folding.predict import fold
from rnastructure_markov.formats.source import legible
from rnastructure_markov.pipelines.folds import MethodOptions
from rnastructure_markov.probing.models import NAMED_MODELS, as_model, resolve_model
from rnastructure_markov.probing.terms import ProbingModel

MODEL_LABELS = {"markov": "Markov", "deigan": "Deigan", "none": "unprobed"}


def has_data(profile: Profile) -> bool:
    """Whether any nucleotide has a reactivity."""
    return not np.isnan(profile.values_or_missing()).all()


@dataclass(frozen=True)
class NamedModel:
    """The model that folds a profile. `name` is one of the package's, or that of a file."""

    name: str
    model: ProbingModel
    label: str

    @classmethod
    def of(cls, profile: Profile, options: EnergyOptions, called: str | None = None) -> Self:
        """What folding with these options takes. `called` is the user's name or path for it."""
        chosen = chosen_model(options | {"reagent": profile.reagent}, profile.reactivities)
        model, probed = as_model(chosen), has_data(profile)
        name = called or (chosen if isinstance(chosen, str) else model.kind)
        name = name.lower() if name.lower() in NAMED_MODELS else legible(Path(name).name)
        if model.needs_profile and not probed:
            # "Unprobed" wouldn't tell it from the learned model, which has no data here either.
            return cls("none", as_model("none"), "nearest-neighbour")
        return cls(name, model, MODEL_LABELS.get(name, name))


@dataclass(frozen=True)
class Rival:
    """A second model, and whether it chooses its structure in its own way."""

    named: NamedModel
    own_defaults: bool

    @classmethod
    def of(cls, profile: Profile, first: NamedModel, name: str | None) -> Self | None:
        """The model of this name or path, or else the default for `first`, if there is one."""
        # A model that the user names, and Deigan's beside the paper's, differ in the energies only.
        own_defaults = not name and first.name != "markov"
        if not (name := name or _default_rival(profile, first)):
            return None
        named = NamedModel.of(profile, {"model": name})
        resolve_model(named.model, profile.reagent)  # refuses the reagent before anything is folded
        return cls(named, own_defaults)

    def fold(
        self, profile: Profile, method: MethodOptions, **options: Unpack[EnergyOptions]
    ) -> Structure:
        """Its structure, under the conditions and constraints of the first model's."""
        options["model"] = self.named.model
        if self.own_defaults:
            method = {}
            options.pop("slope", None)
            options.pop("intercept", None)
        return fold(profile, **method, **options).pairing


def _default_rival(profile: Profile, first: NamedModel) -> str | None:
    """The paper's model, or else the next that takes the data and isn't the first model itself."""
    if not has_data(profile):
        return None if first.name == "none" else "none"
    names = ("markov", "deigan") if profile.reagent == "shape" else ("deigan", "none")
    return next(name for name in names if name != first.name)
