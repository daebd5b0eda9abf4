"""partition, and the ensemble that the programs after it start from."""

from rnastructure_markov.compat.arguments import Arguments, Flag, Program
from rnastructure_markov.compat.energy_flags import (
    ENERGY_FLAGS,
    SEARCH_FLAGS,
    UNSUPPORTED,
    energy_options,
    search_options,
)
from rnastructure_markov.compat.files import read_sequence
from rnastructure_markov.core.constraints import Constraints
from rnastructure_markov.folding.ensemble import Ensemble, partition
from rnastructure_markov.folding.task import Rules, Task
from rnastructure_markov.formats.output import atomic_write
from rnastructure_markov.formats.pfs import SavedEnsemble, read_pfs, write_pfs
from rnastructure_markov.probing.terms import EnergyTerms

SEQUENCE = Flag("--sequence", "The input is a sequence file, not a file from partition.")


def _partition(arguments: Arguments) -> None:
    title, sequence = read_sequence(arguments.input)
    arguments.say("Initializing nucleic acids...done.")
    reactivities, options = energy_options(arguments, sequence)
    options.update(search_options(arguments))
    ensemble = partition(sequence, reactivities, **options)
    settings = ensemble.task.settings
    saved = SavedEnsemble(
        name=title,
        sequence=sequence,
        energy=ensemble.energy,
        celsius=settings.celsius,
        max_distance=settings.max_distance,
        max_loop=settings.max_loop,
        isolated=settings.isolated,
        constraints=(settings.constraints or Constraints()).fitted_to(sequence),
        terms=ensemble.task.terms,
        pairs=ensemble.pairs,
    )
    with atomic_write(arguments.output, binary=True) as handle:
        write_pfs(handle, saved)
    arguments.say("Calculating partition function...done.")
    arguments.say("Single strand partition function complete.")


def read_ensemble(arguments: Arguments, celsius: float = 37.0) -> tuple[str, Ensemble]:
    """Return the title and the ensemble of the input. `celsius` is for a sequence file."""
    if arguments.sequence:
        title, sequence = read_sequence(arguments.input)
        ensemble = partition(sequence, celsius=celsius, lowercase_unpaired=True, threads=1)
    else:
        saved = read_pfs(arguments.input)
        task = Task.prepare(
            saved.sequence,
            None,
            Rules.ENSEMBLE,
            model="none",
            offsets=EnergyTerms(saved.terms),
            celsius=saved.celsius,
            max_distance=saved.max_distance,
            max_loop=saved.max_loop,
            isolated=saved.isolated,
            constraints=saved.constraints,
            lowercase_unpaired=True,
            threads=1,
        )
        title, ensemble = saved.name, Ensemble(task, saved.energy, saved.pairs)
    arguments.say("Initializing nucleic acids...done.")
    return title, ensemble


PARTITION = Program(
    "Compute pair probabilities, and save them for the other programs. Lower case can't pair.",
    {"input": "sequence file", "output": "pfs file"},
    (*SEARCH_FLAGS, *ENERGY_FLAGS),
    _partition,
    UNSUPPORTED,
)
