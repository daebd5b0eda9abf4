"""What every command checks of the files on its command line."""

from collections import Counter
from typing import Any

from typer.core import TyperCommand

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.protection import protecting_inputs, will_read, will_replace


class CheckedCommand(TyperCommand):
    """Takes each input FILE option once, and keeps `output` from replacing anything it reads."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            names_input = "FILE" in (option.metavar or "") and option.name != "output"
            if times > 1 and names_input and not option.multiple:
                advice = "; add replicates with --replicate" * (option.name == "shape")
                raise InputError(f"{option.opts[0]} was given {times} times, and takes one{advice}")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with protecting_inputs():
            # Readers and writers say this too, but perhaps only after some work.
            for parameter in self.params:
                if parameter.name == "output":
                    for path in _paths(ctx.params["output"]):
                        will_replace(path)
                elif parameter.metavar in ("INPUT", "FILE"):
                    for path in _paths(ctx.params[parameter.name]):
                        will_read(path)
            return super().invoke(ctx)


def _paths(value: Any) -> list[Any]:
    given = value if isinstance(value, list | tuple) else [value]
    return [path for path in given if path and path != "-"]
