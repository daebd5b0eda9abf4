"""How often the checks of reagent, signal, noise and missing marks are right on real profiles.

Their thresholds were set on weeks, independent and unreferenced; `more` is the test.

Usage: python benchmarks/quality.py [DATA_FOLDER]
"""

import csv
import gzip
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rnastructure_markov.core.profile import Profile
from rnastructure_markov.formats.registry import read_records
from rnastructure_markov.formats.shape import read_shape
from rnastructure_markov.quality.assessment import unprobed_unpaired
from rnastructure_markov.quality.marks import missing_marks
from rnastructure_markov.quality.reagent import Letters, informative, likely_reagent
from rnastructure_markov.quality.scale import doubt_about, ranked
from rnastructure_markov.quality.signal import signal_of

SHUFFLES = 20


class Probed(NamedTuple):
    sequence: str
    values: np.ndarray
    dms: bool
    auc: float = np.nan

    @property
    def reagent(self) -> str:
        return "dms" if self.dms else "shape"


def _probed(path: Path, dms: bool = False, auc: float = np.nan) -> Probed:
    sequence = next(read_records(path.with_suffix(".fa"))).sequence
    return Probed(sequence, read_shape(path, len(sequence)), dms, auc)


def weeks(data: Path) -> list[Probed]:
    return [_probed(path) for path in sorted((data / "weeks").glob("*.shape"))]


def indexed(folder: Path, ending: str = ".shape") -> Iterator[Probed]:
    """The profiles that a folder's INDEX.tsv lists, of those that have a file of this ending."""
    with (folder / "INDEX.tsv").open() as index:
        for row in csv.DictReader(index, delimiter="\t"):
            if (path := folder / row["set"] / (row["name"] + ending)).exists():
                yield _probed(path, row["reagent"] == "DMS", float(row["auc"]))


def unreferenced(data: Path) -> Iterator[Probed]:
    csv.field_size_limit(1 << 30)
    for path in sorted(data.glob("unreferenced/*/profiles.tsv.gz")):
        with gzip.open(path, "rt") as table:
            for row in csv.DictReader(table, delimiter="\t"):
                values = np.array(row["values"].split(","), float)
                values[values < -500] = np.nan
                yield Probed(row["sequence"], values, row["reagent"] == "DMS")


def show(label: str, verdicts: Iterable[object]) -> None:
    counts = Counter(map(str, verdicts))
    shares = (
        f"{key} {count} ({count / counts.total():.1%})" for key, count in sorted(counts.items())
    )
    print(f"{label}, {counts.total()}:", *shares, sep="\t")


def show_reagents(label: str, profiles: Iterable[Probed]) -> None:
    show(f"reagent, {label}", (likely_reagent(p.sequence, p.values) for p in profiles))


def show_signals(label: str, profiles: Iterable[Probed]) -> None:
    """Of the profiles that are long and good enough to show a signal, and of shuffled copies."""
    random, verdicts = np.random.default_rng(0), defaultdict(list)
    for each in profiles:
        if len(each.sequence) < 110 or each.auc < 0.7:
            continue
        unpaired, known = unprobed_unpaired(each.sequence), ~np.isnan(each.values)
        values = each.values.copy()
        for copy in ["as measured"] + ["shuffled"] * SHUFFLES:
            profile = Profile("", each.sequence, values, reagent=each.reagent)
            verdicts[copy].append(signal_of(profile, unpaired))
            verdicts[f"{copy}, no folding"].append(signal_of(profile))
            values[known] = random.permutation(values[known])
    for copy, found in verdicts.items():
        show(f"signal, {label}, {copy}", found)


def main() -> None:
    data = Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data")
    referenced = weeks(data) + list(indexed(data / "independent"))
    fitted, more = referenced + list(unreferenced(data)), list(indexed(data / "more"))
    show_reagents("set on, SHAPE", (p for p in fitted if not p.dms))
    four_base = (p for p in fitted if p.dms and not Letters.of(p.sequence, p.values).only)
    show_reagents("set on, four-base DMS", four_base)
    show_reagents("more, SHAPE", (p for p in more if not p.dms))
    show_reagents("more, DMS on A and C", (p for p in more if p.dms))
    show_reagents("more, four-base DMS", indexed(data / "more", ".dms4"))
    for label, profiles in (("set on", fitted), ("more", more)):
        usable = (ranked(informative(p.sequence, p.values, p.reagent)) for p in profiles)
        show(f"noise or logarithms, {label}", (bool(doubt_about(each)) for each in usable))
        show(f"missing marks, {label}", (bool(missing_marks(p.values)) for p in profiles))
    show_signals("set on", referenced)
    show_signals("more", more)


if __name__ == "__main__":
    main()
