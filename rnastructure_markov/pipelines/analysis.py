"""All that a report tells about one RNA: quality, folding, and structures to compare with."""

from dataclasses import dataclass
from typing import Unpack

import numpy as np

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.core.progress import no_progress, stage
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.folding.choices import Choices, span_of
from rnastructure_markov.folding.options import EnergyOptions
from rnastructure_markov.interpret.regions import RegionCriteria
from rnastructure_markov.pipelines.comparison import NamedModel, Rival, has_data
from rnastructure_markov.pipelines.folds import MethodOptions
from rnastructure_markov.pipelines.genome import Genome, default_max_distance, fold_genome
from rnastructure_markov.quality.assessment import LOW_AUC, LOW_COVERAGE, assess
from rnastructure_markov.quality.replicates import noted_agreement
from rnastructure_markov.quality.scale import OFF_SCALE_NOTE, Scale
from rnastructure_markov.quality.signal import Signal

REAGENT_LABELS = {"shape": "SHAPE", "dms": "DMS", "dms4": "four-base DMS"}
METHOD_LABELS = {
    "mfe": "the structure of minimum free energy",
    "mea": "the structure of maximum expected accuracy",
    "centroid": "the centroid structure",
    "probknot": "the ProbKnot structure",
}
_SHARE_OF_PREDICTION = 0.9  # of the time, beside the fold that it is compared with


@dataclass(frozen=True)
class Check:
    """One line of the quality table."""

    topic: str
    text: str
    warning: bool = False


@dataclass(frozen=True)
class Other:
    """A structure to compare the prediction with."""

    label: str
    pairing: Structure
    is_reference: bool = False

    @property
    def stem(self) -> str:
        """The name of its picture."""
        return "against_reference" if self.is_reference else "against_model"


@dataclass(frozen=True)
class Analysis:
    """The results, with the words that a page needs for them."""

    profile: Profile
    genome: Genome
    criteria: RegionCriteria
    model: NamedModel
    choice: Choices
    description: str
    threshold: float | None  # between Low and High, if the model has states
    checks: list[Check]
    notes: list[str]
    others: list[Other]

    @property
    def probed(self) -> bool:
        return has_data(self.profile)

    @property
    def method(self) -> str:
        """How the structure was chosen, in words."""
        method, knots = self.choice.method, self.choice.pseudoknots
        gamma = f" (γ = {self.choice.gamma:g})" if method == "mea" else ""
        crossing = "with pseudoknots allowed" if knots else "without pseudoknots"
        # ProbKnot's pairs may cross in any case.
        crossing = "" if method == "probknot" and not knots else f", {crossing}"
        return f"{METHOD_LABELS[method]}{gamma} under the {self.model.label} model{crossing}"


def analyse(
    profile: Profile,
    *,
    method: MethodOptions,
    criteria: RegionCriteria,
    model_name: str | None = None,
    rival: str | None = None,
    reference: Structure | None = None,
    **options: Unpack[EnergyOptions],
) -> Analysis:
    """Check, fold and compare. `model_name` is what the user called the model in `options`."""
    model, probed = NamedModel.of(profile, options, model_name), has_data(profile)
    # A model that the user named is refused before the long work.
    named_rival = Rival.of(profile, model, rival) if rival else None
    report = options.get("progress") or no_progress
    options["progress"] = stage(report, 0, _SHARE_OF_PREDICTION)
    limited = options.get("max_distance") is None and default_max_distance(len(profile))
    if limited:
        options["max_distance"] = limited
    choice = Choices.of(model.model, span_of(len(profile), options), **method)
    resolved = MethodOptions(
        method=choice.method, gamma=choice.gamma, pseudoknots=bool(choice.pseudoknots)
    )
    genome = fold_genome(profile, criteria=criteria, **resolved, **options)

    notes, others = list(profile.notes), []
    if choice.note:
        notes.append(choice.note)
    if limited:
        notes.append(
            f"since the RNA is long, pairs were limited to {genome.max_distance} nt; "
            "--max-distance changes that"
        )
    if profile.reactivities is None:
        notes.append("there are no reactivities, so the sequence alone decides the structure")
    if reference is None and profile.structure is not None and profile.structure.pairs:
        reference = profile.structure
        notes.append("the structure in the input file serves as the reference")
    if reference is not None:
        others.append(Other("reference", reference, is_reference=True))
    options["progress"] = stage(report, _SHARE_OF_PREDICTION, 1)
    try:
        if second := named_rival or Rival.of(profile, model, None):
            others.append(Other(second.named.label, second.fold(profile, method, **options)))
    except InputError as error:
        if rival:
            raise
        notes.append(f"there is no comparison with another model: {error}")

    data = f"{REAGENT_LABELS[profile.reagent]} data" if probed else "No probing data"
    if probed or model.name != "none":
        data += f", {model.label} model"
    return Analysis(
        profile,
        genome,
        criteria,
        model=model,
        choice=choice,
        description=f"{data[0].upper()}{data[1:]}, {options.get('celsius', 37):g} °C",
        threshold=model.model.threshold if probed else None,
        checks=_checks(profile, reference, options.get("threads")) if probed else [],
        notes=notes,
        others=others,
    )


def _checks(profile: Profile, reference: Structure | None, threads: int | None) -> list[Check]:
    quality = assess(profile, reference, threads=threads)
    share = f"{np.floor(100 * quality.coverage):.0f}% of the {quality.counted} have data"
    checks = [Check("Coverage", share, quality.coverage < LOW_COVERAGE)]
    if quality.level is not None:
        scale = (
            f"as folded, the median is {quality.median:.2g} and the most reactive tenth is near "
            f"{quality.level:.3g}; about 1 to 2 is usual"
        )
        rescued = next((note for note in profile.notes if note.startswith(OFF_SCALE_NOTE)), None)
        trouble = quality.troubles.get("scale") or rescued
        usual = quality.scale in (Scale.NORMALISED, Scale.UNKNOWN)
        checks.append(Check("Scale", trouble or scale, bool(trouble) or not usual))
    if quality.signal is Signal.CLEAR:
        checks.append(Check("Signal", "the data show structure, which shuffled values would not"))
    else:
        lack = quality.troubles.get("signal", "there are too few values to show structure")
        checks.append(Check("Signal", lack, warning=True))
    if replicates := noted_agreement(profile.notes):
        checks.append(Check("Replicates", *replicates))
    if quality.auc is not None:
        agreement = (
            f"AUC {quality.auc:.2f}: the chance that a nucleotide that is unpaired in the "
            "reference is more reactive than a paired one (0.5 is no signal)"
        )
        checks.append(Check("Agreement", agreement, quality.auc <= LOW_AUC))
    if quality.shift is not None:
        checks.append(Check("Register", quality.troubles["register"], warning=True))
    elif quality.checked_against:
        checks.append(
            Check("Register", f"no sign of a shift against the {quality.checked_against}")
        )
    return checks
