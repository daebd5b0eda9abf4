"""Finding a probing model by name or by file, and changing its settings."""

import os
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeAlias

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import REAGENTS, taken_as
from rnastructure_markov.formats.model_file import format_model_file, read_model_file
from rnastructure_markov.formats.output import atomic_write
from rnastructure_markov.probing.markov import DEFAULT_THRESHOLD, MarkovModel
from rnastructure_markov.probing.terms import ProbingModel
from rnastructure_markov.probing.tetraloop import TetraloopTerm

# Every kind of model that can be named and saved, as a module of this folder and its class.
_CLASSES = (
    ("terms", "NoModel"),
    ("deigan", "DeiganModel"),
    ("markov", "MarkovModel"),
    ("learned", "NetworkModel"),
    ("linear", "LearnedModel"),
)
MODEL_KINDS: dict[str, type[ProbingModel]] = {
    cls.kind: cls
    for cls in (getattr(import_module(f".{file}", __package__), name) for file, name in _CLASSES)
}
NAMED_MODELS = {name: make for cls in MODEL_KINDS.values() for name, make in cls.named().items()}
DEFAULT_MODEL = "learned"  # with data; `chosen_model` has the whole rule

ModelLike: TypeAlias = str | os.PathLike[str] | ProbingModel


class _Bare(ProbingModel):
    """Gives the defaults to an object that has `reagents` and `parts`, and is no subclass."""

    def __init__(self, model: Any) -> None:
        self.reagents, self.parts = model.reagents, model.parts  # type: ignore[method-assign]


def as_model(model: ModelLike) -> ProbingModel:
    """Return the model for a name, a path or an object, whatever the reagent."""
    if isinstance(model, str) and model.lower() in NAMED_MODELS:
        return _named_model(model.lower())
    if isinstance(model, ProbingModel):
        return model
    if isinstance(model, str | os.PathLike):
        return load_model(model)
    if not (hasattr(model, "parts") and hasattr(model, "reagents")):
        raise InputError(f"a model is a name, a file or a model object, not {type(model).__name__}")
    return _Bare(model)


def as_markov(model: ModelLike) -> MarkovModel | None:
    """Return the Markov model, if it is one. For work on the tables, which no other model has."""
    return found if isinstance(found := as_model(model), MarkovModel) else None


def resolve_model(model: ModelLike | None = None, reagent: str = "shape") -> ProbingModel:
    """Return the model object that folding would use.

    Args:
        model: A name, such as "markov", "deigan" or "learned"; a model file or a folder of the
            authors' tables; or an object. None is "learned", the default with data.
        reagent: "shape", "dms" or "dms4". A model that lacks the last takes it as "dms".

    Returns:
        A `ProbingModel`, ready for that reagent.

    Raises:
        InputError: The model is unknown or damaged, or doesn't take the reagent.

    Example:
        >>> import rnastructure_markov as rm
        >>> rm.resolve_model("deigan", "dms").kind
        'deigan'
    """
    if reagent not in REAGENTS:
        raise InputError(f"unknown reagent {reagent!r}; choose {', '.join(REAGENTS)}")
    model = as_model(DEFAULT_MODEL if model is None else model)
    if (reagent := taken_as(reagent, model.reagents)) not in model.reagents:
        raise InputError(
            f"this model takes {' or '.join(model.reagents).upper()} data, not {reagent.upper()}; "
            f"leave the model out to get the one for {reagent.upper()}"
        )
    return model.for_reagent(reagent)


def takes_any_scale(*models: ModelLike | None) -> bool | None:
    """The reading option `any_scale` for the models that a user named; None if there are none."""
    named = [model for model in models if model is not None]
    return all(map(_takes_any_scale, named)) if named else None


def _takes_any_scale(model: ModelLike) -> bool:
    if isinstance(model, str | os.PathLike) and Path(model).is_fifo():
        return False  # a pipe can be read only once, and folding needs it
    try:
        return as_model(model).any_scale
    except InputError:
        return False  # whatever folds with it says what is wrong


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
        own = {k: v for k, v in fields.items() if k not in ("format", "version", "kind")}
        return MODEL_KINDS[kind].from_dict(own)
    except KeyError as error:
        raise InputError(f"the model lacks the field {error}", path) from None
    except (TypeError, ValueError) as error:
        raise InputError(f"the model is damaged: {error}", path) from None


def save_model(model: ModelLike, path: str | os.PathLike[str] | None) -> None:
    """Write a model file, which `model=` and `--model` read.

    Args:
        model: A model of one of the package's kinds, such as one from `train`.
        path: The file; None is standard output.

    Returns:
        None.

    Raises:
        InputError: The model's class isn't one that model files can hold.

    Example:
        >>> import rnastructure_markov as rm
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     rm.save_model(rm.resolve_model("dropend"), f"{folder}/model.json")
        ...     rm.resolve_model(f"{folder}/model.json").variant
        'dropend'
    """
    found = as_model(model)
    # An unlisted subclass would come back as its parent, with other energies.
    if MODEL_KINDS.get(found.kind) is not type(found):
        raise InputError(
            f"a {type(model).__name__} can't be saved, since nothing could read the file; "
            f"model files hold the kinds {', '.join(MODEL_KINDS)}"
        )
    with atomic_write(path) as handle:
        handle.write(format_model_file(found.kind, found.to_dict()))


def adjust_model(model: ModelLike, tetraloop: bool = False, **settings: Any) -> MarkovModel:
    """Return a Markov model with other settings; None keeps one. α or β implies `tetraloop`."""
    if not (markov := as_markov(model)):
        raise InputError("λ, t, the loop scheme and the tetraloop term need a Markov model")
    given = {name: value for name, value in settings.items() if value is not None}
    coefficients = {name: given.pop(name) for name in ("alpha", "beta") if name in given}
    if tetraloop or coefficients:
        given["tetraloop"] = replace(markov.tetraloop or TetraloopTerm(), **coefficients)
    return replace(markov, **given)
