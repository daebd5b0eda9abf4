"""rnamarkov compat"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from rnastructure_markov.cli.checked_command import CheckedCommand
from rnastructure_markov.cli.messages import note
from rnastructure_markov.compat import install as installer

command = typer.Typer(help="Stand in for RNAstructure in other pipelines.", no_args_is_help=True)


@command.command(cls=CheckedCommand)
def install(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder for the programs.")],
    model: Annotated[
        str,
        typer.Option(
            metavar="NAME|FILE", help="The model for SHAPE data: a name, such as markov, or a file."
        ),
    ] = "deigan",
) -> None:
    """Write Fold, partition and RNAstructure's other programs, and print the shell's settings."""
    programs = installer.install(folder, model)
    note(f"{len(programs)} programs were written to {folder}. To use them, run:")
    root = folder.resolve()
    print(f'export PATH={shlex.quote(str(root))}:"$PATH"')
    # RNAstructure's remaining programs need their real tables, so an existing DATAPATH stays.
    tables = shlex.quote(str(root / installer.DATA_FOLDER))
    print(f'[ -d "${{DATAPATH:-}}" ] || export DATAPATH={tables}')
