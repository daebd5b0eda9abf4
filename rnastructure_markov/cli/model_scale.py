"""The reading options that a command takes from its models: whether any scale will do."""

from collections.abc import Mapping
from typing import Annotated, Any

from rnastructure_markov.cli.option_groups import Derived

# With no --model, each of these brings a model that has Deigan's term.
_MARKOV_SETTINGS = ("scale", "loops", "alpha", "beta", "threshold", "slope", "intercept")


def _any_scale(values: Mapping[str, Any]) -> bool | None:
    named = values.get("model")
    if not named and "tetraloop" in values:  # the options of `Model`, some of which imply one
        tuned = values["tetraloop"] or any(values[key] is not None for key in _MARKOV_SETTINGS)
        return not tuned
    if not named:
        return None
    from rnastructure_markov.probing.models import takes_any_scale

    return takes_any_scale(*([named] if isinstance(named, str) else named))


def rival_needs_scale(against: str | None) -> bool:
    """The reading option `compared`, for the model of --against. The default is Deigan's."""
    from rnastructure_markov.probing.models import takes_any_scale

    return not takes_any_scale(against)


AnyScale = Annotated[bool | None, Derived(_any_scale)]
