"""Minimum-energy folding by another program that takes the arguments of RNAstructure's `Fold`."""

import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError, RnaMarkovError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.formats.ct import read_ct
from rnastructure_markov.formats.fasta import write_fasta
from rnastructure_markov.formats.output import atomic_write
from rnastructure_markov.formats.score_tables import write_score_table, write_states
from rnastructure_markov.formats.shape import write_shape
from rnastructure_markov.probing.markov import MarkovModel
from rnastructure_markov.probing.models import as_markov, as_model
from rnastructure_markov.probing.states import discretise
from rnastructure_markov.probing.terms import ProbingModel

# The authors' flags for the tables, then those of this package's own `Fold` for the settings.
MARKOV_FLAGS = (
    *("--mc-matrix-a", "{in-first-order}", "--mc-matrix-b", "{in-dropend}"),
    *("--mc-pu-matrix-a", "{pu-first-order}", "--mc-pu-matrix-b", "{pu-dropend}"),
    *("--mc-scale", "{scale}", "--mc-threshold", "{threshold}"),
    *("--mc-variant", "{variant}", "--mc-loops", "{loops}"),
)
_QUOTED_LINES = 5


class ExternalFoldError(RnaMarkovError):
    """The external program couldn't start, failed, or wrote no usable structure."""


def split_command(command: str) -> list[str]:
    """Split a command line as a shell would, unless all of it is the path of a program."""
    try:
        return [command] if shutil.which(command) else shlex.split(command)
    except ValueError as error:
        raise InputError(f"{command!r} can't be split into arguments: {error}") from None


@dataclass(frozen=True)
class ExternalFold:
    """Another folding program for an `Engine`, such as RNAstructure's `Fold`.

    It is run as `COMMAND in.fa out.ct -mfe [-sh in.shape] [MARKOV FLAGS] FLAGS`, with no shell.

    Args:
        command: The program and its first arguments, as a list.
        flags: Its last arguments.
        markov_flags: How it is given a Markov model. They may hold {scale}, {threshold}, {variant},
            {loops}, the file {states}, and table files such as {in-first-order} and {pu-dropend}.

    Raises:
        RnaMarkovError: The program isn't found; or later, it fails or writes no structure.

    Example:
        >>> import rnastructure_markov as rm
        >>> engine = rm.Engine(rm.ExternalFold(["true"]))  # such as ["RNAstructure/exe/Fold"]
    """

    command: Sequence[str]
    flags: Sequence[str] = ()
    markov_flags: Sequence[str] = MARKOV_FLAGS

    def __post_init__(self) -> None:
        if not self.command or not shutil.which(self.command[0]):
            raise ExternalFoldError(
                f"the fold command {shlex.join(self.command[:1]) or repr('')} "
                "was not found, or isn't executable"
            )

    def __call__(self, sequence: str, reactivities: FloatArray, model: ProbingModel) -> Structure:
        with tempfile.TemporaryDirectory(prefix="rnamarkov-") as scratch:
            fasta, ct = Path(scratch, "in.fa"), Path(scratch, "out.ct")
            with atomic_write(fasta) as handle:
                # Fold would force lower-case letters to stay unpaired.
                write_fasta(handle, [Profile("rna", sequence.upper())])
            probing = self._probing_flags(reactivities, model, Path(scratch))
            said = self._run([*self.command, str(fasta), str(ct), "-mfe", *probing, *self.flags])
            if not ct.exists():
                raise self._failure("wrote no CT file", said)
            try:
                structure = next(read_ct(ct)).structure
            except InputError as error:
                raise self._failure(f"wrote an unreadable CT file ({error})", said) from None
        if len(structure) != len(sequence):
            raise self._failure(f"returned {len(structure)} nucleotides for {len(sequence)}", said)
        return structure

    def _probing_flags(
        self, reactivities: FloatArray, model: ProbingModel, scratch: Path
    ) -> list[str]:
        if (kind := as_model(model).kind) == "none":
            return []
        with atomic_write(scratch / "in.shape") as handle:
            write_shape(handle, reactivities)
        flags = ["-sh", str(scratch / "in.shape")]
        if kind == "deigan":
            return flags
        if not (markov := as_markov(model)) or markov.tetraloop:
            raise InputError(
                "an external Fold takes Deigan and Markov models, with no tetraloop term"
            )
        fields = _markov_fields(markov, reactivities, scratch)
        try:
            return flags + [flag.format_map(fields) for flag in self.markov_flags]
        except (KeyError, IndexError, AttributeError, ValueError) as error:
            known = ", ".join(f"{{{name}}}" for name in fields)
            raise InputError(f"the Markov flags can hold {known}, but not: {error}") from None

    def _run(self, arguments: list[str]) -> str:
        """Return what the program printed."""
        try:
            done = subprocess.run(
                arguments,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
            )
        except OSError as error:
            raise self._failure(f"could not start ({error.strerror})", "") from None
        said = done.stdout + done.stderr
        if done.returncode < 0:
            raise self._failure(f"was killed by signal {-done.returncode}", said)
        if done.returncode:
            raise self._failure(f"exited with status {done.returncode}", said)
        return said

    def _failure(self, what: str, said: str) -> ExternalFoldError:
        last = [line.strip() for line in said.splitlines() if line.strip()][-_QUOTED_LINES:]
        quoted = f". It said: {' | '.join(last)}" if last else ""
        return ExternalFoldError(f"{shlex.join(self.command)} {what}{quoted}")


def _markov_fields(model: MarkovModel, reactivities: FloatArray, scratch: Path) -> dict[str, str]:
    """Write the model's files, and return what each placeholder stands for."""
    fields = {
        "scale": repr(model.scale),
        "threshold": repr(model.threshold),
        "variant": model.variant,
        "loops": model.loops,
        "states": str(scratch / "in.states"),
    }
    with atomic_write(fields["states"]) as handle:
        write_states(handle, discretise(reactivities, model.threshold))
    for scheme, kind in model.tables.scores:
        if kind in ("first-order", "dropend"):
            path = fields[f"{scheme}-{kind}"] = str(scratch / f"{scheme}-{kind}.csv")
            with atomic_write(path) as handle:
                write_score_table(handle, model.tables.table(scheme, kind, model.threshold))
    return fields
