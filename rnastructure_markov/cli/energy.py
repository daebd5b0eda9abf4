"""`rnamarkov energy`."""

import json
from collections.abc import Iterator
from typing import Annotated, Any, Literal, get_args

import typer

from rnastructure_markov.cli.energy_options import Energy, PseudoknotsOption
from rnastructure_markov.cli.input_options import Inputs
from rnastructure_markov.cli.output_options import OutputOption, ending
from rnastructure_markov.core.errors import naming
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.folding.evaluation import LoopEnergy, energy_by_loop
from rnastructure_markov.formats.output import atomic_write
from rnastructure_markov.formats.table.writing import write_tsv
from rnastructure_markov.inputs.structures import with_structures
from rnastructure_markov.pipelines.folds import warn_of_idle_options

USUAL_PARTS = ("thermodynamic", "deigan", "markov")


Format = Literal["text", "tsv", "json"]


def _breakdown(profile: Profile, structure: str, loops: list[LoopEnergy]) -> dict[str, Any]:
    parts = dict.fromkeys([*USUAL_PARTS, *(part for loop in loops for part in loop.parts)])
    return {
        "name": profile.name,
        "sequence": profile.sequence,
        "structure": structure,
        "energy": _rounded(sum(loop.total for loop in loops)),
        "parts": {p: _rounded(sum(loop.parts.get(p, 0.0) for loop in loops)) for p in parts},
        "loops": [
            {
                "kind": loop.kind,
                "closing_pair": loop.closing_pair
                and [k + profile.start for k in loop.closing_pair],
                "parts": {part: _rounded(loop.parts.get(part, 0.0)) for part in parts},
                "energy": _rounded(loop.total),
            }
            for loop in loops
        ],
    }


def _rounded(energy: float) -> float:
    return round(energy, 6) + 0.0


def _rows(found: dict[str, Any]) -> Iterator[tuple[str, int | None, int | None, dict[str, float]]]:
    for loop in found["loops"]:
        i, j = loop["closing_pair"] or (None, None)
        yield loop["kind"], i, j, loop["parts"] | {"total": loop["energy"]}
    yield "total", None, None, found["parts"] | {"total": found["energy"]}


def _as_text(found: dict[str, Any]) -> Iterator[str]:
    yield f">{found['name']}\n{found['sequence']}\n{found['structure']}\n"
    headings = "".join(f"{part:>15}" for part in [*found["parts"], "total"])
    yield f"{'loop':<11}{'closed by':<14}{headings}\n"
    for kind, i, j, energies in _rows(found):
        pair = "" if i is None else f"{i}-{j}"
        yield f"{kind:<11}{pair:<14}{''.join(f'{e:15.2f}' for e in energies.values())}\n"


def _as_table(found: dict[str, Any], number: int) -> Iterator[tuple[object, ...]]:
    for kind, i, j, energies in _rows(found):
        usual = [energies[part] for part in USUAL_PARTS]
        other = _rounded(sum(e for p, e in energies.items() if p not in (*USUAL_PARTS, "total")))
        yield found["name"], number, kind, i, j, *usual, other, energies["total"]


def command(
    inputs: Inputs,
    energy: Energy,
    structure: Annotated[
        str | None,
        typer.Option(
            metavar="FILE|DOT-BRACKET", help="The structures, if INPUT has only sequences."
        ),
    ] = None,
    pseudoknots: PseudoknotsOption = None,
    output: OutputOption = None,
    format: Annotated[
        Format | None,
        typer.Option(case_sensitive=False, help="[default: by the output's extension, or text]"),
    ] = None,
) -> None:
    """Break the energy of given structures down by loop.

    Each loop has a thermodynamic part, and one for each of the model's terms. INPUT is a CT,
    dot-bracket or BPSEQ file, or sequences with --structure.
    """
    chosen, options = format or ending(output, get_args(Format)), energy.options()
    reading = inputs.reading
    given = with_structures(inputs.input, structure, reading.shape, **reading.options())
    columns = ("name", "structure", "loop", "i", "j", *USUAL_PARTS, "other", "total")
    with atomic_write(output) as handle:
        for number, (profile, pairing) in enumerate(given, 1):
            warn_of_idle_options(profile, options)
            with naming(profile.name):
                loops = energy_by_loop(profile, pairing, pseudoknots=pseudoknots, **options)
            found = _breakdown(profile, pairing.dot_bracket, loops)
            if chosen == "json":
                handle.write(json.dumps(found) + "\n")
            elif chosen == "tsv":
                write_tsv(handle, columns if number == 1 else None, _as_table(found, number))
            else:
                handle.writelines(_as_text(found))
