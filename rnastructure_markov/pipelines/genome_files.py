"""A folded genome as files for a browser, a spreadsheet and other folding programs."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TextIO

from rnastructure_markov.core.profile import Profile
from rnastructure_markov.formats.ct import write_ct
from rnastructure_markov.formats.dot_bracket import write_dot_bracket
from rnastructure_markov.formats.dp import write_dp
from rnastructure_markov.formats.output import atomic_write
from rnastructure_markov.formats.records import NamedStructure
from rnastructure_markov.formats.table.writing import write_tsv
from rnastructure_markov.formats.tracks import track_name, write_bed, write_bp, write_wig
from rnastructure_markov.pipelines.genome import Genome
from rnastructure_markov.pipelines.result_files import (
    NUCLEOTIDE_COLUMNS,
    likely_pairs,
    named,
    tsv_line,
    write_nucleotide_rows,
)

LEAST_PROBABILITY = 0.001
REGION_COLUMNS = (
    *("name", "region", "first", "last", "median_reactivity", "median_entropy"),
    *("sequence", "structure"),
)


def genome_writers(profile: Profile, genome: Genome) -> dict[str, Callable[[TextIO], None]]:
    """Return what writes each file, by the ending of its name."""
    name, start, ensemble = profile.name, profile.start, genome.ensemble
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


def write_genome_files(folder: Path, stem: str, profile: Profile, genome: Genome) -> None:
    """Write STEM.dbn, STEM.regions.bed and the rest. A failure replaces none of them."""
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        for ending, write in genome_writers(profile, genome).items():
            handle = stack.enter_context(atomic_write(folder / f"{stem}.{ending}"))
            write(handle)
            handle.flush()
