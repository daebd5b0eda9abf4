"""Results of folding a profile, as the files that commands, genomes and batches write."""

import io
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import TextIO

import numpy as np

from rnastructure_markov.core.arrays import FloatArray, IndexArray
from rnastructure_markov.core.errors import TooLargeError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.core.structure import Prediction
from rnastructure_markov.folding.ensemble import Ensemble
from rnastructure_markov.formats.ct import write_ct
from rnastructure_markov.formats.dot_bracket import write_dot_bracket
from rnastructure_markov.formats.dp import write_dp
from rnastructure_markov.formats.output_folder import OutputFolder
from rnastructure_markov.formats.records import NamedStructure
from rnastructure_markov.formats.table.writing import write_tsv
from rnastructure_markov.formats.tracks import track_name, write_bed, write_bp, write_wig
from rnastructure_markov.interpret.crossing import crossing_pairs
from rnastructure_markov.pipelines.genome import Genome

PAIR_COLUMNS = ("name", "i", "j", "probability")
NUCLEOTIDE_COLUMNS = ("name", "position", "nucleotide", "reactivity", "unpaired", "entropy")
CONFIDENCE_COLUMNS = ("name", "i", "j", "confidence", "crossing")
LEAST_PROBABILITY = 0.001
GENOME_ENDINGS = (
    *("dbn", "ct", "dp", "bp", "nucleotides.tsv", "regions.bed", "regions.dbn", "regions.tsv"),
    *("reactivity.wig", "entropy.wig", "median_reactivity.wig", "median_entropy.wig"),
)
REGION_COLUMNS = (
    *("name", "region", "first", "last", "median_reactivity", "median_entropy"),
    *("sequence", "structure"),
)


def named(profile: Profile, prediction: Prediction) -> NamedStructure:
    """Return a prediction as the writers take it."""
    return NamedStructure(
        profile.name,
        prediction.sequence,
        prediction.pairing,
        prediction.energy,
        start=profile.start,
    )


def with_confidence(profile: Profile, prediction: Prediction) -> tuple[NamedStructure, str | None]:
    """Return `named` with each pair's confidence, and a note if there is no memory for that."""
    confidence, note = np.full(len(prediction.pairs), np.nan), None
    try:
        if prediction.assess and len(confidence):
            # Before Python 3.12, threads would take turns at the cached `prediction.confidence`.
            confidence = prediction.assess(prediction.pairing)
    except TooLargeError as error:
        note = f"the confidence is null, since for that {error}"
    return replace(named(profile, prediction), confidence=confidence), note


def tsv_line(cells: Iterable[object]) -> str:
    """Return one row of a table."""
    text = io.StringIO()
    write_tsv(text, None, [cells])
    return text.getvalue()


def likely_pairs(ensemble: Ensemble, least: float) -> tuple[IndexArray, IndexArray, FloatArray]:
    """Return i, j and the probability of each pair that has at least this probability."""
    i, j, probabilities = ensemble.pairs
    kept = probabilities >= least
    return i[kept], j[kept], probabilities[kept]


# These two tables run to millions of rows, so they escape the name once and format rows directly.
def write_pair_rows(handle: TextIO, profile: Profile, ensemble: Ensemble, least: float) -> None:
    """Write rows of `PAIR_COLUMNS`."""
    name = tsv_line([profile.name])[:-1]
    i, j, probabilities = likely_pairs(ensemble, least)
    columns = (i + profile.start, j + profile.start, probabilities)
    handle.writelines(
        f"{name}\t{first}\t{second}\t{probability:.6g}\n"
        for first, second, probability in zip(*(c.tolist() for c in columns), strict=True)
    )


def write_nucleotide_rows(
    handle: TextIO,
    profile: Profile,
    ensemble: Ensemble,
    more: Mapping[str, FloatArray] | None = None,
) -> None:
    """Write rows of `NUCLEOTIDE_COLUMNS`, and of any more tracks. Missing values are NA."""
    name = tsv_line([profile.name])[:-1]
    tracks = [profile.values_or_missing(), ensemble.unpaired, ensemble.entropy]
    tracks += (more or {}).values()
    layout = "\t%.6g" * len(tracks)
    rows = zip(ensemble.sequence, (np.column_stack(tracks) + 0.0).tolist(), strict=True)
    handle.writelines(
        f"{name}\t{position}\t{letter}{(layout % tuple(values)).replace('nan', 'NA')}\n"
        for position, (letter, values) in enumerate(rows, profile.start)
    )


def write_confidence(handle: TextIO, profile: Profile, prediction: Prediction) -> None:
    """Write a table of `CONFIDENCE_COLUMNS`, with a row for each predicted pair."""
    crossing, start = set(crossing_pairs(prediction.pairing)), profile.start
    rows = (
        (profile.name, i + start, j + start, f"{confidence:.6g}", int((i, j) in crossing))
        for (i, j), confidence in zip(prediction.pairs, prediction.confidence, strict=True)
    )
    write_tsv(handle, CONFIDENCE_COLUMNS, rows)


def genome_writers(genome: Genome) -> dict[str, Callable[[TextIO], None]]:
    """Return what writes each file, by the ending of its name."""
    profile, ensemble = genome.profile, genome.ensemble
    name, start = profile.name, profile.start
    structure = [named(profile, genome.prediction)]
    pairs = likely_pairs(ensemble, LEAST_PROBABILITY)
    medians = {
        "median_reactivity": genome.median_reactivity,
        "median_entropy": genome.median_entropy,
    }
    regions = {
        f"{track_name(name)}:{region.start + start}-{region.end + start - 1}": region
        for region in genome.regions
    }

    def write_nucleotides(handle: TextIO) -> None:
        handle.write(tsv_line([*NUCLEOTIDE_COLUMNS, *medians]))
        write_nucleotide_rows(handle, profile, ensemble, medians)

    def write_regions(handle: TextIO) -> None:
        rows = (
            (
                *(name, label, r.start + start, r.end + start - 1),
                *(r.median_reactivity, r.median_entropy, r.sequence, r.structure),
            )
            for label, r in regions.items()
        )
        write_tsv(handle, REGION_COLUMNS, rows)

    tracks = {"reactivity": genome.reactivities, "entropy": ensemble.entropy, **medians}
    return {
        "dbn": lambda handle: write_dot_bracket(handle, structure),
        "ct": lambda handle: write_ct(handle, structure),
        "dp": lambda handle: write_dp(handle, len(profile), *pairs),
        "bp": lambda handle: write_bp(handle, name, *pairs, start=start),
        "nucleotides.tsv": write_nucleotides,
        **{
            f"{title}.wig": partial(write_wig, name=name, values=values, title=title, start=start)
            for title, values in tracks.items()
        },
        "regions.bed": lambda handle: write_bed(
            handle, name, [(r.start, r.end, label) for label, r in regions.items()], start
        ),
        "regions.dbn": lambda handle: write_dot_bracket(
            handle, [NamedStructure(label, r.sequence, r.pairing) for label, r in regions.items()]
        ),
        "regions.tsv": write_regions,
    }


def write_genome_files(folder: OutputFolder, stem: str, genome: Genome) -> None:
    """Write STEM.dbn, STEM.regions.bed and the rest."""
    writers = genome_writers(genome)
    folder.write_each({f"{stem}.{ending}": writers[ending] for ending in GENOME_ENDINGS})
