"""How often the register check finds a shift by one, and how often it flags a published profile.

Usage: python benchmarks/register.py [DATA_FOLDER]
"""

import sys
from pathlib import Path

import numpy as np

import rnastructure_markov as rm
from rnastructure_markov.formats.ct import read_ct
from rnastructure_markov.formats.shape import read_shape
from rnastructure_markov.quality.register import shift_against_ensemble, shift_against_structure


def suggested_offsets(path: Path) -> list[list[int]]:
    """For the reference and the ensemble: the offsets after moving by 0, +1 and -1."""
    entry = next(read_ct(path.with_suffix(".ct")))
    sequence = entry.sequence
    padded = np.pad(read_shape(path, len(sequence)), 1, constant_values=np.nan)
    moved = [padded[1:-1], padded[:-2], padded[2:]]
    checks = (
        (shift_against_structure, entry.structure),
        (shift_against_ensemble, rm.partition(sequence).unpaired),
    )
    return [
        [shift.offset if (shift := check(sequence, values, basis)) else 0 for values in moved]
        for check, basis in checks
    ]


def main() -> None:
    data = Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data")
    for folder in ("weeks", "independent"):
        found = {path: suggested_offsets(path) for path in sorted((data / folder).rglob("*.shape"))}
        for index, basis in enumerate(("reference", "unprobed ensemble")):
            flagged = [path.stem for path, offsets in found.items() if offsets[index][0]]
            rows = [offsets[index] for path, offsets in found.items() if "TPP" not in path.stem]
            print(f"{folder}, {basis}; flagged as published: {', '.join(flagged) or 'none'}")
            for column, right in ((1, -1), (2, 1)):
                offsets = [row[column] for row in rows]
                print(
                    f"  moved by {-right:+}: {offsets.count(right)} of {len(rows)} found; "
                    f"{sum(offset * right < 0 for offset in offsets)} in the wrong direction"
                )


if __name__ == "__main__":
    main()
