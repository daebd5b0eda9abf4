"""efn2 and RemovePseudoknots"""

from rnastructure_markov.compat.arguments import Arguments, Flag, Program
from rnastructure_markov.compat.energy_flags import (
    ALPHABET,
    ENERGY_FLAGS,
    TEMPERATURE,
    celsius,
    energy_options,
)
from rnastructure_markov.compat.files import read_structure_file, write_structure_file
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.folding.evaluation import efn2, evaluate
from rnastructure_markov.folding.nesting import nested_by_energy, nested_by_pairs
from rnastructure_markov.formats.output import atomic_write
from rnastructure_markov.formats.records import NamedStructure


def _efn2(arguments: Arguments) -> None:
    structures = read_structure_file(arguments.input)
    arguments.say("Initializing nucleic acids...done.")
    sequences = dict.fromkeys(entry.sequence for entry in structures)
    inputs = {sequence: energy_options(arguments, sequence) for sequence in sequences}
    score = evaluate if arguments.simple else efn2
    lines = []
    for number, entry in enumerate(structures, 1):
        reactivities, options = inputs[entry.sequence]
        try:
            if not entry.structure.is_nested:
                raise InputError("pairs cross; RemovePseudoknots makes a structure nested")
            energy = score(entry.sequence, entry.structure, reactivities, **options)
        except InputError as error:
            raise InputError(f"structure {number}: {error}", arguments.input) from None
        lines.append(f"Structure: {number}   Energy = {round(energy, 1) + 0.0:.1f}")
    report = "".join(line + " ± nan" * bool(arguments.uncertainty) + "\n" for line in lines)
    with atomic_write(arguments.output) as handle:
        handle.write(report)
    if arguments.print and arguments.output != "-":
        print(report, end="")
    arguments.say("efn2 complete.")


def _remove_pseudoknots(arguments: Arguments) -> None:
    temperature = celsius(arguments.temperature)
    results = []
    for entry in read_structure_file(arguments.input):
        if arguments.maximize:
            nested = nested_by_pairs(entry.structure)
            # RNAstructure's figure: a tenth of the nucleotides whose pairing didn't change.
            energy = int((nested.partners == entry.structure.partners).sum()) / 10
        else:
            nested = nested_by_energy(entry.sequence, entry.structure, temperature)
            energy = evaluate(entry.sequence, nested, celsius=temperature)
        title = entry.title if entry.title and entry.energy is None else entry.name
        results.append(NamedStructure(title, entry.sequence, nested, energy))
    write_structure_file(arguments.output, results, "multi" if arguments.bracket else None)
    arguments.say("Pseudoknot breakage complete.")


EFN2 = Program(
    "Compute the free energy of each structure in a CT or dot-bracket file.",
    {"input": "structure file", "output": "energy file"},
    (
        Flag("-s --simple", "Score multiloops as Fold does."),
        Flag("-p --print", "Print the energies too."),
        Flag("--uncertainty", "Add '± nan', for clients that need a field there."),
        *ENERGY_FLAGS,
    ),
    _efn2,
    {"-w --writedetails": "`rnamarkov energy` breaks an energy down by loop"},
)
REMOVE_PSEUDOKNOTS = Program(
    "Keep the nested pairs of lowest free energy, for each structure in a CT or dot-bracket file.",
    {"input": "structure file", "output": "CT file"},
    (
        Flag("--MEA -m --maximize", "Keep the most pairs. ENERGY is then no energy."),
        Flag("-b -k --bracket", "Write dot-bracket notation."),
        TEMPERATURE,
        ALPHABET,
    ),
    _remove_pseudoknots,
)
