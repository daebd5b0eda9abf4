"""The folder that `rnamarkov analyze` writes: the page, its pictures, data and record."""

import json
import platform
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, TextIO

from rnastructure_markov import __version__
from rnastructure_markov.core.progress import Progress, no_progress
from rnastructure_markov.formats.output_folder import OutputFolder
from rnastructure_markov.formats.shape import write_shape
from rnastructure_markov.pipelines.analysis import Analysis
from rnastructure_markov.pipelines.result_files import genome_writers, write_confidence
from rnastructure_markov.plots.arcs import plot_arcs, plot_comparison
from rnastructure_markov.plots.drawing import draw_structure
from rnastructure_markov.plots.figures import PICTURE_FORMATS, Picture, write_figure
from rnastructure_markov.plots.genome import plot_genome
from rnastructure_markov.plots.geometry.packing import GENOME
from rnastructure_markov.plots.profile import plot_profile
from rnastructure_markov.report.analysis_page import analysis_page

PAGE, RECORD = "report.html", "run.json"
RECORD_FORMAT = 1
PICTURES = {
    "structure": "The drawing of the structure",
    "profile": "The reactivities along the sequence",
    "arcs": "Pair probabilities over the structure",
    "tracks": "Median reactivity, entropy, regions and arcs",
    "against_reference": "The structure against the reference",
    "against_model": "The structure against another model's",
}
DATA_FILES = {
    ("structure.ct", "structure.dbn"): "The structure, as CT and in dot-bracket notation",
    ("confidence.tsv",): "A row a predicted pair: its confidence, and whether it is a crossing one",
    ("nucleotides.tsv",): "A row a nucleotide: reactivity, unpaired probability, entropy, medians",
    ("reactivities.shape",): "The reactivities as they were folded; -999 is no data",
    ("pairs.dp", "pairs.bp"): "Pair probabilities, for RNAstructure and for IGV",
    ("regions.tsv", "regions.bed", "regions.dbn"): "The regions, each with its structure",
    ("reactivity.wig", "median_reactivity.wig"): "Reactivity, for a genome browser",
    ("entropy.wig", "median_entropy.wig"): "Shannon entropy, for a genome browser",
}
# Every name that a run may write.
FILE_NAMES = (
    *(PAGE, RECORD),
    *(name for names in DATA_FILES for name in names),
    *(f"{stem}.{kind}" for stem in PICTURES for kind in PICTURE_FORMATS),
)
_LIBRARIES = ("numpy", "scipy", "matplotlib")
_SECONDS_TO_WRITE = 3600  # far more than the drawing of any report takes


def report_folder(path: Path, formats: Sequence[str]) -> OutputFolder:
    """Claim a folder for a report with pictures in these formats."""
    folder = OutputFolder(path, "analyze", unrecorded=lambda: _listed_files(path), sweep=True)
    unwanted = tuple(f".{kind}" for kind in PICTURE_FORMATS if kind not in formats)
    return folder.claim(name for name in FILE_NAMES if not name.endswith(unwanted))


def write_analysis(
    folder: OutputFolder,
    analysis: Analysis,
    formats: Sequence[str],
    inputs: Sequence[Mapping[str, str]],
    options: Mapping[str, object],
    progress: Progress = no_progress,
) -> None:
    """Write the report. A failure replaces no file, and success leaves none of an earlier run."""
    pictures, writers = _pictures(analysis), _writers(analysis)
    picture_files = {stem: [f"{stem}.{kind}" for kind in formats] for stem in pictures}
    files = [
        *((names, PICTURES[stem]) for stem, names in picture_files.items()),
        *((list(names), text) for names, text in DATA_FILES.items() if names[0] in writers),
        ([RECORD], "The record of this run"),
    ]
    record: dict[str, Any] = {
        "format": RECORD_FORMAT,
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "name": analysis.profile.name,
        "inputs": inputs,
        "options": options,
        "versions": {
            "rnamarkov": __version__,
            "Python": platform.python_version(),
            **{library: version(library) for library in _LIBRARIES},
        },
        "notes": analysis.notes,
        "warnings": [check.text for check in analysis.checks if check.warning],
        "files": [PAGE, *(name for names, _ in files for name in names)],
    }
    page = analysis_page(analysis, pictures, picture_files, files, record)
    writers = {
        PAGE: lambda handle: handle.writelines([page]),
        RECORD: lambda handle: handle.writelines([json.dumps(record, indent=2), "\n"]),
        **writers,
    }

    with folder:
        folder.write_each(writers)
        for done, (stem, picture) in enumerate(pictures.items(), 1):
            progress(done / (len(pictures) + 1))
            for kind in formats:
                with folder.write(f"{stem}.{kind}", binary=True) as image:
                    write_figure(picture, image, kind)


def _listed_files(folder: Path) -> list[str]:
    """The files of a report from the first release, whose run.json has names but no checksums.

    One whose date is far from that of run.json was changed or put there afterwards.
    """
    try:
        record = json.loads((folder / RECORD).read_bytes())
        if "rnamarkov" not in record["versions"]:
            return []
        written = (folder / RECORD).stat().st_mtime
        return [
            name
            for name in FILE_NAMES
            if name in record["files"]
            and (folder / name).exists()
            and abs((folder / name).stat().st_mtime - written) < _SECONDS_TO_WRITE
        ]
    except (OSError, ValueError, KeyError, TypeError):
        return []


def _writers(analysis: Analysis) -> dict[str, Callable[[TextIO], None]]:
    stems = {"ct": "structure.", "dbn": "structure.", "dp": "pairs.", "bp": "pairs."}
    writers = {
        stems.get(ending, "") + ending: write
        for ending, write in genome_writers(analysis.genome).items()
    }
    writers["reactivities.shape"] = lambda handle: write_shape(handle, analysis.genome.reactivities)
    writers["confidence.tsv"] = lambda handle: write_confidence(
        handle, analysis.profile, analysis.genome.prediction
    )
    names = (name for names in DATA_FILES for name in names)
    need_data = () if analysis.probed else ("reactivit", "median_reactivity", "regions")
    return {name: writers[name] for name in names if not name.startswith(need_data)}


def _pictures(analysis: Analysis) -> dict[str, Picture]:
    profile, genome = analysis.profile, analysis.genome
    pairing = genome.prediction.pairing
    # A profile with no values at all is drawn as unprobed, not as missing everywhere.
    rna = profile if analysis.probed else replace(profile, reactivities=None)
    pictures: dict[str, Picture] = {"structure": draw_structure(rna, pairing)}
    # A genome's single bars can't be seen on a page, and its tracks have the arcs.
    if len(profile) <= GENOME:
        if analysis.probed:
            pictures["profile"] = plot_profile(rna, threshold=analysis.threshold)
        pictures["arcs"] = plot_arcs(genome.ensemble, rna, structure=pairing)
    pictures["tracks"] = plot_genome(genome)
    for other in analysis.others:
        if other.pairing != pairing:
            labels = analysis.model.label, other.label
            pictures[other.stem] = plot_comparison(rna, pairing, other.pairing, labels=labels)
    return pictures
