"""A whole genome in one exact computation: structure, ensemble and well-determined regions."""

from dataclasses import dataclass
from typing import Unpack

import numpy.typing as npt

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.profile import Profile, as_profile
from rnastructure_markov.core.structure import Prediction
from rnastructure_markov.folding.ensemble import Ensemble
from rnastructure_markov.folding.options import EnergyOptions, with_shared_help
from rnastructure_markov.interpret.regions import Region, RegionCriteria, RegionScan, scan_regions
from rnastructure_markov.pipelines.folds import fold_with_ensemble

GENOME_MAX_DISTANCE = 600
LONGEST_WITHOUT_LIMIT = 3000  # bacterial ribosomal RNAs fold whole


@dataclass(frozen=True, eq=False)
class Genome:
    """All about one long RNA. Tracks have a value a nucleotide, NaN where data is missing."""

    prediction: Prediction
    ensemble: Ensemble
    profile: Profile
    max_distance: int | None
    scan: RegionScan

    @property
    def reactivities(self) -> FloatArray:
        return self.profile.values_or_missing()

    @property
    def regions(self) -> list[Region]:
        """Regions of low reactivity and low entropy, each with its structure."""
        return self.scan.regions

    @property
    def median_reactivity(self) -> FloatArray:
        return self.scan.median_reactivity

    @property
    def median_entropy(self) -> FloatArray:
        return self.scan.median_entropy


def default_max_distance(length: int) -> int | None:
    """Return the pair distance to which an RNA of this length is limited, unless one is given."""
    return GENOME_MAX_DISTANCE if length > LONGEST_WITHOUT_LIMIT else None


@with_shared_help
def fold_genome(
    sequence: str | Profile,
    reactivities: npt.ArrayLike | None = None,
    *,
    method: str | None = None,
    gamma: float | None = None,
    pseudoknots: bool | None = None,
    criteria: RegionCriteria | None = None,
    **options: Unpack[EnergyOptions],
) -> Genome:
    """Fold an RNA of any length, and find its regions of low reactivity and low entropy.

    Without a `max_distance`, an RNA of over 3,000 nt gets 600.

    Args:
        criteria: A `RegionCriteria`, to change what counts as a region.
        method, gamma, pseudoknots: As for `fold`.

    Returns:
        The `prediction`, the `ensemble`, the `max_distance` that was used, the tracks
        `median_reactivity` and `median_entropy`, and the `regions`, each with `start`, `end`,
        `sequence` and `structure`. The ensemble agrees with the prediction; see `Ensemble.beside`.

    Raises:
        InputError: The RNA or an option can't be used, or a profile comes with reactivities or
            another reagent.
        ConstraintError: No structure satisfies the constraints.
        TooLargeError: The job won't fit in memory.

    Example:
        >>> import rnastructure_markov as rm
        >>> rna = rm.Profile("hairpin", "GGGAAAUCCC", [0, 0, 0, 1, 1, 1, 1, 0, 0, 0])
        >>> rm.fold_genome(rna).prediction.structure
        '(((....)))'
    """
    profile = as_profile(sequence, reactivities)
    if options.get("max_distance") is None:
        options["max_distance"] = default_max_distance(len(sequence))
    prediction, ensemble = fold_with_ensemble(
        sequence, reactivities, method=method, gamma=gamma, pseudoknots=pseudoknots, **options
    )
    values, criteria = profile.values_or_missing(), criteria or RegionCriteria()
    scan = scan_regions(profile.sequence, prediction.pairing, values, ensemble.entropy, criteria)
    return Genome(prediction, ensemble, profile, options["max_distance"], scan)
