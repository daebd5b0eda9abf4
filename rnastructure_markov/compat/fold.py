"""Fold"""

from rnastructure_markov.compat.arguments import Arguments, Flag, Program, count, number
from rnastructure_markov.compat.energy_flags import (
    ENERGY_FLAGS,
    SEARCH_FLAGS,
    UNSUPPORTED,
    energy_options,
    search_options,
)
from rnastructure_markov.compat.files import read_sequence, write_structure_file
from rnastructure_markov.folding.predict import fold
from rnastructure_markov.folding.suboptimal import suboptimal
from rnastructure_markov.formats.records import NamedStructure

# RNAstructure's limit counts two nucleotides of the closing pairs, and spares loops this small.
_ALWAYS_ALLOWED_LOOP = 5


def _fold(arguments: Arguments) -> None:
    title, sequence = read_sequence(arguments.input)
    title = title if arguments.name is None else arguments.name
    arguments.say("Initializing nucleic acids...done.")
    reactivities, options = energy_options(arguments, sequence)
    options.update(search_options(arguments))
    options["max_loop"] = max(arguments.loop - 2, _ALWAYS_ALLOWED_LOOP)
    if arguments.mfe or arguments.maximum == 1:
        predictions = [fold(sequence, reactivities, **options)]
    else:
        predictions = suboptimal(
            sequence,
            reactivities,
            count=arguments.maximum,
            percent=arguments.percent,
            window=arguments.window,
            **options,
        )
    arguments.say("Folding single strand...done.")
    structures = (NamedStructure(title, sequence, p.pairing, p.energy) for p in predictions)
    write_structure_file(arguments.output, structures, "multi" if arguments.bracket else None)
    arguments.say("Writing output ct file...done.\nSingle strand folding complete.")


FOLD = Program(
    "Predict the structure of lowest free energy, and suboptimal ones. Lower case can't pair.",
    {"input": "sequence file", "output": "CT file"},
    (
        Flag("--MFE", "Write the best structure alone."),
        Flag("-m --maximum", "The most structures to write.", count(1), 20),
        Flag("-p --percent", "Their largest distance from the lowest energy.", number(0), 10),
        Flag("-w --window", "How much they must differ; by default set by length.", count(0)),
        Flag("-k --bracket", "Write dot-bracket notation."),
        Flag("--name", "A title in place of the file's.", str),
        Flag("-y --simple_iloops", "Asks for the O(N³) loop search, which is always used."),
        *SEARCH_FLAGS,
        *ENERGY_FLAGS,
    ),
    _fold,
    {
        "-s --save": "there are no folding save files; run Fold again with the new options",
        "-b -boot --bootstrap": "`rnamarkov support` resamples a profile",
        **UNSUPPORTED,
    },
)
