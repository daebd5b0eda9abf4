"""`rnamarkov fold`."""

from typing import Unpack

from rnastructure_markov.cli.energy_options import Choice, Folding
from rnastructure_markov.cli.input_options import Inputs
from rnastructure_markov.cli.output_options import StructureOutput
from rnastructure_markov.cli.running import side_by_side
from rnastructure_markov.core.errors import warn
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.folding.choices import choices_for
from rnastructure_markov.folding.options import EnergyOptions
from rnastructure_markov.folding.predict import fold
from rnastructure_markov.formats.records import NamedStructure
from rnastructure_markov.pipelines.result_files import named, with_confidence


def command(inputs: Inputs, result: StructureOutput, choice: Choice, folding: Folding) -> None:
    """Predict the structure of each RNA.

    \b
    Examples:
      rnamarkov fold rna.fa                              # from the sequence alone
      rnamarkov fold rna.fa --shape rna.shape -o rna.ct
      rnamarkov fold rna_profile.txt --format json       # with each pair's confidence
      rnamarkov fold rna.fa --shape rna.shape --model markov
    """
    method, options, confident = choice.options(), folding.options(), result.kind == "json"

    def job_of(profile: Profile) -> str:
        return "partition" if confident else choices_for(profile, options, **method).job

    def predict(profile: Profile, **own_options: Unpack[EnergyOptions]) -> NamedStructure:
        prediction = fold(profile, **method, **own_options)
        if not confident:
            return named(profile, prediction)
        structure, note = with_confidence(profile, prediction)
        if note:
            warn(f"{profile.name}: {note}")
        return structure

    results = side_by_side(predict, inputs.profiles(), options, job_of, method)
    result.write_named([structure] for _, structure in results)
