"""The RNAs that are timed: real profiles, and sequences made afresh for each run."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from rnastructure_markov.inputs.loading import load_profile

REAL = {2_904: "ecoli_23S", 9_173: "hiv1_nl43", 29_903: "sars_cov_2"}
SIMULATED = ("random", "GC-rich", "repetitive")
# Short RNAs differ in how long they take, so up to this many are averaged.
MOST_IN_A_SET = 9


@dataclass(frozen=True)
class RnaSet:
    """RNAs of one kind and length. Reactivities are -999 where missing."""

    kind: str
    stem: Path
    sequences: list[str]
    reactivities: list[list[float]]

    @property
    def length(self) -> int:
        return len(self.sequences[0])

    @cached_property
    def json(self) -> str:
        """A file of all of them, which a peer reads without importing this package."""
        path = self.stem.with_suffix(".json")
        path.write_text(json.dumps(list(zip(self.sequences, self.reactivities, strict=True))))
        return str(path)

    @cached_property
    def files(self) -> tuple[str, str]:
        """The first of them, as FASTA and .shape."""
        fasta, shape = self.stem.with_suffix(".fa"), self.stem.with_suffix(".shape")
        fasta.write_text(f">rna\n{self.sequences[0]}\n")
        shape.write_text("".join(f"{k}\t{v}\n" for k, v in enumerate(self.reactivities[0], 1)))
        return str(fasta), str(shape)


def real_rnas(data: Path, folder: Path, length: int) -> RnaSet:
    """Stretches of the shortest real RNA that is long enough; past the longest, copies of it."""
    name = next((name for size, name in REAL.items() if size >= length), REAL[max(REAL)])
    profile = load_profile(data / "long" / f"{name}.fa", data / "long" / f"{name}.shape")
    copies = -(-length // len(profile))
    sequence = profile.sequence.upper().replace("T", "U") * copies
    values = np.nan_to_num(profile.values_or_missing(), nan=-999).tolist() * copies
    count = min(_set_size(length), len(sequence) // length)
    starts = [k * (len(sequence) // count) for k in range(count)]
    return RnaSet(
        "real",
        folder / f"real{length}",
        [sequence[start : start + length] for start in starts],
        [values[start : start + length] for start in starts],
    )


def simulated_rnas(kind: str, folder: Path, length: int, seed: int) -> RnaSet:
    """Their reactivities are unrelated to any structure."""
    random = np.random.default_rng([seed, length, SIMULATED.index(kind)])

    def letters(count: int, strong: float) -> str:
        weights = np.array([1 - strong, strong, strong, 1 - strong]) / 2
        return "".join(random.choice(list("ACGU"), count, p=weights))

    def sequence() -> str:
        if kind == "repetitive":  # the fixed letters let every copy pair with every other
            return ((letters(3, 0.5) + "GCAU") * length)[:length]
        return letters(length, 0.8 if kind == "GC-rich" else 0.5)

    count = _set_size(length)
    values = random.gamma(0.8, 0.6, (count, length)).round(3).tolist()
    return RnaSet(kind, folder / f"{kind}{length}", [sequence() for _ in range(count)], values)


def _set_size(length: int) -> int:
    return max(1, min(MOST_IN_A_SET, 1_000 // length))
