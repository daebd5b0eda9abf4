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

from rnastructure_markov.formats.output import refuse_same_file

# The parameters, of any command, that can name a file which -o must not replace.
_INPUT_FILES = (
    *("input", "shape", "replicate", "constraints", "model", "against"),
    *("structure", "reference", "dataset", "families", "file", "sequence"),
)


@functools.cache
def _parameters(target: Callable[..., Any]) -> list[inspect.Parameter]:
    return list(inspect.signature(target, eval_str=True).parameters.values())


def _is_group(parameter: inspect.Parameter) -> bool:
    return isinstance(parameter.annotation, type) and dataclasses.is_dataclass(parameter.annotation)


def _flatten(target: Callable[..., Any]) -> Iterator[inspect.Parameter]:
    for parameter in _parameters(target):
        if _is_group(parameter):
            yield from _flatten(parameter.annotation)
        else:
            yield parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)


def _call(target: Callable[..., Any], values: Mapping[str, Any]) -> Any:
    return target(
        **{
            parameter.name: _call(parameter.annotation, values)
            if _is_group(parameter)
            else values[parameter.name]
            for parameter in _parameters(target)
        }
    )


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value] if value else []


def expand_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Return the command with the flat signature that typer reads."""

    def expanded(**values: Any) -> None:
        inputs = [path for name in _INPUT_FILES for path in _listed(values.get(name))]
        for output in _listed(values.get("output")):
            refuse_same_file(output, inputs)
        _call(command, values)

    parameters = list(_flatten(command))
    expanded.__doc__ = command.__doc__
    expanded.__name__ = command.__name__
    expanded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return expanded
