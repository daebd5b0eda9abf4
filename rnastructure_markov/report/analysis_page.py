"""The page of `rnamarkov analyze`, and the data that its scripts draw from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.loops import helices
from rnastructure_markov.core.structure import Prediction
from rnastructure_markov.interpret.crossing import crossing_pairs
from rnastructure_markov.interpret.scoring import score
from rnastructure_markov.pipelines.analysis import Analysis
from rnastructure_markov.plots import style
from rnastructure_markov.plots.drawing import Drawing, draw_structure
from rnastructure_markov.plots.figures import Picture
from rnastructure_markov.plots.geometry.packing import GENOME
from rnastructure_markov.plots.style import PROBABILITY, REACTIVITY
from rnastructure_markov.plots.tracks import bar_limits
from rnastructure_markov.probing.states import discretise
from rnastructure_markov.report.page import render_page

# A genome is drawn in parts of about this many nucleotides.
PART = 800
# The tracks show single nucleotides in views of up to this many.
DETAIL = 1200


@dataclass(frozen=True)
class Part:
    """A stretch that no pair or region leaves."""

    start: int
    end: int
    drawing: Drawing


def analysis_page(
    analysis: Analysis,
    pictures: Mapping[str, Picture],
    picture_files: Mapping[str, Sequence[str]],
    files: Sequence[tuple[Sequence[str], str]],
    record: Mapping[str, Any],
) -> str:
    """Return the page. `files` are groups of names, each with what it holds."""
    genome = analysis.genome
    parts = _parts(analysis, pictures["structure"])
    crossing = crossing_pairs(genome.prediction.pairing)
    return render_page(
        "analysis.html",
        analysis=analysis,
        profile=analysis.profile,
        genome=genome,
        probed=analysis.probed,
        tiles=_tiles(analysis, len(crossing)),
        parts=parts,
        keys=_keys(analysis, bool(crossing)),
        crossing=crossing,
        comparisons=[
            (other, score(genome.prediction, other.pairing), pictures.get(other.stem))
            for other in analysis.others
        ],
        pictures=picture_files,
        files=files,
        record=record,
        data=_data(analysis, parts) | _pairing(genome.prediction, crossing),
    )


def _tiles(analysis: Analysis, crossing: int) -> list[tuple[str, str, str]]:
    genome, prediction = analysis.genome, analysis.genome.prediction
    sure = np.count_nonzero(prediction.confidence >= PROBABILITY.breaks[-1])
    distance = genome.max_distance
    limit = (f"{distance:,}", "nt") if distance else ("None", "no limit")
    coverage = (~np.isnan(genome.reactivities)).mean()
    unit = "kcal/mol"
    # An adjusted ensemble keeps the energy of a tempered or nested one, which isn't the one shown.
    if not genome.ensemble.adjusted:
        unit += f"; ensemble {_energy(genome.ensemble.energy)}"
    return [
        ("Length", f"{len(analysis.profile):,}", "nt"),
        ("With data", f"{np.floor(coverage * 100):.0f}%", "of nucleotides"),
        (
            "Pairs",
            f"{len(prediction.pairs):,}",
            f"{crossing:,} crossing" if crossing else "none crossing",
        ),
        ("Confident pairs", f"{sure:,}", "at 80% or more"),
        ("Energy", _energy(prediction.energy), unit),
        ("Maximum distance", *limit),
    ]


def _energy(value: float) -> str:
    return f"{value:,.1f}".replace("-", "−")


def _keys(analysis: Analysis, crossing: bool) -> dict[str, list[tuple[str, str]]]:
    keys = {}
    if analysis.probed:
        labels = [label.removeprefix("Reactivity ") for label in REACTIVITY.labels]
        keys["Reactivity"] = [*zip(labels, REACTIVITY.colours, strict=True)]
        keys["Reactivity"].append(("no data", style.NO_DATA))
    if (threshold := analysis.threshold) is not None:
        labels = [f"Low (< {threshold:g})", "High"]
        keys["State"] = [*zip(labels, style.STATE_COLOURS, strict=True)]
    keys["Pair probability"] = [*zip(PROBABILITY.labels, PROBABILITY.colours, strict=True)][1:]
    if crossing:
        keys["Structure"] = [("nested", style.MUTED), ("crossing", style.PURPLE)]
    return keys


def _parts(analysis: Analysis, whole: Picture) -> list[Part]:
    profile, pairing = analysis.profile, analysis.genome.prediction.pairing
    length = len(profile)
    if length <= GENOME and isinstance(whole, Drawing):
        return [Part(0, length, whole)]
    reach = np.maximum(pairing.partners, np.arange(length))
    for region in analysis.genome.regions:
        reach[region.start] = max(reach[region.start], region.end - 1)
    cuts = [0]
    for cut in (np.flatnonzero(np.maximum.accumulate(reach) == np.arange(length)) + 1).tolist():
        if cut == length or (cut - cuts[-1] >= 0.75 * PART and length - cut >= PART / 4):
            cuts.append(cut)

    def draw(start: int, end: int) -> Drawing:
        inside = pairing.within(start, end)
        values = analysis.genome.reactivities[start:end] if analysis.probed else None
        sequence, first = profile.sequence[start:end], profile.start + start
        return draw_structure(sequence, inside, values, first_position=first, quick=True)

    return [Part(start, end, draw(start, end)) for start, end in pairwise(cuts)]


def _rounded(values: FloatArray, digits: int = 3) -> list[float | None]:
    return [None if value != value else value for value in np.round(values, digits).tolist()]


def _pairing(prediction: Prediction, crossing: Sequence[tuple[int, int]]) -> dict[str, Any]:
    """The predicted pairs. `confidence` and `crossing` go by a pair's 5' nucleotide."""
    pairing = prediction.pairing
    confidence = np.full(len(pairing), np.nan)
    confidence[pairing.starts] = prediction.confidence
    rows = []
    for start, size in zip(*(column.tolist() for column in helices(pairing)), strict=True):
        mean = float(confidence[start : start + size].mean())
        rows.append((start, size, round(mean, 3), int(PROBABILITY.classes(mean))))
    return {
        "partners": pairing.partners.tolist(),
        "confidence": _rounded(confidence),
        "crossing": [i for i, _ in crossing],
        "helices": rows,
    }


def _data(analysis: Analysis, parts: Sequence[Part]) -> dict[str, Any]:
    profile, genome = analysis.profile, analysis.genome
    i, j, probabilities = genome.ensemble.pairs
    levels = PROBABILITY.classes(probabilities)
    columns = (i, j, probabilities.astype(float).round(3), levels)
    data: dict[str, Any] = {
        "first": profile.start,
        "sequence": profile.sequence.upper(),
        "adjusted": genome.ensemble.adjusted,
        "pairs": list(zip(*(column[levels > 0].tolist() for column in columns), strict=True)),
        "unpaired": _rounded(genome.ensemble.unpaired),
        "entropy": _rounded(genome.ensemble.entropy),
        "medianEntropy": _rounded(genome.median_entropy),
        "regions": [(region.start, region.end) for region in genome.regions],
        "detail": DETAIL,
        "parts": [
            {
                "start": part.start,
                "step": part.drawing.step,
                "x": _rounded(part.drawing.places.real, 1),
                "y": _rounded(part.drawing.places.imag, 1),
            }
            for part in parts
        ],
        "colours": {
            "reactivity": [*REACTIVITY.colours, style.SHARED],
            "probability": PROBABILITY.colours,
            "states": style.STATE_COLOURS,
            "median": style.MEDIAN_COLOURS,
            "entropy": style.BROWN,
            "region": style.REGION,
            "noData": style.NO_DATA,
            "crossing": style.PURPLE,
            "accent": style.BLUE,
            "ink": style.INK,
            "muted": style.MUTED,
            "faint": style.FAINT,
        },
    }
    if analysis.probed:
        values = genome.reactivities
        data |= {
            "reactivities": _rounded(values),
            "classes": (REACTIVITY.classes(values) % (len(REACTIVITY.colours) + 1)).tolist(),
            "limits": bar_limits(values),
            "medianReactivity": _rounded(genome.median_reactivity),
            "maxReactivity": min(genome.scan.max_reactivity, np.nanmax(values)),
        }
    if profile.standard_errors is not None:
        data["errors"] = _rounded(profile.standard_errors)
    if analysis.threshold is not None:
        data["states"] = discretise(genome.reactivities, analysis.threshold).tolist()
    return data
