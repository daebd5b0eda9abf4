"""`rnamarkov partition`."""

import json
from contextlib import ExitStack
from itertools import chain, islice
from typing import Annotated, Literal, TextIO, get_args

import typer

from rnastructure_markov.cli.energy_options import Folding
from rnastructure_markov.cli.input_options import Inputs
from rnastructure_markov.cli.messages import note
from rnastructure_markov.cli.output_options import LeastProbabilityOption, ending
from rnastructure_markov.cli.running import one_by_one
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.folding.ensemble import Ensemble, partition
from rnastructure_markov.folding.options import check_number
from rnastructure_markov.formats.dp import write_dp
from rnastructure_markov.formats.output import atomic_write
from rnastructure_markov.formats.source import without_compression
from rnastructure_markov.formats.tracks import write_bp, write_wig
from rnastructure_markov.pipelines import result_files
from rnastructure_markov.pipelines.result_files import likely_pairs, tsv_line

Format = Literal["pairs", "tsv", "dp", "bp", "wig", "json"]
HEADERS = {"pairs": result_files.PAIR_COLUMNS, "tsv": result_files.NUCLEOTIDE_COLUMNS}


def _format_of(path: str) -> str:
    kind = (
        ""
        if without_compression(path.lower()).endswith("pairs.tsv")
        else ending(path, get_args(Format))
    )
    return kind if kind in get_args(Format) else "pairs"


def _write(
    handle: TextIO, format: str, profile: Profile, ensemble: Ensemble, least: float, track: str
) -> None:
    match format:
        case "pairs":
            result_files.write_pair_rows(handle, profile, ensemble, least)
        case "tsv":
            result_files.write_nucleotide_rows(handle, profile, ensemble)
        case "dp":
            write_dp(handle, len(profile), *likely_pairs(ensemble, least))
        case "bp":
            write_bp(handle, profile.name, *likely_pairs(ensemble, least), start=profile.start)
        case "wig":
            values = ensemble.entropy if track == "entropy" else ensemble.unpaired
            write_wig(handle, profile.name, values, start=profile.start)
        case "json":
            i, j, probabilities = likely_pairs(ensemble, least)
            columns = (i + profile.start, j + profile.start, probabilities)
            fields = {
                "name": profile.name,
                "sequence": ensemble.sequence,
                "energy": ensemble.energy,
                "pairs": list(zip(*(column.tolist() for column in columns), strict=True)),
                "unpaired": ensemble.unpaired.tolist(),
                "entropy": ensemble.entropy.tolist(),
            }
            handle.write(json.dumps(fields) + "\n")


def command(
    inputs: Inputs,
    folding: Folding,
    output: Annotated[
        list[str] | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Repeat it to get several formats from one run. [default: standard output]",
        ),
    ] = None,
    format: Annotated[
        Format | None,
        typer.Option(
            case_sensitive=False,
            help="pairs has a row a pair, tsv a row a nucleotide. "
            "[default: by the output's extension, or pairs]",
        ),
    ] = None,
    track: Annotated[
        Literal["entropy", "unpaired"],
        typer.Option(case_sensitive=False, help="What a wig file shows."),
    ] = "entropy",
    min_probability: LeastProbabilityOption = 1e-5,
) -> None:
    """Compute pair probabilities and entropy."""
    check_number("--min-probability", min_probability)
    formats = {path: format or _format_of(path) for path in output or ["-"]}
    options, profiles = folding.options(), inputs.profiles()
    head = list(islice(profiles, 2))
    if len(head) > 1 and {"dp", "bp"}.intersection(formats.values()):
        raise InputError("a dp or bp file holds one RNA; choose one with --record", inputs.input)

    with ExitStack() as stack:
        handles = {path: stack.enter_context(atomic_write(path)) for path in formats}
        results = one_by_one(partition, chain(head, profiles), options)
        for number, (profile, ensemble) in enumerate(results):
            note(f"{profile.name}: ensemble free energy {ensemble.energy:.2f} kcal/mol")
            for path, handle in handles.items():
                if number == 0 and formats[path] in HEADERS:
                    handle.write(tsv_line(HEADERS[formats[path]]))
                _write(handle, formats[path], profile, ensemble, min_probability, track)
