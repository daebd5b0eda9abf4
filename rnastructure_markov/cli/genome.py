"""`rnamarkov genome`."""

from functools import partial

from rnastructure_markov.cli.energy_options import Choice, Folding
from rnastructure_markov.cli.input_options import Inputs
from rnastructure_markov.cli.messages import note
from rnastructure_markov.cli.output_options import FolderOption
from rnastructure_markov.cli.region_options import Regions
from rnastructure_markov.cli.running import one_by_one
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.formats.output import safe_file_names
from rnastructure_markov.formats.output_folder import OutputFolder
from rnastructure_markov.pipelines.genome import Genome, fold_genome
from rnastructure_markov.pipelines.result_files import GENOME_ENDINGS, write_genome_files


def _summary(profile: Profile, genome: Genome) -> str:
    limit = f"pairs within {genome.max_distance} nt" if genome.max_distance else "any pair distance"
    regions = (
        f"{len(genome.regions)} regions of median reactivity ≤ {genome.scan.max_reactivity:.3g} "
        f"and entropy ≤ {genome.scan.max_entropy:.3g}"
        if profile.reactivities is not None
        else "no regions, since there are no reactivities"
    )
    return f"{profile.name}: {len(profile):,} nt, {limit}; {regions}"


def command(
    inputs: Inputs, output: FolderOption, regions: Regions, choice: Choice, folding: Folding
) -> None:
    """Fold a genome and find its well-determined regions.

    Writes the structure, pair probabilities, entropy, rolling medians and regions of each record.
    Over 3,000 nt, --max-distance defaults to 600.
    """
    criteria, method, options = regions.criteria(), choice.options(), folding.options()
    profiles = list(inputs.profiles())  # a fault in the last segment shows before the first folds
    work = partial(fold_genome, criteria=criteria, **method)
    stems = safe_file_names(profile.name.partition(" ")[0] for profile in profiles)
    names = (f"{stem}.{ending}" for stem in stems for ending in GENOME_ENDINGS)
    with OutputFolder(output, "genome").claim(names) as folder:
        results = one_by_one(work, profiles, options, method)
        for stem, (profile, genome) in zip(stems, results, strict=True):
            write_genome_files(folder, stem, genome)
            note(_summary(profile, genome))
