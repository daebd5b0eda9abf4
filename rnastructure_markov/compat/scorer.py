"""scorer"""

from rnastructure_markov.compat.arguments import Arguments, Flag, Program
from rnastructure_markov.compat.files import read_structure_file
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.output import atomic_write
from rnastructure_markov.interpret.scoring import score


def _scorer(arguments: Arguments) -> None:
    accepted, *others = read_structure_file(arguments.accepted)
    if others:
        raise InputError("the accepted file must hold one structure", arguments.accepted)
    report = (
        f"Accepted Structure:  {arguments.accepted}\nPredicted Structure: {arguments.predicted}\n"
    )
    for number, entry in enumerate(read_structure_file(arguments.predicted), 1):
        result = score(entry.structure, accepted.structure, flexible=not arguments.exact)
        report += (
            f"Score of Predicted Structure {number}:\n"
            f"Sensitivity: {result.found} / {result.reference_pairs} = {result.sensitivity:.2%}\n"
            f"PPV:         {result.correct} / {result.predicted_pairs} = {result.ppv:.2%}\n\n"
        )
    with atomic_write(arguments.output) as handle:
        handle.write(report)
    if arguments.print and arguments.output != "-":
        print(report, end="")
    arguments.say("Structure scoring complete.")


SCORER = Program(
    "Give the sensitivity and PPV of each predicted structure.",
    {"predicted": "predicted CT", "accepted": "accepted CT", "output": "output file"},
    (
        Flag("-e --exact", "Don't count a pair that has slipped by one nucleotide."),
        Flag("-p --print", "Print the scores too."),
    ),
    _scorer,
)
