"""`rnamarkov analyze`: from a lab's file to a report."""

import dataclasses
from collections.abc import Iterator
from enum import Enum, StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rnastructure_markov.cli.energy_options import Choice, Folding
from rnastructure_markov.cli.input_options import Inputs
from rnastructure_markov.cli.messages import note
from rnastructure_markov.cli.model_scale import rival_needs_scale
from rnastructure_markov.cli.output_options import FolderOption
from rnastructure_markov.cli.progress import progress_bar
from rnastructure_markov.cli.region_options import Regions
from rnastructure_markov.cli.running import one_by_one
from rnastructure_markov.core.errors import InputError, warn
from rnastructure_markov.folding.options import EnergyOptions, Settings
from rnastructure_markov.formats.source import Source, legible
from rnastructure_markov.inputs import catalogue
from rnastructure_markov.inputs.fingerprints import content_of
from rnastructure_markov.inputs.loading import load_profile
from rnastructure_markov.inputs.structures import read_reference
from rnastructure_markov.probing.models import NAMED_MODELS

if TYPE_CHECKING:
    from rnastructure_markov.pipelines.analysis import Analysis

# The page grows by about 250 bytes a nucleotide.
LONGEST = 200_000


class PictureFormat(StrEnum):
    SVG = "svg"
    PDF = "pdf"
    PNG = "png"


ReferenceOption = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="A known structure: CT, dot-bracket or BPSEQ."),
]
AgainstOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME|FILE",
        help="The model to compare with. [default: markov; deigan for DMS or --model markov]",
    ),
]


def command(
    inputs: Inputs,
    output: FolderOption,
    regions: Regions,
    choice: Choice,
    folding: Folding,
    reference: ReferenceOption = None,
    against: AgainstOption = None,
    pictures: Annotated[
        list[PictureFormat] | None,
        typer.Option(
            case_sensitive=False, help="A format for pictures; may be repeated. [default: svg, pdf]"
        ),
    ] = None,
) -> None:
    """Check, fold and draw one RNA or genome, and write DIR/report.html.

    The page works offline, and the pictures and data behind it lie beside it. Over 3,000 nt,
    --max-distance defaults to 600.

    \b
    Examples:
      rnamarkov analyze rna.fa --shape rna.shape -o report
      rnamarkov analyze rna_profile.txt --reference known.ct -o report
      rnamarkov analyze genome.map --region 1-2000 --pictures png -o report
    """
    reading, model = inputs.reading, folding.energy.probing.model
    criteria, method, options = regions.criteria(), choice.options(), folding.options()
    data = [("input", inputs.input), ("reactivities", reading.shape), ("reference", reference)]
    data += [("replicate", path) for path in reading.replicate or ()]
    models = [name for name in (model, against) if name and name.lower() not in NAMED_MODELS]
    settings = [("constraints", folding.constraints), *(("model", path) for path in models)]
    paths = [path for _, path in data + settings if path]
    if paths.count("-") > 1:
        raise InputError("only one file can come from standard input")

    # A pipe can be read once only, so the loader and the checksum share one copy.
    opened = {path: catalogue.opened(path) for _, path in data if path}
    profile = load_profile(
        opened.get(inputs.input, inputs.input),
        opened[reading.shape] if reading.shape else None,
        **reading.options()
        | {"replicates": [opened[path] for path in reading.replicate or ()], "longest": LONGEST}
        | {"compared": rival_needs_scale(against)},
    )

    from rnastructure_markov.pipelines.analysis import analyse
    from rnastructure_markov.report.analysis_files import PAGE, report_folder, write_analysis

    formats = list(dict.fromkeys(pictures or (PictureFormat.SVG, PictureFormat.PDF)))
    folder = report_folder(output, formats)
    known = read_reference(profile, opened[reference]) if reference else None
    work = partial(
        analyse,
        method=method,
        criteria=criteria,
        model_name=model,
        rival=against,
        reference=known,
    )
    [(_, analysis)] = one_by_one(work, [profile], options, method)
    for message in analysis.notes[len(profile.notes) :]:
        note(f"{profile.name}: {message}")
    for check in analysis.checks:
        if check.warning:
            warn(f"{profile.name}: {check.text}")

    opened |= {path: Source(path) for _, path in settings if path and Path(path).is_file()}
    used = [_input_record(role, path, opened.get(path)) for role, path in data + settings if path]
    chosen = dict(_flattened(reading, folding, choice, regions))
    chosen |= _settled(analysis, options)
    with progress_bar("drawing") as report:
        write_analysis(folder, analysis, formats, used, chosen, report)
    note(f"wrote {output / PAGE}")


def _input_record(role: str, path: str, source: Source | Path | None) -> dict[str, str]:
    # Reports get published, so they name files without their folders.
    name = "standard input" if path == "-" else legible(Path(path).absolute().name)
    checksum = content_of(source).checksum if source else "unknown: read from a pipe"
    return {"role": role, "file": name, "sha256": checksum}


def _flattened(*groups: Any) -> Iterator[tuple[str, object]]:
    """Each option's name and value. Files are recorded as inputs instead."""
    for group in groups:
        for name, value in vars(group).items():
            if dataclasses.is_dataclass(value):
                yield from _flattened(value)
            elif name not in ("shape", "replicate", "constraints", "threads", "any_scale"):
                yield name.replace("_", "-"), value.value if isinstance(value, Enum) else value


def _settled(analysis: "Analysis", options: EnergyOptions) -> dict[str, object]:
    """The values behind options that were left to their defaults."""
    return {
        "reagent": analysis.profile.reagent,
        "model": analysis.model.name,
        **analysis.model.model.report_settings(),
        "method": analysis.choice.method,
        "gamma": analysis.choice.gamma if analysis.choice.method == "mea" else None,
        "pseudoknots": bool(analysis.choice.pseudoknots),
        "max-distance": analysis.genome.max_distance,
        "slope": options.get("slope", Settings().slope),
        "intercept": options.get("intercept", Settings().intercept),
    }
