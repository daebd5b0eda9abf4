"""All that a report tells about one RNA: quality, folding, and structures to compare with."""

from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import numpy as np

from rnastructure_markov.core.profile import Profile
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.folding.options import EnergyOptions
from rnastructure_markov.folding.predict import fold
from rnastructure_markov.interpret.regions import RegionCriteria
from rnastructure_markov.pipelines.folds import MethodOptions
from rnastructure_markov.pipelines.genome import Genome, fold_genome
from rnastructure_markov.probing.models import DEFAULT_MODELS, resolve_model
from rnastructure_markov.quality.assessment import LOW_AUC, LOW_COVERAGE, assess
from rnastructure_markov.quality.replicates import noted_agreement
from rnastructure_markov.quality.scale import OFF_SCALE_NOTE, Scale
from rnastructure_markov.quality.signal import Signal

MODEL_LABELS = {"markov": "Markov", "deigan": "Deigan", "none": "unprobed", "dms": "DMS"}
METHOD_LABELS = {
    "mfe": "the structure of minimum free energy",
    "mea": "the structure of maximum expected accuracy",
    "centroid": "the centroid structure",
    "probknot": "the ProbKnot structure",
}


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
    model: str
    method: str
    description: str
    threshold: float | None  # between Low and High, if the model has states
    checks: list[Check]
    notes: list[str]
    others: list[Other]

    @property
    def probed(self) -> bool:
        return has_data(self.profile)


def has_data(profile: Profile) -> bool:
    """Whether any nucleotide has a reactivity."""
    return not np.isnan(profile.values_or_missing()).all()


def model_label(profile: Profile, name: str | None) -> str:
    """What pictures call the model that a name, a path or None chooses for this profile."""
    chosen = (name or DEFAULT_MODELS[profile.reagent]) if has_data(profile) else "none"
    return MODEL_LABELS.get(chosen.lower(), Path(chosen).name)


def default_rival(profile: Profile, name: str | None) -> str | None:
    """The model to compare with: Deigan's, or no data if the prediction is already that."""
    label = model_label(profile, name)
    if label == MODEL_LABELS["none"]:
        return None
    return "none" if label == MODEL_LABELS["deigan"] else "deigan"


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
    rival = rival or default_rival(profile, model_name)
    rival_model = resolve_model(rival, profile.reagent) if rival else None
    model = resolve_model(options.get("model"), profile.reagent)
    genome = fold_genome(profile, criteria=criteria, **method, **options)

    notes, others = list(profile.notes), []
    if genome.max_distance and not options.get("max_distance"):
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
    if rival_model is not None:
        same = options | {"model": rival_model, "max_distance": genome.max_distance}
        pairing = fold(profile, **method, **same).pairing
        others.append(Other(model_label(profile, rival), pairing))

    label, probed = model_label(profile, model_name), has_data(profile)
    data = f"{profile.reagent.upper()} data, {label} model" if probed else "No probing data"
    knots = ", with pseudoknots" if method.get("pseudoknots") else ""
    return Analysis(
        profile,
        genome,
        criteria,
        model=label,
        method=METHOD_LABELS[method.get("method", "mfe")] + knots,
        description=f"{data}, {options.get('celsius', 37):g} °C",
        threshold=model.threshold if probed else None,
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
