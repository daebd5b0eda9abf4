"""The energy of a structure whose pairs cross."""

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.folding.task import Task


def crossing_energy(task: Task, structure: Structure) -> FloatArray:
    """Like `Task.loop_energies`: each nested layer is scored as a structure of its own.

    A later layer's hairpin loops stand in for the cost of closing its pseudoknots.
    """
    main, *others = (
        task.loop_energies(Structure.from_pairs(len(structure), layer))
        for layer in structure.layers
    )
    for energies in others:
        main[:-1] += energies[:-1]
    return main
