"""Groups of options that several commands share.

A group is a dataclass whose fields are annotated as typer parameters are, or are groups themselves.
A command that has a parameter of that type gets all of its options, and receives one instance:

    @dataclass(frozen=True)
    class Noise:
        seed: Annotated[int, typer.Option(help="...")] = 0

    def command(noise: Noise) -> None: ...
"""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import Any


@dataclasses.dataclass(frozen=True)
class Derived:
    """Annotates a field that is no option, but follows from the values of all the options."""

    compute: Callable[[Mapping[str, Any]], Any]


@functools.cache
def _parameters(target: Callable[..., Any]) -> list[inspect.Parameter]:
    return list(inspect.signature(target, eval_str=True).parameters.values())


def _is_group(parameter: inspect.Parameter) -> bool:
    return isinstance(parameter.annotation, type) and dataclasses.is_dataclass(parameter.annotation)


def _derivation(parameter: inspect.Parameter) -> Derived | None:
    marks = getattr(parameter.annotation, "__metadata__", ())
    return next((mark for mark in marks if isinstance(mark, Derived)), None)


def _flatten(target: Callable[..., Any]) -> Iterator[inspect.Parameter]:
    for parameter in _parameters(target):
        if _is_group(parameter):
            yield from _flatten(parameter.annotation)
        elif not _derivation(parameter):
            yield parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)


def _call(target: Callable[..., Any], values: Mapping[str, Any]) -> Any:
    return target(**{each.name: _value(each, values) for each in _parameters(target)})


def _value(parameter: inspect.Parameter, values: Mapping[str, Any]) -> Any:
    if _is_group(parameter):
        return _call(parameter.annotation, values)
    derived = _derivation(parameter)
    return derived.compute(values) if derived else values[parameter.name]


def expand_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Return the command with the flat signature that typer reads."""

    def expanded(**values: Any) -> None:
        _call(command, values)

    parameters = list(_flatten(command))
    expanded.__doc__ = command.__doc__
    expanded.__name__ = command.__name__
    expanded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return expanded
