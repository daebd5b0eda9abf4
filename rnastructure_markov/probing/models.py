"""Finding a probing model by name or by file, and changing its settings."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.model_file import format_model_file, read_model_file
from rnastructure_markov.formats.output import atomic_write
from rnastructure_markov.probing.deigan import DeiganModel
from rnastructure_markov.probing.learned import LearnedModel
from rnastructure_markov.probing.markov import DEFAULT_THRESHOLD, MarkovModel
from rnastructure_markov.probing.terms import Conditions, EnergyTerms, ProbingModel
from rnastructure_markov.probing.tetraloop import TetraloopTerm

SHIPPED_MARKOV = Path(__file__).with_name("markov.json")
SHIPPED_LEARNED = Path(__file__).with_name("learned.json")


@dataclass(frozen=True)
class NoModel:
    """Thermodynamics alone: the profile is ignored."""

    @property
    def reagents(self) -> tuple[str, ...]:
        return ("shape", "dms")

    def parts(
        self, sequence: str, reactivities: FloatArray, conditions: Conditions
    ) -> dict[str, EnergyTerms]:
        return {}


def _shipped_markov(**settings: Any) -> MarkovModel:
    return MarkovModel.from_dict(read_model_file(SHIPPED_MARKOV), **settings)


NAMED_MODELS: dict[str, Callable[[], ProbingModel]] = {
    "none": NoModel,
    "deigan": DeiganModel,
    "markov": _shipped_markov,
    "dropend": lambda: _shipped_markov(variant="dropend"),
    "combined": lambda: _shipped_markov(variant="combined"),
    "stacks-only": lambda: _shipped_markov(variant="stacks-only"),
    # Eq. 3 has no λ: the ratio is the whole pseudoenergy.
    "likelihood-ratio": lambda: _shipped_markov(variant="likelihood-ratio", scale=1.0),
    "learned": lambda: LearnedModel.from_dict(read_model_file(SHIPPED_LEARNED)),
}
DEFAULT_MODELS = {"shape": "markov", "dms": "learned"}
# What reads a model file, by its "kind".
MODEL_KINDS: dict[str, Callable[[Mapping[str, Any]], ProbingModel]] = {
    "markov": MarkovModel.from_dict,
    "learned": LearnedModel.from_dict,
}


def resolve_model(
    model: str | os.PathLike[str] | ProbingModel | None = None, reagent: str = "shape"
) -> ProbingModel:
    """Return the model for a name, a path or a model object; None is the reagent's default."""
    if reagent not in DEFAULT_MODELS:
        raise InputError(f"unknown reagent {reagent!r}; choose {' or '.join(DEFAULT_MODELS)}")
    if model is None:
        model = DEFAULT_MODELS[reagent]
    if isinstance(model, str) and model.lower() in NAMED_MODELS:
        model = _named_model(model.lower())
    elif isinstance(model, str | os.PathLike):
        model = load_model(model)
    elif not (hasattr(model, "parts") and hasattr(model, "reagents")):
        raise InputError(f"a model is a name, a file or a model object, not {type(model).__name__}")
    if reagent not in model.reagents:
        raise InputError(
            f"this model takes {' or '.join(model.reagents).upper()} data, not {reagent.upper()}; "
            f"leave the model out to get the one for {reagent.upper()}"
        )
    return model.for_reagent(reagent) if isinstance(model, LearnedModel) else model


@cache
def _named_model(name: str) -> ProbingModel:
    return NAMED_MODELS[name]()


def load_model(path: str | os.PathLike[str]) -> ProbingModel:
    """Read a model file, or a folder of tables in the authors' layout."""
    if Path(path).is_dir():
        from rnastructure_markov.probing.table_folders import import_tables

        tables = import_tables(path)
        nearest = min(tables.thresholds, key=lambda threshold: abs(threshold - DEFAULT_THRESHOLD))
        return MarkovModel(tables, threshold=nearest)
    if not Path(path).exists():
        raise InputError(
            f"unknown model {os.fspath(path)!r}; choose {', '.join(NAMED_MODELS)}, or a model file"
        )
    fields = read_model_file(path)
    kind = str(fields.get("kind"))
    if kind not in MODEL_KINDS:
        raise InputError(f"unknown kind of model {kind!r}", path)
    try:
        return MODEL_KINDS[kind](fields)
    except KeyError as error:
        raise InputError(f"the model lacks the field {error}", path) from None
    except (TypeError, ValueError) as error:
        raise InputError(f"the model is damaged: {error}", path) from None


def save_model(model: MarkovModel | LearnedModel, path: str | os.PathLike[str] | None) -> None:
    """Write a model file; None is standard output."""
    kind = "learned" if isinstance(model, LearnedModel) else "markov"
    with atomic_write(path) as handle:
        handle.write(format_model_file(kind, model.to_dict()))


def adjust_model(
    model: ProbingModel,
    *,
    scale: float | None = None,
    threshold: float | None = None,
    loops: str | None = None,
    tetraloop: bool = False,
    alpha: float | None = None,
    beta: float | None = None,
) -> ProbingModel:
    """Return a Markov model with the given settings changed. α or β turns the tetraloop term on."""
    settings = _given(scale=scale, threshold=threshold, loops=loops)
    coefficients = _given(alpha=alpha, beta=beta)
    if not (settings or coefficients or tetraloop):
        return model
    if not isinstance(model, MarkovModel):
        raise InputError("λ, t, the loop scheme and the tetraloop term need a Markov model")
    if tetraloop or coefficients:
        settings["tetraloop"] = replace(model.tetraloop or TetraloopTerm(), **coefficients)
    return replace(model, **settings)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
