"""The flags that choose a probing model, the Markov authors' among them."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from rnastructure_markov.compat.arguments import Arguments, Flag, choice, input_file, number
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.probing.markov import VARIANTS, MarkovModel
from rnastructure_markov.probing.models import as_markov, resolve_model
from rnastructure_markov.probing.states import SCHEMES, MarkovTables, StateArray
from rnastructure_markov.probing.terms import EnergyTerms, ProbingModel

# The authors' flag for each (scheme, kind) of table.
_TABLES = {
    ("in", "first-order"): Flag("--mc-matrix-a", "The first-order IN table, as CSV.", input_file),
    ("in", "dropend"): Flag("--mc-matrix-b", "The Dropend IN table.", input_file),
    ("pu", "first-order"): Flag("--mc-pu-matrix-a", "The first-order PU table.", input_file),
    ("pu", "dropend"): Flag("--mc-pu-matrix-b", "The Dropend PU table.", input_file),
}
_MARKOV_FLAGS = (
    Flag("--markov", "Use the Markov model. Every --mc- flag implies this."),
    *_TABLES.values(),
    Flag("--mc-states", "A file of positions and states: 0 (Low), 1 (High) or -999.", input_file),
    Flag("--mc-scale", "The weight λ of the Markov terms.", number(0)),
    Flag("--mc-threshold", "The reactivity t from which a state is High.", number(0)),
    Flag("--mc-variant", ", ".join(VARIANTS) + ".", choice(*VARIANTS)),
    Flag("--mc-loops", "The scheme of the loop tables: in or pu.", choice(*SCHEMES)),
)
MODEL_FLAGS = (
    Flag("--model", "A probing model's name or file, as for `rnamarkov fold`.", input_file),
    *_MARKOV_FLAGS,
)
_THRESHOLD_IN_NAME = re.compile(r"_thd(\d+)\.csv$")


def program_model(name: str | None, reagent: str = "shape") -> ProbingModel:
    """Return a model as the programs know it. Their "learned", which reads DMS, is the first."""
    model = resolve_model(
        "learned-1" if (name or "learned").lower() == "learned" else name, reagent
    )
    # They give nested structures by energy, and a .pfs file holds no tempering.
    if model.pseudoknots or model.method != "mfe" or model.tempering != 1:
        raise InputError(
            "the RNAstructure programs can't apply a network model; use `rnamarkov fold`, "
            "or --model learned-1",
            name,
        )
    return model


def chosen_model(arguments: Arguments, reagent: str, length: int) -> ProbingModel:
    """The model that the flags ask for; else, for SHAPE data, the one that was installed."""
    markov = [flag for flag in _MARKOV_FLAGS if getattr(arguments, flag.attribute) is not None]
    installed = arguments.installed_model if reagent == "shape" else None
    model = program_model(arguments.model or installed, reagent)
    if not markov:
        return model if reagent == "dms" or arguments.shape else resolve_model("none")
    base = as_markov(model) or as_markov(program_model(arguments.model or "markov", reagent))
    if base is None:
        raise InputError(f"{markov[0].names} needs a Markov model, and {arguments.model} is none")
    if arguments.shape is None and arguments.mc_states is None:
        raise InputError(f"{markov[0].names} needs data: -sh or --mc-states")
    base = _adjusted(base, arguments)
    if arguments.mc_states is None:
        return base
    from rnastructure_markov.formats.score_tables import read_states

    return _GivenStates(**vars(base), states=read_states(arguments.mc_states, length))


def _adjusted(model: MarkovModel, arguments: Arguments) -> MarkovModel:
    paths = {key: getattr(arguments, flag.attribute) for key, flag in _TABLES.items()}
    paths = {key: path for key, path in paths.items() if path is not None}
    threshold = arguments.mc_threshold
    if threshold is None:
        threshold = _named_threshold(list(paths.values())) or model.threshold
    # Unless they are named, the scheme and the variant are those that use the given tables.
    schemes = [scheme for scheme, _ in paths]
    loops = arguments.mc_loops or (schemes[0] if schemes else model.loops)
    kinds = [kind for scheme, kind in paths if scheme == loops] or [model.variant]
    variant = arguments.mc_variant or ("combined" if len(kinds) == 2 else kinds[0])
    return replace(
        model,
        tables=_with_tables(model.tables, paths, threshold) if paths else model.tables,
        variant=variant,
        loops=loops,
        threshold=threshold,
        scale=model.scale if arguments.mc_scale is None else arguments.mc_scale,
    )


def _named_threshold(paths: list[str]) -> float | None:
    """The t in the names of the authors' tables."""
    named = {int(found[1]) for p in paths if (found := _THRESHOLD_IN_NAME.search(Path(p).name))}
    if len(named) > 1:
        raise InputError("the tables' names give different thresholds; set --mc-threshold")
    return named.pop() / 100 if named else None


def _with_tables(
    own: MarkovTables, paths: dict[tuple[str, str], str], threshold: float
) -> MarkovTables:
    """The given tables, and the model's own for the rest, where it has them at this threshold."""
    from rnastructure_markov.formats.score_tables import read_score_table

    scores = {key: read_score_table(path)[None] for key, path in paths.items()}
    for key in _TABLES.keys() - paths.keys():
        try:
            scores[key] = own.table(*key, threshold)[None]
        except InputError:  # the model refuses later, if its variant reads this table
            continue
    return MarkovTables((threshold,), scores)


@dataclass(frozen=True, kw_only=True)
class _GivenStates(MarkovModel):
    """A Markov model whose states come from a file, not from the reactivities."""

    states: StateArray

    def state_terms(self, states: StateArray, rt: float) -> EnergyTerms:
        return super().state_terms(self.states, rt)
