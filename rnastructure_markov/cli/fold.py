"""`rnamarkov fold`."""

from rnastructure_markov.cli.energy_options import Choice, Folding
from rnastructure_markov.cli.input_options import Inputs
from rnastructure_markov.cli.output_options import StructureOutput
from rnastructure_markov.cli.running import side_by_side
from rnastructure_markov.core.prediction import Prediction
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.execution.tasks import job_of
from rnastructure_markov.folding.options import EnergyOptions
from rnastructure_markov.folding.predict import fold


def command(inputs: Inputs, result: StructureOutput, choice: Choice, folding: Folding) -> None:
    """Predict the structure of each RNA."""
    method = choice.options()

    def predict(profile: Profile, options: EnergyOptions) -> list[Prediction]:
        return [fold(profile.sequence, profile.reactivities, **method, **options)]

    job = job_of(**method)
    result.write(inputs, side_by_side(predict, inputs.profiles(), folding.options(), job))
