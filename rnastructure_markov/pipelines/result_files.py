"""Results of folding a profile, as the files that commands, genomes and batches write."""

import io
from collections.abc import Iterable, Mapping
from typing import TextIO

import numpy as np

from rnastructure_markov.core.arrays import FloatArray, IndexArray
from rnastructure_markov.core.prediction import Prediction
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.folding.ensemble import Ensemble
from rnastructure_markov.formats.records import NamedStructure
from rnastructure_markov.formats.table.writing import write_tsv

PAIR_COLUMNS = ("name", "i", "j", "probability")
NUCLEOTIDE_COLUMNS = ("name", "position", "nucleotide", "reactivity", "unpaired", "entropy")


def named(profile: Profile, prediction: Prediction) -> NamedStructure:
    """Return a prediction as the writers take it."""
    return NamedStructure(
        profile.name,
        prediction.sequence,
        prediction.pairing,
        prediction.energy,
        start=profile.start,
    )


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
