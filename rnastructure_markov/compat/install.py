"""Writing the folder of launchers that goes first on PATH."""

import os
import shlex
import sys
from itertools import product
from pathlib import Path

from rnastructure_markov.compat.programs import PROGRAMS
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.output import atomic_write
from rnastructure_markov.probing.models import NAMED_MODELS, resolve_model

DATA_FOLDER = "data_tables"
_SIGNATURE = (
    "# Written by `rnamarkov compat install` (rnastructure-markov), which may replace it.\n"
)
_PLACEHOLDER = (
    "# A placeholder with no parameters. Some pipelines check that this name is in DATAPATH;\n"
    "# the programs in the folder above never read it.\n"
)


def install(folder: str | os.PathLike[str], model: str = "deigan") -> list[Path]:
    """Write the programs and the DATAPATH folder, and return the programs' paths.

    `model` is what the programs apply to SHAPE data. If any file that this function didn't write
    is in the way, nothing is written.
    """
    resolve_model(model)
    model = model.lower() if model.lower() in NAMED_MODELS else str(Path(model).resolve())
    root = Path(folder)
    launchers = {root / name: _launcher(name, model) for name in PROGRAMS}
    tables = {root / DATA_FOLDER / name: _SIGNATURE + _PLACEHOLDER for name in _data_file_names()}
    if foreign := [path for path in launchers | tables if _is_foreign(path)]:
        more = f", nor {len(foreign) - 1} more of the files in the way" * (len(foreign) > 1)
        raise InputError(
            f"`rnamarkov compat install` didn't write this file{more}. Nothing was changed; "
            "choose another folder",
            foreign[0],
        )
    (root / DATA_FOLDER).mkdir(parents=True, exist_ok=True)
    for path, text in (launchers | tables).items():
        with atomic_write(path) as handle:
            handle.write(text)
    for path in launchers:
        mode = path.stat().st_mode
        path.chmod(mode | (mode & 0o444) >> 2)  # whoever may read it may run it
    return list(launchers)


def _launcher(name: str, model: str) -> str:
    # -P keeps the modules in a pipeline's working folder from shadowing ours.
    command = shlex.join([sys.executable, "-P", "-m", str(__package__), name, model])
    return f'#!/bin/sh\n{_SIGNATURE}exec {command} "$@"\n'


def _is_foreign(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return os.path.lexists(path)
    with path.open("rb") as file:
        return _SIGNATURE.encode() not in file.read(200)


def _data_file_names() -> list[str]:
    """The names in RNAstructure's data_tables that SEISMIC-RNA insists on."""
    tables = (
        "coaxial coaxstack dangle hexaloop int11 int21 int22 loop miscloop stack tloop triloop "
        "tstack tstackcoax tstackh tstacki tstacki1n tstacki23 tstackm dynalignmiscloop"
    )
    patterns = "rna.{}.dg rna.{}.dh dna.{}.dg dna.{}.dh {}.dat dna{}.dat"
    others = (
        "autodetect.txt description.txt dists rsample fam_hmm_pars.dat pseudconst.dat helix.dat "
        "helixdr.dat hexaloop.dh stack.dh stack.ds stackdr.dat stackdr.dh stackdr.ds rna.cov.dg "
        "rna.cov.dh rna.param_map.dg rna.specification.dat dna.specification.dat "
        "design.DNA.Helices.dat design.DNA.Loops.dat design.RNA.Helices.dat design.RNA.Loops.dat "
        "average_ensemble_defect.model std_ensemble_defect.model new_training_z_ave.scale.model "
        "new_training_z_std.scale.model "
        "data_assemble_training_Multifind_predict_ensemble_z_final_svmformat.model"
    )
    named = [pattern.format(table) for pattern, table in product(patterns.split(), tables.split())]
    return named + others.split()
