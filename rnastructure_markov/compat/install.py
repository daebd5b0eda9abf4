"""Writing the folder of launchers that goes first on PATH."""

import os
import re
import shlex
import sys
from itertools import product
from pathlib import Path

from rnastructure_markov.compat.model_flags import program_model
from rnastructure_markov.compat.programs import PROGRAMS
from rnastructure_markov.formats.output_folder import OutputFolder
from rnastructure_markov.probing.models import NAMED_MODELS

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
    program_model(model)
    model = model.lower() if model.lower() in NAMED_MODELS else str(Path(model).resolve())
    root = Path(folder)
    texts = {name: _launcher(name, model) for name in PROGRAMS}
    texts |= {f"{DATA_FOLDER}/{name}": _SIGNATURE + _PLACEHOLDER for name in _data_file_names()}
    output = OutputFolder(
        root, "compat install", unrecorded=lambda: (n for n in texts if _is_untouched(root / n))
    )
    with output.claim(texts):
        for name, text in texts.items():
            with output.write(name, binary=True) as handle:
                handle.write(os.fsencode(text))  # it holds paths, which need not be UTF-8
    launchers = [root / name for name in PROGRAMS]
    for path in launchers:
        mode = path.stat().st_mode
        path.chmod(mode | (mode & 0o444) >> 2)  # whoever may read it may run it
    return launchers


def _launcher(name: str, model: str) -> str:
    # -P keeps the modules in a pipeline's working folder from shadowing ours.
    command = shlex.join([sys.executable, "-P", "-m", str(__package__), name, model])
    return f'#!/bin/sh\n{_SIGNATURE}exec {command} "$@"\n'


def _is_untouched(path: Path) -> bool:
    """Whether a file is just as the first release wrote it, which kept no record."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        text = os.fsdecode(file.read(1 << 14))
    command = r"""exec ('.+'|\S+) -P -m rnastructure_markov\.compat \S+ ('.+'|\S+) "\$@"\n"""
    launcher = re.escape(f"#!/bin/sh\n{_SIGNATURE}") + command
    return text == _SIGNATURE + _PLACEHOLDER or re.fullmatch(launcher, text) is not None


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
