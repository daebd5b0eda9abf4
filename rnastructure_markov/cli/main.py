"""The `rnamarkov` entry point and its table of commands."""

import sys
from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from rnastructure_markov import __version__
from rnastructure_markov.cli.checked_command import CheckedCommand
from rnastructure_markov.cli.messages import plain_messages
from rnastructure_markov.cli.option_groups import expand_option_groups

# By who needs them. Each is a module of this folder whose `command` is a function, or a
# typer.Typer if it has subcommands.
GROUPS = {
    "To start with": ("analyze", "fold", "inspect", "plot"),
    "To look beyond one structure": ("partition", "suboptimal", "sample", "support", "energy"),
    "For genomes and transcriptomes": ("genome", "batch"),
    "For pipelines": ("convert", "compat"),
    "To benchmark and train": ("score", "benchmark", "train", "data"),
    "For the paper's analyses": ("reproduce", "stats", "classify", "tetraloops", "export"),
}
COMMANDS = [name for names in GROUPS.values() for name in names]


class _GroupedCommands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for heading, names in GROUPS.items():
            with formatter.section(heading):
                formatter.write_dl(
                    [(f"{n:10}", self.commands[n].get_short_help_str(200)) for n in names]
                )


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"rnamarkov {__version__}")
        raise typer.Exit


def _top_level(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """RNA secondary structure from SHAPE data. Positions count from 1; energies are kcal/mol."""


def build_app(names: Iterable[str]) -> typer.Typer:
    """Return the application with the named commands, importing no others."""
    app = typer.Typer(
        cls=_GroupedCommands,
        callback=_top_level,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in names:
        command = import_module(f"{__package__}.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name, cls=CheckedCommand)(expand_option_groups(command))
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command line, and exit with its status."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    with plain_messages():
        named = [name for name in COMMANDS if [name] == arguments[:1]]
        build_app(named or COMMANDS)(arguments, prog_name="rnamarkov")
