"""`rnamarkov fold`."""

from functools import partial

from rnastructure_markov.cli.energy_options import Choice, Folding
from rnastructure_markov.cli.input_options import Inputs
from rnastructure_markov.cli.output_options import StructureOutput
from rnastructure_markov.cli.running import side_by_side
from rnastructure_markov.execution.tasks import job_of
from rnastructure_markov.folding.predict import fold


def command(inputs: Inputs, result: StructureOutput, choice: Choice, folding: Folding) -> None:
    """Predict the structure of each RNA.

    \b
    Examples:
      rnamarkov fold rna.fa                              # from the sequence alone
      rnamarkov fold rna.fa --shape rna.shape -o rna.ct
      rnamarkov fold rna_profile.txt --pseudoknots       # a file with both
      rnamarkov fold rna.fa --shape rna.shape --model deigan --format json
    """
    method = choice.options()
    results = side_by_side(
        partial(fold, **method), inputs.profiles(), folding.options(), job_of(**method)
    )
    result.write(((profile, [best]) for profile, best in results))
