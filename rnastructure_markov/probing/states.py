"""Reactivities as Low and High states (Eq. 8), and the tables that score windows of them.

A table holds ln(P_loop(w) / P_stem(w)) for each window w of states (Eq. 1, 10).
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError

LOW, HIGH, MISSING = 0, 1, 2
StateArray: TypeAlias = npt.NDArray[np.intp]

# The paper clips reactivities to [0, CLIP].
CLIP = 3.0

# "pu": paired against unpaired. "in": inside a helix against unpaired or at a helix end.
SCHEMES = ("in", "pu")
# The width of each kind's window. A table has an axis (Low, High) for each position in it.
WINDOW = {"iid": 1, "first-order": 2, "dropend": 2, "3-mer": 3}
# The thresholds of the authors' tables.
STANDARD_THRESHOLDS = tuple(hundredths / 100 for hundredths in range(10, 60))

_SCHEME_NAMES = {"pu": "paired_unpaired", "in": "ipaired_nipaired"}
_SUFFIXES = {"iid": "_iid", "first-order": "", "dropend": "_dropend", "3-mer": "_3mer"}
_NAMES = {(s, kind): _SCHEME_NAMES[s] + _SUFFIXES[kind] for s in SCHEMES for kind in WINDOW}
_ROUNDING = 1e-9
_INTERPOLATED_GAP = 0.01


def check_threshold(threshold: float) -> None:
    if not 0 < threshold <= CLIP:
        raise InputError(f"the threshold t must be above 0 and at most {CLIP:g}, not {threshold:g}")


def discretise(reactivities: FloatArray, threshold: float) -> StateArray:
    """Return LOW below the threshold, HIGH from it up, and MISSING for NaN."""
    check_threshold(threshold)
    # Clipping moves no value across a valid threshold, and NaN sorts after infinity.
    return np.array([threshold, np.inf]).searchsorted(reactivities, side="right")


@dataclass(frozen=True, eq=False)
class MarkovTables:
    """`scores[scheme, kind][n]` is the table at `thresholds[n]`. Thresholds ascend."""

    thresholds: tuple[float, ...]
    scores: Mapping[tuple[str, str], FloatArray]

    def __post_init__(self) -> None:
        if not self.thresholds or not (np.diff(self.thresholds, prepend=0) > 0).all():
            raise InputError("the tables' thresholds must be positive and ascend")
        for (scheme, kind), tables in self.scores.items():
            shape = (len(self.thresholds), *[2] * WINDOW[kind])
            if tables.shape != shape or not np.isfinite(tables).all():
                raise InputError(
                    f"{_NAMES[scheme, kind]} must hold {'×'.join(map(str, shape))} finite numbers"
                )

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        """Read lists of tables at "thresholds", or single tables at one "threshold"."""
        scores = {
            key: np.array(fields[name], dtype=float)
            for key, name in _NAMES.items()
            if name in fields
        }
        if "thresholds" in fields:
            return cls(tuple(map(float, fields["thresholds"])), scores)
        return cls((float(fields["threshold"]),), {k: v[np.newaxis] for k, v in scores.items()})

    def to_dict(self) -> dict[str, Any]:
        tables = {_NAMES[key]: scores.tolist() for key, scores in self.scores.items()}
        return {"thresholds": list(self.thresholds), **tables}

    def table(self, scheme: str, kind: str, threshold: float) -> FloatArray:
        """Return one table, interpolating between thresholds that are at most 0.01 apart."""
        if (scheme, kind) not in self.scores:
            raise InputError(f"the model has no {kind} table under the {scheme.upper()} scheme")
        tables, trained = self.scores[scheme, kind], self.thresholds
        above = int(np.searchsorted(trained, threshold - _ROUNDING))
        if above < len(trained) and trained[above] - threshold <= _ROUNDING:
            return np.asarray(tables[above])
        if 0 < above < len(trained):
            gap = trained[above] - trained[above - 1]
            if gap <= _INTERPOLATED_GAP + _ROUNDING:
                share = (trained[above] - threshold) / gap
                return np.asarray(share * tables[above - 1] + (1 - share) * tables[above])
        listed = [f"{t:g}" for t in trained]
        listed = listed if len(listed) <= 6 else [*listed[:2], "...", *listed[-2:]]
        raise InputError(
            f"the model has no tables for t = {threshold:g}, only for {', '.join(listed)}; "
            "`rnamarkov train --threshold` makes others"
        )
